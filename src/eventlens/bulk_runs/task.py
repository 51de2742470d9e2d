"""What a worker does with one part."""

import io
import logging
from functools import lru_cache
from typing import Any

import msgspec

from eventlens.api.detector import Detector, load
from eventlens.errors import InputError, ModelError
from eventlens.io import registry
from eventlens.io.reading import ReadOptions
from eventlens.io.sources import Source
from eventlens.model.folder import CONFIG, EXPLAINERS, checksum
from eventlens.records import Document
from eventlens.schemas.schema import Schema


class Task(msgspec.Struct, frozen=True, kw_only=True):
    """`options` are those of `Detector.explain_all`, or else of `pipe`."""

    explain: bool
    format: str
    model: str | None
    model_checksums: list[int]
    schema: Schema | None
    device: str
    min_score: float
    type_map: dict[str, str] | None
    options: dict[str, Any]


def model_checksums(detector: Detector, *, explain: bool) -> list[int]:
    """`model.json` holds the checksums of the other files that detection reads."""
    files = (detector.path / name for name in (CONFIG, *[EXPLAINERS] * explain))
    return [checksum(file) for file in files if file.exists()]


def perform(encoded_task: bytes, records: bytes) -> bytes:
    """From a part's records to the contents of its file. Both are in the task's format."""
    task, detector = _prepared(encoded_task)
    source = Source("a part", task.format, records)
    verb = detector.explain_all if task.explain else detector.pipe
    results = verb(map(_readable, source.read(ReadOptions(encoding="utf-8"))), **task.options)
    with io.TextIOWrapper(content := io.BytesIO(), "utf-8", newline="") as text:
        writer = registry.load(registry.FORMATS[task.format].writer)
        writer(results, content if task.format == "parquet" else text)
        text.flush()
        return content.getvalue()


def _readable(item: Document | InputError) -> Document:
    if isinstance(item, InputError):
        raise item
    return item


@lru_cache(maxsize=1)
def _prepared(encoded_task: bytes) -> tuple[Task, Detector]:
    """Once a process."""
    task = msgspec.json.decode(encoded_task, type=Task)
    logging.getLogger("eventlens").setLevel(logging.ERROR)  # The run has given the notes already.
    detector = load(
        task.model,
        schema=task.schema,
        threads=1,
        device=task.device,
        min_score=task.min_score,
        type_map=task.type_map,
    )
    if model_checksums(detector, explain=task.explain) != task.model_checksums:
        raise ModelError(
            f"{detector.path}: a worker finds another model there than the run began with. "
            "Give every machine the same one."
        )
    return task, detector
