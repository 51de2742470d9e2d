"""Turns the paths that a user names into one stream of documents."""

import gzip
import io
import logging
import os
import re
import sys
import zlib
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from eventlens.data.records import Document
from eventlens.errors import InputError, unknown
from eventlens.formats import conll, json_files, parquet, tables, text
from eventlens.formats.brat import reader as brat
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
_ANY_JSON = "json"  # Each record's fields tell whose it is.
_TEXTS = dict.fromkeys((".txt", ".text", ".md"), "text")
_JSON = dict.fromkeys((".jsonl", ".ndjson", ".json"), _ANY_JSON)
_CONLL = dict.fromkeys((".conll", ".iob", ".iob2", ".bio"), "conll")
_TABLES = {f".{name}": name for name in ("csv", "tsv", "xlsx", "parquet")}
_BY_SUFFIX = _TEXTS | _JSON | _CONLL | _TABLES | dict.fromkeys(brat.SUFFIXES, "brat")
# Read as text, these would give events from markup and from across cells.
_NOT_PLAIN = {".xls", ".ods", ".pdf", ".doc", ".docx", ".rtf", ".html", ".htm", ".xml"}
# NUL bytes and byte-order marks are allowed for, so that UTF-16 matches too.
_OPENS_AN_OBJECT = re.compile(rb'[\s\0\xef\xbb\xbf\xfe\xff]*\{[\s\0]*"')

_log = logging.getLogger(__name__)
PathLike = str | os.PathLike[str]


@dataclass(frozen=True, slots=True)
class Source:
    """A file, or standard input. Without a format, its first bytes decide."""

    path: str
    format: str | None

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
                opens_json = self.format is None and _OPENS_AN_OBJECT.match(stream.peek(64))
                format = self.format or (_ANY_JSON if opens_json else "text")
                if format in _READERS:
                    yield from _READERS[format](stream, name, reading)
                elif format not in ("text", "lines"):
                    tool = None if format == _ANY_JSON else format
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
            yield InputError(f"{name}: damaged or cut short ({error}). Copy or save it again.")
        except OSError as error:
            yield InputError(f"{name}: {error.strerror}. Check the file and its permissions.")

    def is_file(self, path: str) -> bool:
        """Whether this source reads that very file, under any name."""
        own = os.fstat(sys.stdin.fileno()) if self.path == STDIN else os.stat(self.path)
        return os.path.samestat(own, os.stat(path))

    def _open(self) -> io.BufferedReader:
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
            _files_in(path, format, labels) if path != STDIN and os.path.isdir(path) else [path]
        ):
            if format is None and suffix(file) in _NOT_PLAIN:
                raise InputError(
                    f"{file}: {suffix(file)} files are not read. Save the text as .txt or "
                    "JSON Lines, or use --from text to read the file as it is."
                )
            own = format or _BY_SUFFIX.get(suffix(file))
            if format is None and labels is not False and _is_brat_text(file):
                own = "brat"
            # A text and its annotation files are one document, however many of them are named.
            key = os.path.splitext(file)[0] if own == "brat" else len(sources)
            sources.setdefault(key, Source(file, own))
    return list(sources.values())


def read(
    *paths: PathLike,
    format: str | None = None,
    labels: bool | None = False,
    text_column: str = "text",
    trigger_labels: Sequence[str] = (),
) -> Iterator[Document]:
    """Stream the documents of files and folders; raise `InputError` at the first bad one.

    With `labels`, every record must carry its events, whose offsets are checked. With None,
    those that do are read with them. What is left out is counted in a warning at the end.
    """
    patterns = [trigger_labels] if isinstance(trigger_labels, str) else trigger_labels
    reading = Reading(labels, text_column, patterns)
    for source in find_sources(paths, format=format, labels=labels):
        for item in source.read(reading):
            if isinstance(item, InputError):
                raise item
            yield item
    reading.account.report("In the input")


def _filtered(document: Document, reading: Reading) -> Document:
    for event in document.events:
        if not reading.is_trigger(event.type):
            cause = "events have a type that --trigger-labels does not name and are left out"
            reading.account.note(cause, document, event)
    return replace(document, events=tuple(e for e in document.events if reading.is_trigger(e.type)))


def _is_brat_text(path: str) -> bool:
    return path.lower().endswith(".txt") and bool(brat.beside(path, brat.SUFFIXES))


def _files_in(folder: str, format: str | None, labels: bool | None) -> list[str]:
    """Its texts and JSON; failing those, its CoNLL files or else its tables."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}. Check the folder's permissions.")

    found: list[str] = []
    skipped: list[str] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        skipped += filter(os.path.islink, (os.path.join(parent, name) for name in folders))
        found += [os.path.join(parent, name) for name in sorted(names) if name[0] != "."]
    kinds: list[Container[str]] = [_TEXTS | _JSON, _CONLL, _TABLES]
    if format == "brat" or (labels is not False and any(map(_is_brat_text, found))):
        kinds = [{".txt", *brat.SUFFIXES}]
    elif format in _READERS:
        kinds.insert(0, _CONLL if format == "conll" else {f".{format}"})
    wanted = next((kind for kind in kinds if any(suffix(file) in kind for file in found)), ())
    files = [file for file in found if suffix(file) in wanted]
    beside_texts = (*brat.SUFFIXES, ".conf") if any(map(_is_brat_text, files)) else ()
    skipped += [f for f in found if suffix(f) not in wanted and suffix(f) not in beside_texts]
    if not files:
        raise InputError(
            f"{folder}: holds no {', '.join(_BY_SUFFIX)} file. Name the files to read."
        )
    if skipped:
        _log.warning(
            "%s: skipped %d other files or linked folders, such as %s. Name them to read them.",
            folder,
            len(skipped),
            skipped[0],
        )
    return files


def suffix(path: str) -> str:
    """The extension in lower case, looking past `.gz`."""
    return Path(path.lower().removesuffix(".gz")).suffix
