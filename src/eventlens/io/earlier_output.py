"""Tells the command line's own earlier output from the user's files.

The cache folder keeps a receipt for each file that a command wrote: a digest of its path and one
of its contents, and no text. Results without a receipt, as on another machine, go by their looks.
"""

import csv
import gzip
import hashlib
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO, Literal, cast

import msgspec

from eventlens.errors import UsageError
from eventlens.io.registry import kind_of, suffix
from eventlens.io.tables.event_rows import COLUMNS
from eventlens.locations import cache_folder

Product = Literal["results", "conversion", "study", "incidents"]
_NO_INPUT = "results", "study", "incidents"
_HEAD = 4096


class _Scored(msgspec.Struct):
    score: float


class _Result(msgspec.Struct):
    text: msgspec.Raw
    events: list[_Scored]
    labelled: None = None


def remember(path: str, product: Product) -> None:
    """Without a receipt, the next run only asks for --overwrite, so a failure here is none."""
    with suppress(OSError):
        if os.path.isfile(path):
            (receipt := _receipt(path)).parent.mkdir(parents=True, exist_ok=True)
            receipt.write_text(f"{product} {_digest(path)}")


def check_replaceable(path: str, product: Product) -> None:
    """Raise unless the file is new, empty, or as a command of this kind left it."""
    if not os.path.isfile(path) or not os.path.getsize(path):
        return
    if (receipt := _read_receipt(path)) is None:
        if product in ("results", "conversion") and _looks_like_results(path):
            return
    elif receipt == f"{product} {_digest(path)}":
        return
    raise UsageError(
        f"{path}: is there already, and is not this command's own, unchanged output. Name a new "
        "file, or add --overwrite."
    )


def holds_results(path: str) -> bool:
    """Whether `detect`, `explain` or `incidents` wrote it, or it is one of our reports."""
    if kind_of(path) in (None, "text", "standoff") or not os.path.isfile(path):
        return False
    return _looks_like_results(path) or (
        (receipt := _read_receipt(path)) is not None
        and receipt.split()
        in [[product, _digest(path)] for product in _NO_INPUT if receipt.startswith(product)]
    )


def _looks_like_results(path: str) -> bool:
    looks = {".csv": _is_table, ".html": _is_report, ".htm": _is_report}.get(suffix(path))
    if (looks := looks or (_are_records if kind_of(path) == "json" else None)) is None:
        return False
    try:
        with (gzip.open if path.lower().endswith(".gz") else open)(path, "rb") as stream:
            return looks(cast(IO[bytes], stream))
    except OSError, EOFError, zlib.error, csv.Error, ValueError, RecursionError:
        return False


def _is_table(stream: IO[bytes]) -> bool:
    """The columns of events, with a score in each row."""
    if not stream.readline(_HEAD).startswith(f"\ufeff{','.join(COLUMNS)}".encode()):
        return False
    at = COLUMNS.index("score")
    return all(row[at : at + 1] != [""] for row in csv.reader(map(bytes.decode, stream)))


def _is_report(stream: IO[bytes]) -> bool:
    head = stream.read(_HEAD)
    return b"script-src 'sha256-" in head and " · eventlens</title>".encode() in head


def _are_records(stream: IO[bytes]) -> bool:
    """Records as compact as ours, in which every event has a score, as gold events have not."""
    found = False
    for line in stream:
        if record := line.strip(b"[,\n").removesuffix(b"]"):
            if not (record.endswith(b"]}") and b',"events":[' in record):
                return False
            found = bool(msgspec.json.decode(record, type=_Result))
    return found


def _receipt(path: str) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()
    return cache_folder() / "outputs" / name


def _read_receipt(path: str) -> str | None:
    with suppress(OSError):
        return _receipt(path).read_text()
    return None


def _digest(path: str) -> str:
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
