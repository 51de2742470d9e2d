"""The time and memory of `incidents`, beside `detect` and as the corpus grows."""

import json
import subprocess
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import median

import psutil

from benchmarks.common import CLI, machine, megabytes, print_table
from recipes.inventory import records
from recipes.news import NEWS


def run(*arguments: str | Path) -> tuple[float, float]:
    """Seconds from start to exit, and the peak of all its processes in MB."""
    started, peak = time.perf_counter(), 0.0
    with psutil.Popen(
        [*CLI, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while True:
            peak = max(peak, megabytes(process))
            try:
                status = process.wait(0.05)
                break
            except psutil.TimeoutExpired:
                continue
    if status:
        raise RuntimeError(f"{arguments} failed")
    return time.perf_counter() - started, peak


def report(data: Path, split: str) -> None:
    print(f"\n{machine()}")
    with tempfile.TemporaryDirectory() as folder:
        sizes = {size: Path(folder, f"{size}.jsonl") for size in (10_000, 100_000)}
        for size, file in sizes.items():
            file.write_text(
                "".join(json.dumps(r) + "\n" for r in islice(records(data / NEWS), size))
            )
        corpora = {
            "ECB+'s articles": data / f"ecbplus/{split}.jsonl.gz",
            "MUC-4's articles": data / f"muc4/{split}.jsonl.gz",
            "10,000 items of current events": sizes[10_000],
        }
        rows = []
        for name, file in corpora.items():
            for schema in ((), ("--schema", "conflict")):
                turns = [
                    [run(c, file, *schema)[0] for c in ("detect", "incidents")] for _ in range(3)
                ]
                detect, incidents = map(median, zip(*turns, strict=True))
                label = name + ", `conflict`" * bool(schema)
                rows.append(
                    [label, f"{detect:.2f}", f"{incidents:.2f}", f"{incidents / detect:.2f}"]
                )
        print_table(["Seconds", "`detect`", "`incidents`", "Ratio"], rows)
        runs = {size: run("incidents", file) for size, file in sizes.items()}
        print_table(
            ["Items of current events", "Seconds", "Peak MB"],
            (
                [f"{size:,}", f"{seconds:.1f}", f"{peak:.0f}"]
                for size, (seconds, peak) in runs.items()
            ),
        )
