"""A resumable run over any amount of input, into a folder of parts."""

import hashlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from eventlens.api.detector import Detector, load
from eventlens.bulk_runs.parts import Shard, cut
from eventlens.bulk_runs.store import ERRORS, RunFolder, open_run_folder
from eventlens.bulk_runs.task import Task, model_checksums, perform
from eventlens.errors import UsageError, unknown
from eventlens.executor import Processes
from eventlens.extras import require
from eventlens.io.feed import Feed
from eventlens.io.sources import PathLike
from eventlens.version import __version__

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
    from eventlens.bulk_runs import cluster

    feed = inputs if isinstance(inputs, Feed) else Feed(inputs)
    folder, detector = Path(output), detector or load()
    feed.workers = detector.threads
    _check(feed, folder, format, engine, address)
    task = _task(detector, explain, format, options)
    with open_run_folder(folder, format, _identity(task, feed)) as store:
        ledger = _Ledger(store, progress)
        work = msgspec.json.encode(task), ledger.waiting(feed, format), detector.threads
        with closing(cluster.run(*work, address) if engine == "ray" else _locally(*work)) as done:
            for part, content in done:
                store.put(part, content)
                ledger.advance(part, resumed=False)
        store.finish(ledger.parts)
    state = ledger.state
    return replace(state, share=1.0, errors_file=folder / ERRORS if state.errors else None)


def _locally(task: bytes, parts: Iterable[Shard], workers: int) -> Generator[tuple[Shard, bytes]]:
    """The local engine: each part with its file's contents, in order."""
    with Processes(workers) as processes:
        yield from processes.map(
            lambda part: (part, processes.call(perform, task, part.for_worker())), parts
        )


@dataclass
class _Ledger:
    """Tells the parts that are done from those that wait, and reports each that is finished."""

    store: RunFolder
    progress: Callable[[BulkRun], None]
    state: BulkRun = field(default_factory=BulkRun)
    parts: int = 0

    def waiting(self, feed: Feed, format: str) -> Iterator[Shard]:
        for part in cut(feed, format):
            self.parts += 1
            part.input_done, done = feed.share_read(), self.store.has(part)
            self.store.note_errors(part)
            self.state = replace(self.state, errors=self.state.errors + len(part.errors))
            if done:
                self.advance(part, resumed=True)
            else:
                yield part

    def advance(self, part: Shard, *, resumed: bool) -> None:
        self.state = replace(
            self.state,
            documents=self.state.documents + part.documents,
            resumed=self.state.resumed + part.documents * resumed,
            share=part.input_done,
        )
        self.progress(self.state)


def _check(feed: Feed, folder: Path, format: str, engine: str, address: str | None) -> None:
    if format not in FORMATS:
        raise unknown("format for a folder of parts", format, FORMATS)
    if engine not in ENGINES:
        raise unknown("engine", engine, ENGINES)
    if address is not None and engine != "ray":
        raise UsageError("--address names a Ray cluster. Add --engine ray.")
    if address in ("", "local"):  # Ray would start a cluster, with none of our precautions.
        raise UsageError(f"--address {address!r} names no cluster. Leave it out for a Ray here.")
    if format == "parquet":
        require("tables", "Parquet", "pyarrow")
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
        schema=detector.schema,
        device=detector.device,
        min_score=detector.min_score,
        type_map=detector.type_map,
        options=defaults | options,
    )


def _identity(task: Task, feed: Feed) -> dict[str, Any]:
    """Sizes show most changes of input at once; the parts' digests show the rest."""
    return {
        "release": __version__,
        "command": "explain" if task.explain else "detect",
        "model": task.model_checksums,
        "schema": task.schema and _digest(task.schema.meaning()),
        "device": task.device,
        "options": task.options | {"min_score": task.min_score, "type_map": task.type_map},
        "input": _digest(feed.sizes),
    }


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()
