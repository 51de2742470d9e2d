"""Sends results to a file or a stream, in the format that its name asks for."""

import gzip
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from eventlens.data.records import Document
from eventlens.errors import UsageError, unknown
from eventlens.formats import csv, jsonl
from eventlens.formats.sources import PathLike, suffix

FORMATS = ("jsonl", "csv", "html", "view")
_BY_SUFFIX = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".html": "html",
    ".htm": "html",
}


def write(documents: Iterable[Document], path: PathLike, *, format: str | None = None) -> None:
    """Write JSON Lines, CSV or an HTML report, by the extension; `.gz` compresses.

    The file appears only when it is complete: after a failure, an older one is as it was.
    """
    format = output_format(path, format)
    with replacing(Path(path), "utf-8-sig" if format == "csv" else "utf-8") as stream:
        write_stream([documents] if isinstance(documents, Document) else documents, stream, format)


def write_stream(documents: Iterable[Document], stream: IO[str], format: str) -> None:
    """Write to an open stream. Views are imported on demand, to keep the start quick."""
    if format == "jsonl":
        jsonl.write(documents, stream)
    elif format == "csv":
        csv.write(documents, stream)
    elif format == "html":
        from eventlens.views import report

        report.write(documents, stream)
    elif format == "view":
        from eventlens.views import terminal

        terminal.write(documents, stream)
    else:
        raise unknown("output format", format, FORMATS)


def output_format(path: PathLike, format: str | None) -> str:
    """The format for an output file, having checked that the path can be one."""
    name = os.fspath(path)
    if name.endswith(("/", os.sep)) or os.path.isdir(name):
        raise UsageError(f"{name}: is a folder. Name a file in it, such as events.jsonl.")
    if not Path(name).parent.is_dir():
        raise UsageError(f"{name}: its folder does not exist. Create the folder first.")
    format = format or _BY_SUFFIX.get(suffix(name))
    if format is None:
        raise UsageError(
            f"{name}: unknown extension. End the name in .jsonl, .csv or .html, or use --to."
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
    target = path.resolve()
    partial = target.with_name(f".eventlens-{secrets.token_hex(4)}.partial")
    try:
        with open_text(partial) as stream:
            if target.exists():
                shutil.copymode(target, partial)
            yield stream
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
