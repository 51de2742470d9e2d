"""What the benchmarks share: their options, the machine's name, and tables."""

import argparse
import platform
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from eventlens.detection.parallel import available_cores

CLI = (sys.executable, "-m", "eventlens")
CHECKS = Path(__file__).with_name("checks")


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument(
        "data", type=Path, help="the folder with maven/, framenet/ and factuality/"
    )
    options.add_argument("--model", help="a model folder; default: the built-in model")
    return options


def model_option(model: str | None) -> list[str]:
    return ["--model", model] if model else []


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


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, so that the docs can take it as it is."""
    print()
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
