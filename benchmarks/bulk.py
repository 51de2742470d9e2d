"""Bulk runs, small and large, here and on Ray: `python -m benchmarks.bulk DATA`."""

import subprocess
import tempfile
import time
import zlib
from pathlib import Path
from typing import NamedTuple

import psutil

import eventlens
from benchmarks.common import CLI, corpus, machine, megabytes, model_option, parser, print_table


class Run(NamedTuple):
    seconds: float
    megabytes: list[float]  # Twice a second.
    records: int
    checksum: int
    bytes: int


def run(file: str, folder: Path, *options: str) -> Run:
    started, memory = time.perf_counter(), []
    process = psutil.Popen([*CLI, "detect", file, "-o", f"{folder}/", *options])
    while True:
        memory.append(megabytes(process))
        try:
            if status := process.wait(0.5):
                raise subprocess.CalledProcessError(status, "detect")
            break
        except psutil.TimeoutExpired:
            continue
    seconds, records, checksum, size = time.perf_counter() - started, 0, 0, 0
    for content in map(Path.read_bytes, sorted(folder.glob("part-*"))):
        records, size = records + content.count(b"\n"), size + len(content)
        checksum = zlib.crc32(content, checksum)
    return Run(seconds, memory, records, checksum, size)


def report(title: str, runs: dict[str, Run]) -> None:
    def peaks(own: list[float]) -> str:
        quarters = (own[n * len(own) // 4 : (n + 1) * len(own) // 4] for n in range(4))
        return ", ".join(f"{max(quarter, default=0):.0f}" for quarter in quarters)

    print_table(
        [title, "Records", "Seconds", "A second", "Peak MB, by quarter", "Bytes each", "Checksum"],
        (
            [
                name,
                f"{r.records:,}",
                f"{r.seconds:.1f}",
                f"{r.records / r.seconds:.0f}",
                peaks(r.megabytes),
                r.bytes // r.records,
                f"{r.checksum:08x}",
            ]
            for name, r in runs.items()
        ),
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--only", choices=["size", "ray"])
    arguments.add_argument("--sentences", type=int, default=1_000_000)
    arguments.add_argument("--longest", type=int, help="characters, of the sentences run by size")
    options = arguments.parse_args()
    texts = [document.text for document in eventlens.read(options.data / "maven/test.jsonl.gz")]
    model = model_option(options.model)
    print(machine())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.only != "size":
            small = corpus(folder / "small.jsonl", texts, 3 * len(texts))
            one = corpus(folder / "one.jsonl", texts, 1)
            runs = {
                f"{engine}, {size}": run(file, folder / (engine + size), "--engine", engine, *model)
                for engine in ("local", "ray")
                for size, file in (("one", one), ("small", small))
            }
            report("With arguments", runs)
        if options.only != "ray":
            texts = [text for text in texts if len(text) <= (options.longest or len(text))]
            small = corpus(folder / "small.jsonl", texts, options.sentences // 20)
            large = corpus(folder / "large.jsonl", texts, options.sentences)
            flags = ["--no-arguments", *model]
            runs = {"small": run(small, folder / "small", *flags)}
            runs["large"] = run(large, folder / "large", *flags)
            runs["large, again: all done before"] = run(large, folder / "large", *flags)
            report("Triggers only", runs)


if __name__ == "__main__":
    main()
