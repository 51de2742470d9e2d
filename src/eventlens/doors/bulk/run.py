"""A resumable run over any amount of input, into a folder of parts."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

import eventlens
from eventlens.doors.bulk.parts import Part, cut
from eventlens.doors.bulk.store import ERRORS, open_store
from eventlens.doors.bulk.task import Task, model_checksums
from eventlens.doors.detector import Detector, load
from eventlens.doors.extras import require
from eventlens.errors import UsageError, unknown
from eventlens.formats.feed import Feed
from eventlens.formats.sources import PathLike

ENGINES, FORMATS = ("local", "ray"), ("jsonl", "parquet")


@dataclass(frozen=True)
class BulkRun:
    """How far a run is. `documents` includes those that an earlier run had done, the `resumed`."""

    documents: int = 0
    resumed: int = 0
    errors: int = 0
    errors_file: Path | None = None
    share: float | None = None  # Of the input's bytes, where that is known.


def bulk(
    inputs: PathLike | Iterable[PathLike] | Feed,
    output: PathLike,
    *,
    detector: Detector | None = None,
    explain: bool = False,
    format: str = "jsonl",
    engine: str = "local",
    address: str | None = None,
    progress: Callable[[BulkRun], None] = lambda _: None,
    **options: Any,
) -> BulkRun:
    """Detect, or explain, into `part-*` files in a folder. Repeat the call to carry on.

    `options` are those of `Detector.pipe` or `explain_all`. A `Feed` has those of reading.
    """
    from eventlens.doors.bulk import cluster, local

    feed = inputs if isinstance(inputs, Feed) else Feed(inputs)
    folder, detector = Path(output), detector or load()
    _check(feed, folder, format, engine, address)
    task = _task(detector, explain, format, options)
    state = BulkRun()

    def advance(part: Part, *, resumed: bool) -> None:
        nonlocal state
        state = replace(
            state,
            documents=state.documents + part.documents,
            resumed=state.resumed + part.documents * resumed,
            share=part.input_done,
        )
        progress(state)

    with open_store(folder, format, _identity(task, feed)) as store:
        count = 0

        def waiting() -> Iterator[Part]:
            nonlocal state, count
            for count, part in enumerate(cut(feed), 1):  # noqa: B007
                part.input_done, done = feed.share_read(), store.has(part)
                store.note_errors(part)
                state = replace(state, errors=state.errors + len(part.errors))
                if done:
                    advance(part, resumed=True)
                else:
                    yield part

        work = msgspec.json.encode(task), waiting(), detector.threads
        with closing(cluster.run(*work, address) if engine == "ray" else local.run(*work)) as done:
            for part, content in done:
                store.put(part, content)
                advance(part, resumed=False)
        store.finish(count)
    return replace(state, share=1.0, errors_file=folder / ERRORS if state.errors else None)


def _check(feed: Feed, folder: Path, format: str, engine: str, address: str | None) -> None:
    if format not in FORMATS:
        raise unknown("format for a folder of parts", format, FORMATS)
    if engine not in ENGINES:
        raise unknown("engine", engine, ENGINES)
    if address is not None and engine != "ray":
        raise UsageError("--address names a Ray cluster. Add --engine ray.")
    if format == "parquet":
        require("tables", "Parquet")
    if engine == "ray":
        require("scale", "--engine ray")
    if any(folder.resolve().is_relative_to(Path(path).resolve()) for path in feed.paths):
        raise UsageError(f"{folder}: is within the input. Name a folder outside it.")


def _task(detector: Detector, explain: bool, format: str, options: dict[str, Any]) -> Task:
    verb: Any = detector.explain_all if explain else detector.pipe
    list(verb([], **options))  # This checks the options before anything is written.
    defaults = verb.__kwdefaults__
    return Task(
        explain=explain,
        format=format,
        model=detector.name,
        model_checksums=model_checksums(detector, explain=explain),
        device=detector.device,
        min_score=detector.min_score,
        type_map=detector.type_map,
        options=defaults | options,
    )


def _identity(task: Task, feed: Feed) -> dict[str, Any]:
    """Sizes show most changes of input at once; the parts' digests show the rest."""
    return {
        "release": eventlens.__version__,
        "command": "explain" if task.explain else "detect",
        "model": task.model_checksums,
        "device": task.device,
        "options": task.options | {"min_score": task.min_score, "type_map": task.type_map},
        "input": hashlib.sha256(msgspec.json.encode(feed.sizes)).hexdigest(),
    }
