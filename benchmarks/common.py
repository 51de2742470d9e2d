"""What the benchmarks share: their options, the machine's name, and tables."""

import argparse
import hashlib
import json
import logging
import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain, cycle, islice
from pathlib import Path
from statistics import median

import msgspec
import psutil

import eventlens
from eventlens.executor import available_cores
from eventlens.model.folder import CONFIG

CLI = (sys.executable, "-m", "eventlens")
CHECKS = Path(__file__).with_name("checks")
_ROOT = Path(__file__).parent.parent


@cache
def code_digest() -> str:
    """Of the package with its built-in model, the benchmarks and the recipes."""
    roots = (Path(eventlens.__file__).parent, _ROOT / "benchmarks", _ROOT / "recipes")
    files = (file for root in roots for file in sorted(root.rglob("*")))
    return _digest(file.read_bytes() for file in files if file.suffix in (".py", ".toml", ".json"))


def keyed(file: Path, models: Iterable[Path] = ()) -> Path:
    """The name of a result that only this code, this command line and these models will find."""
    configs = ((model / CONFIG).read_bytes() for model in models)
    key = _digest([code_digest().encode(), *map(os.fsencode, sys.argv[1:]), *configs])
    return file.with_name(f"{file.stem}.{key}{file.suffix}")


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(list(parts))).hexdigest()[:12]


def kept[Result](
    file: Path, kind: type[Result], compute: Callable[[], Result], models: Iterable[Path] = ()
) -> Result:
    """Computed once for a `keyed` name, so that a benchmark can be resumed."""
    file = keyed(file, models)
    if not file.exists():
        content = msgspec.json.encode(compute())
        file.write_bytes(content)
    return msgspec.json.decode(file.read_bytes(), type=kind)


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument(
        "data", type=Path, help="the folder with maven/, framenet/ and factuality/"
    )
    options.add_argument("--model", help="a model folder; default: the built-in model")
    return options


def training_parser(description: str | None) -> argparse.ArgumentParser:
    """For a command that trains. Its progress is logged."""
    options = argparse.ArgumentParser(description=description)
    options.add_argument("data", type=Path, help="the folder with maven/, framenet/ and the rest")
    options.add_argument(
        "work", type=Path, help="a folder for models; repeat the command to resume"
    )
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("eventlens").setLevel(logging.INFO)
    return options


def model_option(model: str | None) -> list[str]:
    return ["--model", model] if model else []


@contextmanager
def serving(
    *options: str, command: Sequence[str] = CLI
) -> Iterator[tuple[str, subprocess.Popen[str]]]:
    """`eventlens serve` on a free port of loopback: its address, and its process."""
    command = [*command, "serve", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr is not None
        try:
            [url] = re.findall(r"http://\S+", process.stderr.readline())
            yield url, process
        finally:
            process.kill()


def corpus(path: Path, texts: Sequence[str], count: int) -> str:
    """Write `count` records, going round the texts as often as that takes."""
    with path.open("w", encoding="utf-8") as file:
        for number, text in enumerate(islice(cycle(texts), count)):
            print(json.dumps({"id": number, "text": text}), file=file)
    return str(path)


def seconds(action: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return median(times)


def megabytes(process: psutil.Process) -> float:
    """Resident memory, with that of its children."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for each in (process, *process.children(recursive=True)):
            total += each.memory_info().rss
    return total / 1e6


def machine() -> str:
    """The processor, with the features that decide how fast int8 and bf16 run."""
    name, features = platform.processor(), ""
    if (file := Path("/proc/cpuinfo")).exists():
        info = dict(re.findall(r"^(.*?)\s*: (.*)$", file.read_text(), re.MULTILINE))
        name = info.get("model name", name)
        name += f" (family {info.get('cpu family')}, model {info.get('model')})"
        wanted = ("avx2", "avx_vnni", "avx512_vnni", "avx512_bf16")
        features = ", ".join(flag for flag in wanted if flag in info.get("flags", "").split())
    return f"{name}, {available_cores()} cores, {features}"


def share(part: float, whole: float) -> str:
    return f"{100 * part / max(whole, 1):.1f}%"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, so that the docs can take it as it is."""
    print()
    for row in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
