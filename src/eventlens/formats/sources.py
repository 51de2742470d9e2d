"""Turns the paths that a user names into one stream of documents."""

import gzip
import io
import logging
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from eventlens.data.records import Document
from eventlens.errors import InputError, unknown
from eventlens.formats import jsonl, text

FORMATS = ("text", "lines", "jsonl")
STDIN = "-"
_BY_SUFFIX = {".txt": "text", ".text": "text", ".md": "text"} | dict.fromkeys(
    (".jsonl", ".ndjson", ".json"), "jsonl"
)
# Read as text, these would give events from markup and from across cells.
_NOT_PLAIN = {
    ".csv",
    ".tsv",
    ".xlsx",
    ".parquet",
    ".pdf",
    ".doc",
    ".docx",
    ".rtf",
    ".html",
    ".htm",
    ".xml",
}
# NUL bytes and byte-order marks are allowed for, so that UTF-16 matches too.
_OPENS_AN_OBJECT = re.compile(rb'[\s\0\xef\xbb\xbf\xfe\xff]*\{[\s\0]*"')

_log = logging.getLogger(__name__)
PathLike = str | os.PathLike[str]


@dataclass(frozen=True, slots=True)
class Source:
    """A file, or standard input. Without a format, its first bytes decide."""

    path: str
    format: str | None

    def read(self, *, labels: bool | None) -> Iterator[Document | InputError]:
        """Yield documents, and an error in the place of each that cannot be read."""
        name = "stdin" if self.path == STDIN else os.fsencode(self.path).decode(errors="replace")
        try:
            with self._open() as stream:
                format = self.format or (
                    "jsonl" if _OPENS_AN_OBJECT.match(stream.peek(64)) else "text"
                )
                if format == "jsonl":
                    yield from jsonl.read(stream, name, labels=labels)
                elif labels:
                    yield InputError(
                        f'{name}: plain text has no labels. Give JSON Lines with "events".'
                    )
                else:
                    yield from (text.read if format == "text" else text.read_lines)(stream, name)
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


def find_sources(paths: Iterable[PathLike], *, format: str | None = None) -> list[Source]:
    """List the files to read, so that a wrong path fails before any work is done."""
    if format is not None and format not in FORMATS:
        raise unknown("input format", format, FORMATS)
    sources = []
    for path in (os.fspath(path) for path in paths):
        if path != STDIN and not os.path.exists(path):
            raise InputError(
                f"{path}: no such file or folder. Check the path; for a text, use --text."
            )
        for file in _files_in(path) if path != STDIN and os.path.isdir(path) else [path]:
            if format is None and suffix(file) in _NOT_PLAIN:
                raise InputError(
                    f"{file}: {suffix(file)} files are not read. Save the text as .txt or "
                    "JSON Lines, or use --from text to read the file as it is."
                )
            sources.append(Source(file, format or _BY_SUFFIX.get(suffix(file))))
    return sources


def read(
    *paths: PathLike, format: str | None = None, labels: bool | None = False
) -> Iterator[Document]:
    """Stream the documents of files and folders; raise `InputError` at the first bad one.

    With `labels`, every record must carry its `events`, whose offsets are checked. With None,
    those that do are read with them.
    """
    for source in find_sources(paths, format=format):
        for item in source.read(labels=labels):
            if isinstance(item, InputError):
                raise item
            yield item


def _files_in(folder: str) -> list[str]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}. Check the folder's permissions.")

    files: list[str] = []
    skipped: list[str] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        skipped += filter(os.path.islink, (os.path.join(parent, name) for name in folders))
        for name in sorted(name for name in names if not name.startswith(".")):
            (files if suffix(name) in _BY_SUFFIX else skipped).append(os.path.join(parent, name))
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
