"""CSV for spreadsheets: a row an event, with the user's own fields in further columns."""

import csv
import json
import tempfile
from collections.abc import Iterable
from typing import IO

from eventlens.data.excerpts import document_name, excerpts, printable
from eventlens.data.records import Document, Event, Span
from eventlens.formats.jsonl import to_json

COLUMNS = ("id", "type", "trigger", "start", "end", "score", "happened", "arguments", "sentence")
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def write(documents: Iterable[Document], stream: IO[str]) -> None:
    """Rows wait in a temporary file, since the last document may bring a new column."""
    columns = dict.fromkeys(COLUMNS)
    with tempfile.TemporaryFile("w+") as rows:
        for number, document in enumerate(documents, 1):
            for event, sentence in excerpts(document):
                row = _row(document_name(document, number), event, sentence)
                for name, value in document.extra.items():
                    column = _cell(name)
                    while column in row or column in ("why", "detected"):
                        column = f"input.{column}"
                    row[column] = _cell(value)
                columns |= dict.fromkeys(row)
                rows.write(json.dumps(row) + "\n")
        rows.seek(0)
        writer = csv.DictWriter(stream, columns)
        writer.writeheader()
        writer.writerows(map(json.loads, rows))


def _row(name: str, event: Event, sentence: Span) -> dict[str, str]:
    arguments = " | ".join(f"{argument.role}: {argument.text}" for argument in event.arguments)
    trigger = sentence.text[event.start - sentence.start : event.end - sentence.start]
    values = (
        name,
        event.type,
        trigger,
        event.start,
        event.end,
        event.score,
        event.happened,
        arguments,
        sentence.text,
    )
    row: dict[str, object] = dict(zip(COLUMNS, values, strict=True))
    if event.explanation is not None:
        row["why"] = event.explanation.summary
    if not event.detected:
        row["detected"] = False
    return {column: _cell(value) for column, value in row.items()}


def _cell(value: object) -> str:
    """A leading apostrophe makes a spreadsheet show text that it would otherwise run."""
    if not isinstance(value, str):
        return "" if value is None else to_json(value)
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
