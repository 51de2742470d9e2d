"""Turns the paths that a user names into one stream of documents."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import cast

from eventlens.data.records import Document
from eventlens.errors import InputError, unknown
from eventlens.formats import conll, json_files, parquet, tables, text
from eventlens.formats.brat import reader as brat
from eventlens.formats.folders import ANY_JSON, BY_SUFFIX, files_in, is_brat_text, suffix
from eventlens.formats.reading import Reading

_READERS = {
    "conll": conll.read,
    "csv": tables.read_csv,
    "tsv": tables.read_csv,
    "xlsx": tables.read_xlsx,
    "parquet": parquet.read,
}
FORMATS = ("text", "lines", "jsonl", "brat", *_READERS, *json_files.TOOLS)
STDIN = "-"
# Read as text, these would give events from markup and from across cells.
_NOT_PLAIN = {".xls", ".ods", ".pdf", ".doc", ".docx", ".rtf", ".html", ".htm", ".xml"}
# NUL bytes and byte-order marks are allowed for, so that UTF-16 matches too.
_OPENS_AN_OBJECT = re.compile(rb'[\s\0\xef\xbb\xbf\xfe\xff]*\{[\s\0]*"')

PathLike = str | os.PathLike[str]


@dataclass(frozen=True, slots=True)
class Source:
    """A file, or standard input. Without a format, its first bytes decide."""

    path: str
    format: str | None
    content: bytes | None = None  # Of a file that was sent. `path` is then only its name.

    @property
    def size(self) -> int | None:
        """In bytes; None for a pipe."""
        is_file = self.path != STDIN and os.path.isfile(self.path)
        return os.path.getsize(self.path) if is_file else None

    def read(self, reading: Reading) -> Iterator[Document | InputError]:
        """Yield documents, and an error in the place of each that cannot be read."""
        for item in self._items(reading):
            if isinstance(item, Document) and reading.trigger_labels and self.format != "conll":
                item = _filtered(item, reading)
            yield item

    def _items(self, reading: Reading) -> Iterator[Document | InputError]:
        name = "stdin" if self.path == STDIN else os.fsencode(self.path).decode(errors="replace")
        try:
            if self.format == "brat":
                yield from brat.read(self.path, reading)
                return
            with self._open() as stream:
                reading.open[:] = [stream]
                opens_json = self.format is None and _OPENS_AN_OBJECT.match(stream.peek(64))
                format = self.format or (ANY_JSON if opens_json else "text")
                if format in _READERS:
                    yield from _READERS[format](stream, name, reading)
                elif format not in ("text", "lines"):
                    tool = None if format == ANY_JSON else format
                    yield from json_files.read(stream, name, tool, reading)
                elif reading.labels:
                    yield InputError(
                        f"{name}: plain text has no labels. Put its .ann beside it, or name its "
                        "format with --from."
                    )
                else:
                    documents = (text.read if format == "text" else text.read_lines)(stream, name)
                    yield from (replace(d, labelled=reading.labels is False) for d in documents)
        except InputError as error:
            yield error
        except (gzip.BadGzipFile, EOFError, zlib.error, UnicodeError) as error:
            yield InputError(
                f"{name}: damaged or cut short ({error}). Copy it again, or save it as UTF-8."
            )
        except OSError as error:
            yield InputError(f"{name}: {error.strerror}. Check the file and its permissions.")

    def is_file(self, path: str) -> bool:
        """Whether this source reads that very file, under any name."""
        own = os.fstat(sys.stdin.fileno()) if self.path == STDIN else os.stat(self.path)
        return os.path.samestat(own, os.stat(path))

    def _open(self) -> io.BufferedReader:
        if self.content is not None:
            return io.BufferedReader(io.BytesIO(self.content))
        if self.path == STDIN:
            return open(sys.stdin.fileno(), "rb", closefd=False)
        if self.path.lower().endswith(".gz"):
            return cast(io.BufferedReader, gzip.open(self.path))
        return open(self.path, "rb")


def find_sources(
    paths: Iterable[PathLike], *, format: str | None = None, labels: bool | None = False
) -> list[Source]:
    """List the files to read, so that a wrong path fails before any work is done."""
    if format is not None and format not in FORMATS:
        raise unknown("input format", format, FORMATS)
    sources: dict[str | int, Source] = {}
    for path in (os.fspath(path) for path in paths):
        if path != STDIN and not os.path.exists(path):
            raise InputError(
                f"{path}: no such file or folder. Check the path; for a text, use --text."
            )
        for file in (
            files_in(path, format, labels) if path != STDIN and os.path.isdir(path) else [path]
        ):
            if format is None and suffix(file) in _NOT_PLAIN:
                raise InputError(
                    f"{file}: {suffix(file)} files are not read. Save the text as .txt or "
                    "JSON Lines, or use --from text to read the file as it is."
                )
            own = format or BY_SUFFIX.get(suffix(file))
            if format is None and labels is not False and is_brat_text(file):
                own = "brat"
            # A text and its annotation files are one document, however many of them are named.
            key = os.path.splitext(file)[0] if own == "brat" else len(sources)
            sources.setdefault(key, Source(file, own))
    return list(sources.values())


def _filtered(document: Document, reading: Reading) -> Document:
    for event in document.events:
        if not reading.is_trigger(event.type):
            cause = "events have a type that --trigger-labels does not name and are left out"
            reading.account.note(cause, document, event)
    return replace(document, events=tuple(e for e in document.events if reading.is_trigger(e.type)))
