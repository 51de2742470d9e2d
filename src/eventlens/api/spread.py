"""Spreads a long stream of texts over processes, since threads share Python's lock."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import msgspec

from eventlens.errors import ModelError
from eventlens.executor import Processes, raise_if_cancelled
from eventlens.records import Document, Event

# In characters that are detected. Explaining one by its words costs as much as detecting many.
START_AFTER = 4_000_000  # Divided by the number of workers: with few, threads do as well.
_TASK = 64_000
_LONG_DOCUMENT = 400_000  # It would keep one process busy for seconds, where threads share it.


class Work(NamedTuple):
    """What a worker does: `load` a detector, and call its method `verb` with `options`."""

    load: Callable[[], Any]
    checksums: dict[str, int]
    verb: str
    options: dict[str, Any]


def spread(
    documents: Iterable[Document],
    here: Callable[[Iterable[Document]], Iterator[Document]],
    work: Work,
    *,
    workers: int,
    cost: int = 1,
) -> Iterator[Document]:
    """The results of `here`, in order. Once the input proves large, workers give them."""
    seen = 0

    def is_for_workers(document: Document) -> bool:
        nonlocal seen
        seen += cost * len(document.text)
        return seen > START_AFTER / workers and cost * len(document.text) < _LONG_DOCUMENT

    def remote(task: list[Document]) -> tuple[list[Document], bytes]:
        return task, processes.call(_events, work, [document.text for document in task])

    with Processes(workers) as processes:
        for for_workers, run in groupby(documents, is_for_workers):
            if not for_workers:
                yield from here(run)
                continue
            for task, encoded in processes.map(remote, _tasks(run, _TASK // cost)):
                raise_if_cancelled()
                yield from map(Document.with_events, task, _decoder().decode(encoded), strict=True)


def _tasks(documents: Iterable[Document], size: int) -> Iterator[list[Document]]:
    task, characters = [], 0
    try:
        for document in documents:
            task.append(document)
            characters += 20 + len(document.text)
            if characters >= size:
                yield task
                task, characters = [], 0
    except Exception:
        yield task  # What came before a bad record is not lost.
        raise
    if task:
        yield task


@cache
def _decoder() -> msgspec.msgpack.Decoder[list[tuple[Event, ...]]]:
    return msgspec.msgpack.Decoder(list[tuple[Event, ...]])


_detectors: list[Any] = []  # A worker serves one stream, so it loads one.


def _events(work: Work, texts: list[str]) -> bytes:
    if not _detectors:
        _detectors.append(work.load())
    [detector] = _detectors
    if detector.info.checksums != work.checksums:
        raise ModelError(f"{detector.path}: has changed since it was loaded. Load it again.")
    results = getattr(detector, work.verb)(texts, **work.options)
    return msgspec.msgpack.encode([document.events for document in results])
