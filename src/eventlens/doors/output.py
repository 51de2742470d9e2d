"""Sends results to a file or a stream, in the format that its name asks for."""

import gzip
import io
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from eventlens.data.account import Account
from eventlens.data.records import Document
from eventlens.errors import UsageError, unknown
from eventlens.formats import conll, csv, doccano, jsonl, label_studio, maven, parquet
from eventlens.formats.brat import writer as brat
from eventlens.formats.folders import suffix
from eventlens.formats.sources import PathLike

_ANNOTATIONS = {
    "conll": conll.write,
    "doccano": doccano.write,
    "label-studio": label_studio.write,
    "maven": maven.write,
}
FORMATS = ("jsonl", "csv", "html", "view", "parquet", "brat", *_ANNOTATIONS)
_BY_SUFFIX = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".html", ".htm"), "html"),
    **{f".{name}": name for name in ("csv", "parquet", "conll")},
}


def write(documents: Iterable[Document], path: PathLike, *, format: str | None = None) -> None:
    """Write a file in the format of its extension, or for brat a folder; `.gz` compresses text.

    It appears only when it is complete: after a failure, an older one is as it was.
    """
    format, target = output_format(path, format), Path(path)
    documents = [documents] if isinstance(documents, Document) else documents
    if format == "brat":
        with _aside(target) as partial:
            partial.mkdir()
            brat.write(_events_alone(documents), partial, account := Account())
        account.report("In the output")
    elif format == "parquet":
        with _aside(target) as partial:
            parquet.write(documents, partial)
    elif format == "maven" and target.suffix.lower() == ".zip":
        with (
            _aside(target) as partial,
            zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive,
            io.TextIOWrapper(archive.open("results.jsonl", "w"), "utf-8", newline="") as member,
        ):
            write_stream(documents, member, format)
    else:
        with replacing(target, "utf-8-sig" if format == "csv" else "utf-8") as stream:
            write_stream(documents, stream, format)


def write_stream(documents: Iterable[Document], stream: IO[str], format: str) -> None:
    """Write to an open stream. Views are imported on demand, to keep the start quick."""
    if format == "jsonl":
        jsonl.write(documents, stream)
    elif format == "csv":
        csv.write(documents, stream)
    elif format in _ANNOTATIONS:
        _ANNOTATIONS[format](_events_alone(documents), stream, account := Account())
        account.report("In the output")
    elif format == "html":
        from eventlens.views import report

        report.write(documents, stream)
    elif format == "view":
        from eventlens.views import terminal

        terminal.write(documents, stream)
    elif format in FORMATS:
        raise UsageError(f"{format} cannot go to standard output. Add -o.")
    else:
        raise unknown("output format", format, FORMATS)


def _events_alone(documents: Iterable[Document]) -> Iterator[Document]:
    for document in documents:
        if not all(event.detected for event in document.events):
            raise UsageError('an answer to "why not?" is no label. Write it as .jsonl or .html.')
        yield document


def names_a_folder(path: PathLike) -> bool:
    return os.fspath(path).endswith(("/", os.sep)) or os.path.isdir(path)


def output_format(path: PathLike, format: str | None) -> str:
    """The format for an output file, having checked that the path can be one."""
    name = os.fspath(path)
    if format == "brat":
        if os.path.exists(name) and not (os.path.isdir(name) and not os.listdir(name)):
            raise UsageError(f"{name}: is there already. Name a new folder, so no label is lost.")
    elif names_a_folder(name):
        raise UsageError(f"{name}: is a folder. Name a file in it, or add --to brat.")
    if not Path(name).parent.is_dir():
        raise UsageError(f"{name}: its folder does not exist. Create the folder first.")
    format = format or _BY_SUFFIX.get(suffix(name))
    if format is None:
        raise UsageError(
            f"{name}: unknown extension. Use .jsonl, .csv, .html, .parquet, .conll or --to."
        )
    if format not in FORMATS:
        raise unknown("output format", format, FORMATS)
    return format


@contextmanager
def replacing(path: Path, encoding: str) -> Iterator[IO[str]]:
    """A stream whose file takes the place of `path` only when it is complete."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open

    def open_text(file: Path) -> IO[str]:
        return opener(file, "wt", encoding=encoding, errors="backslashreplace", newline="")

    if path.exists() and not path.is_file():  # A pipe or a device must stay what it is.
        with open_text(path) as stream:
            yield stream
        return
    with _aside(path) as partial, open_text(partial) as stream:
        yield stream


@contextmanager
def _aside(path: Path) -> Iterator[Path]:
    """Where to build a file or folder that is then moved to `path`."""
    target = path.resolve()
    if target.exists() and not (target.is_file() or target.is_dir()):
        raise UsageError(f"{path}: this format needs an ordinary file. Name one.")
    # The folder is private, so that a private file's successor is never open to others.
    with tempfile.TemporaryDirectory(".partial", ".eventlens-", target.parent) as folder:
        yield (partial := Path(folder) / "output")
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
