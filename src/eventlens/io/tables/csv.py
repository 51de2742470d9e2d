"""CSV for spreadsheets: a row an event, with the user's own fields in further columns."""

import csv
import json
import re
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO

from eventlens.io.jsonl import to_json
from eventlens.io.tables.event_rows import Header, Row, document_rows
from eventlens.records import Document
from eventlens.skips import SkipReport
from eventlens.text.excerpts import printable

MAX_REPEATED = 2000  # Characters of a field that each of its document's rows holds.
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")
_NUMBER = re.compile(r"\s*[-+]?(?:\d[\d,.]*|[.,]\d+)?(?:(?<=\d)[eE][-+]?\d+)?%?\s*", re.ASCII)
_LINE_BREAK = re.compile(r"(\r?\n|\t)")


def write(documents: Iterable[Document], stream: IO[str], skips: SkipReport) -> None:
    """Rows wait in a temporary file, since the last document may bring a new column."""
    header = Header()
    with tempfile.TemporaryFile("w+") as waiting:
        for number, document in enumerate(documents, 1):
            for row in _rows(document, number, skips):
                header.add(row)
                waiting.write(json.dumps(row) + "\n")
        waiting.seek(0)
        writer = csv.writer(stream)
        writer.writerow(map(safe_cell, header.names()))
        writer.writerows(header.cells(map(json.loads, waiting)))


def _rows(document: Document, number: int, skips: SkipReport) -> Iterator[Row]:
    whole = not document.events  # A text that is copied keeps its line breaks.
    fields = {name: safe_cell(value, whole=whole) or "" for name, value in document.extra.items()}
    for count, (ours, _) in enumerate(document_rows(document, number)):
        if count == 1:
            for name in (name for name, cell in fields.items() if len(cell) > MAX_REPEATED):
                cause = f"the field {name!r} is too long to repeat, so only a first row has it"
                skips.note(f"{cause}; documents", document)
            fields = {name: cell * (len(cell) <= MAX_REPEATED) for name, cell in fields.items()}
        yield {name: safe_cell(value, whole=whole) for name, value in ours.items()}, fields


def safe_cell(value: object, *, whole: bool = False) -> str | None:
    """A leading apostrophe makes a spreadsheet show text that it would otherwise run."""
    if value is None:
        return None
    if not isinstance(value, str):
        if not (encoded := to_json(value)).startswith('"'):
            return encoded
        value = json.loads(encoded)  # A date, say.
    pieces = _LINE_BREAK.split(str(value)) if whole else [str(value)]
    text = "".join(piece if n % 2 else printable(piece) for n, piece in enumerate(pieces))
    is_number = len(text) < 100 and _NUMBER.fullmatch(text)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) and not is_number else text
