"""CUDA beside the same machine's processor: `python -m benchmarks.cuda DATA`.

It needs `onnxruntime-gpu`, and a CUDA build of PyTorch. Everything starts from the built-in model.
"""

import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import msgspec
import torch

import eventlens
from benchmarks.common import machine, parser, print_table
from benchmarks.corpus import read
from eventlens import Detector, Document, Settings
from eventlens.model.folder import ModelFolder
from eventlens.networks.export import export
from eventlens.networks.weights import load_network

_DEVICES = ("cpu", "cuda")
_Job = Callable[[Detector, Sequence[Document]], Iterable[Document]]
_JOBS: dict[str, tuple[_Job, int]] = {
    "`pipe`, triggers only": (lambda own, texts: own.pipe(texts, arguments=False), 6000),
    "`pipe`": (Detector.pipe, 6000),
    "`explain_all`": (Detector.explain_all, 200),
}


def in_float32(model: ModelFolder, folder: Path) -> Path:
    """A copy of the model with its weights dequantised."""
    folder.mkdir()
    config = msgspec.structs.replace(model.config, precision="float32")
    export(load_network(model), config, model.splitter().tokenizer, folder)
    return folder


def differences(one: Iterable[Document], other: Iterable[Document]) -> tuple[int, float]:
    """The events that only one side has, and the largest gap between the others' scores."""
    left, right = (
        {(n, e.start, e.end, e.type): e.score or 0 for n, d in enumerate(side) for e in d.events}
        for side in (one, other)
    )
    gap = max(abs(left[key] - right[key]) for key in left.keys() & right.keys())
    return len(left.keys() ^ right.keys()), gap


def inference(
    name: str, model: Path, test: Sequence[Document], device: str
) -> Iterable[list[object]]:
    detectors = [eventlens.load(model, device=name) for name in ("cpu", device)]
    for title, (job, count) in _JOBS.items():
        rates, results = [], []
        for detector in detectors:
            list(job(detector, test[-count // 4 :]))
            started = time.perf_counter()
            results.append(list(job(detector, test[:count])))
            rates.append(f"{count / (time.perf_counter() - started):,.0f}")
        changed, gap = differences(*results)
        events = sum(len(document.events) for document in results[0])
        yield [name, device, title, *rates, f"{changed} of {events}", f"{gap:.4f}"]


def learning(device: str, data: Path, test: Sequence[Document], work: Path) -> list[object]:
    train, dev = (read(data / f"maven/{name}.jsonl.gz") for name in ("train", "dev"))
    settings = Settings(start_from="builtin", epochs=1, device=device)
    started = time.perf_counter()
    model = eventlens.train(train, work / device, dev=dev, settings=settings)
    trained = time.perf_counter()
    diagnosis = eventlens.load().diagnose(train, test, cache=work / device / "cache", device=device)
    ended = time.perf_counter()
    return [
        device,
        f"{trained - started:.0f}",
        f"{eventlens.load(model).evaluate(dev).micro.f1:.1f}",
        f"{ended - trained:.0f}",
        f"{diagnosis.median_saliency:.3f}",
    ]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--only", choices=["inference", "learning"])
    options = arguments.parse_args()
    test = read(options.data / "maven/test.jsonl.gz")
    print(f"{torch.cuda.get_device_name()} beside {machine()}")
    with tempfile.TemporaryDirectory() as temporary:
        work, folder = Path(temporary), ModelFolder(options.model)
        if options.only != "learning":
            models = {folder.config.precision: folder.path}
            if "float32" not in models:
                models["float32"] = in_float32(folder, work / "float32")
            runs = [(name, model, "cuda") for name, model in models.items()]
            runs.append((folder.config.precision, folder.path, "cuda-half"))
            print_table(
                [
                    "Sentences a second",
                    "",
                    "",
                    "Processor",
                    "GPU",
                    "Events that differ",
                    "Largest gap in score",
                ],
                [
                    row
                    for name, model, device in runs
                    for row in inference(name, model, test, device)
                ],
            )
        if options.only != "inference":
            print_table(
                ["", "`train`, seconds", "F1 on dev", "`diagnose`, seconds", "Median saliency"],
                (learning(device, options.data, test, work) for device in reversed(_DEVICES)),
            )


if __name__ == "__main__":
    main()
