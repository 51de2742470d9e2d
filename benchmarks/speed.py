"""Speed and cold start, beside BERT-base: `python -m benchmarks.speed DATA`."""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import torch

import eventlens
from benchmarks import peer
from benchmarks.common import CLI, corpus, machine, model_option, parser, print_table, seconds

SAMPLE = "The driver was beaten over the head by a thug."
_MODES = {"triggers only": ["--no-arguments"], "with arguments": []}


def process_seconds(command: Sequence[str], repeats: int = 1) -> float:
    # The peer's files are on disk by now; offline, it wastes no time asking for newer ones.
    environment = os.environ | {"HF_HUB_OFFLINE": "1"}
    return seconds(
        lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True, env=environment),
        repeats,
    )


def report_rates(texts: Sequence[str], model: str | None, folder: Path) -> None:
    detect = [*CLI, "detect", *model_option(model)]
    sample = random.Random(0).sample(texts, 480)
    best, batch = peer.rate(sample, torch.float32)
    rates = {f"BERT-base pipeline, fp32, warm, batches of {batch}": best}
    if torch.cpu.get_capabilities().get("avx512_bf16"):
        half, batch = peer.rate(sample, torch.bfloat16)
        rates[f"BERT-base pipeline, bf16, warm, batches of {batch}"] = half
    quick, batch = peer.int8_rate(sample, folder)
    rates[f"BERT-base, int8 on ONNX Runtime, the network alone, batches of {batch}"] = quick
    path = corpus(folder / "sentences.jsonl", texts, len(texts))
    for mode, flags in _MODES.items():
        rates[f"`detect`, {mode}, whole process"] = len(texts) / process_seconds(
            [*detect, path, *flags]
        )
    part = texts[:2000]
    (folder / "long.txt").write_text(" ".join(part), "utf-8")
    rates["`detect`, with arguments, one long text file"] = len(part) / process_seconds(
        [*detect, str(folder / "long.txt")]
    )
    detector, business = eventlens.load(model), eventlens.load(model, schema="business")
    rates["`detect --schema business`, with arguments, whole process"] = len(
        texts
    ) / process_seconds([*detect, path, "--schema", "business"])
    rates["Python `pipe`, with that schema"] = len(part) / seconds(
        lambda: list(business.pipe(part))
    )
    rates["Python `pipe`, with arguments"] = len(part) / seconds(lambda: list(detector.pipe(part)))
    rates["Python `explain_all`, with arguments"] = len(sample) / seconds(
        lambda: list(detector.explain_all(sample))
    )
    rates["Python `detect`, with arguments, a call a sentence"] = len(sample) / seconds(
        lambda: [detector.detect(text) for text in sample]
    )
    print_table(
        ["Run", "Sentences a second", "Times the peer"],
        ([name, f"{r:.1f}", f"{r / best:.1f}"] for name, r in rates.items()),
    )


def report_cold_start(model: str | None) -> None:
    theirs = process_seconds([sys.executable, "-m", "benchmarks.peer", SAMPLE], 3)
    times = {"BERT-base pipeline": theirs}
    for command in ("detect", "explain"):
        times[f"`{command}`"] = process_seconds(
            [*CLI, command, "--text", SAMPLE, *model_option(model)], 7
        )
    print_table(
        ["First result", "Seconds", "Times faster"],
        ([name, f"{t:.2f}", f"{theirs / t:.1f}"] for name, t in times.items()),
    )


def main() -> None:
    options = parser(__doc__).parse_args()
    texts = [document.text for document in eventlens.read(options.data / "maven/test.jsonl.gz")]
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        report_rates(texts, options.model, Path(folder))
    report_cold_start(options.model)


if __name__ == "__main__":
    main()
