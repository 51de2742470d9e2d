"""Sends results to a file or a stream, in the format that its name asks for."""

import os
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import IO, cast

from eventlens.api.files import check_is_a_file, check_its_folder, writing_text
from eventlens.api.incident_output import write_incidents
from eventlens.atomic import new_folder, replacing
from eventlens.errors import UsageError, unknown
from eventlens.incidents.records import Incident, are_incidents
from eventlens.io import registry
from eventlens.io.sources import PathLike
from eventlens.records import Document
from eventlens.skips import SkipReport

_VIEWS = {"html": "eventlens.views.report", "view": "eventlens.views.terminal"}
FORMATS = (*registry.WRITTEN, *_VIEWS)


def write(
    documents: Iterable[Document] | Sequence[Incident], path: PathLike, *, format: str | None = None
) -> None:
    """Write documents or incidents in the format of the extension; for brat, a folder.

    `.gz` compresses text. A file appears only when it is complete: after a failure, an older one
    is as it was.
    """
    if are_incidents(documents):
        write_incidents(cast(Sequence[Incident], documents), path, format=format)
    else:
        _write_documents(cast(Iterable[Document], documents), path, format)


def _write_documents(documents: Iterable[Document], path: PathLike, format: str | None) -> None:
    format, target, skips = output_format(path, format), Path(path), SkipReport()
    documents = [documents] if isinstance(documents, Document) else documents
    if format == "brat":
        with new_folder(target) as folder:
            registry.load(registry.FORMATS[format].writer)(_labels(documents), folder, skips)
    elif format == "parquet":
        writer = registry.load(registry.FORMATS[format].writer)
        with replacing(target) as binary:
            writer(documents, binary)
    else:
        with writing_text(target, "utf-8-sig" if format == "csv" else "utf-8") as stream:
            configuration = _write_text(documents, stream, format, skips)
        if configuration is not None and target.is_file():
            with writing_text(configuration_beside(target), "utf-8") as stream:
                stream.write(configuration)
    skips.report("In the output")


def write_stream(documents: Iterable[Document], stream: IO[str], format: str) -> None:
    """Write to an open stream."""
    if format in ("brat", "parquet"):
        raise UsageError(f"{format} cannot go to standard output. Add -o.")
    if format not in FORMATS:
        raise unknown("output format", format, FORMATS)
    if _write_text(documents, stream, format, skips := SkipReport()) is not None:
        skips.add("the labelling configuration is written only with -o; files", "this one")
    skips.report("In the output")


def configuration_beside(path: PathLike) -> Path:
    """Where Label Studio's labelling configuration goes."""
    return Path(os.fspath(path).removesuffix(".gz")).with_suffix(".config.xml")


def _write_text(
    documents: Iterable[Document], stream: IO[str], format: str, skips: SkipReport
) -> str | None:
    """Returns the configuration that the format's tool needs, if it needs one."""
    if format in _VIEWS:  # They are imported on demand, to keep the start quick.
        import_module(_VIEWS[format]).write(documents, stream)
        return None
    if registry.FORMATS[format].kind in ("tool", "tags"):
        documents = _labels(documents)
    configuration: str | None = registry.load(registry.FORMATS[format].writer)(
        documents, stream, skips
    )
    return configuration


def _labels(documents: Iterable[Document]) -> Iterator[Document]:
    for document in documents:
        if not all(event.detected for event in document.events):
            raise UsageError('an answer to "why not?" is no label. Write it as .jsonl or .html.')
        yield document


def output_format(path: PathLike, format: str | None) -> str:
    """The format for an output file, having checked that the path can be one."""
    name = os.fspath(path)
    if format == "brat":
        if os.path.exists(name) and not (os.path.isdir(name) and not os.listdir(name)):
            raise UsageError(f"{name}: is there already. Name a new folder, so no label is lost.")
        check_its_folder(name)
    else:
        check_is_a_file(name, "Name a file in it, or add --to brat.")
    if format is None:
        format = registry.BY_SUFFIX.get(registry.suffix(name))
        if format not in FORMATS or format == "brat":
            raise UsageError(
                f"{name}: unknown extension. Use .jsonl, .json, .csv, .html, .parquet or --to."
            )
    if format not in FORMATS:
        raise unknown("output format", format, FORMATS)
    return format
