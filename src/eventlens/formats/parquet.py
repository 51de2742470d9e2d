"""Parquet: a row a document. Written files have nested `events`, and read back whole."""

import io
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

from eventlens.data.records import Document
from eventlens.errors import InputError
from eventlens.extras import require
from eventlens.formats import jsonl
from eventlens.formats.reading import Reading
from eventlens.formats.records import from_dict, with_text_from

_ROWS_AT_ONCE = 2000
_AS_JSON = b"eventlens.json_columns"
_SHARED = ("start", "end", "text", "score")
_EVENT, _ARGUMENT = ("type", *_SHARED, "happened", "arguments"), ("role", *_SHARED)


def _arrow() -> Any:
    require("tables", "Parquet", "pyarrow")
    import pyarrow.parquet

    return pyarrow


def read(stream: io.BufferedReader, name: str, reading: Reading) -> Iterator[Document | InputError]:
    arrow, number = _arrow(), 0
    try:
        file = arrow.parquet.ParquetFile(stream)
        listed = (file.schema_arrow.metadata or {}).get(_AS_JSON)
        with_text_from(dict.fromkeys(file.schema_arrow.names), reading.text_column, name)
        for batch in file.iter_batches(_ROWS_AT_ONCE):
            for row in batch.to_pylist():
                origin = f"{name}, row {(number := number + 1)}"
                try:
                    row = row if listed is None else _unpacked(row, json.loads(listed), origin)
                    record = with_text_from(row, reading.text_column, origin)
                    record["text"] = "" if record["text"] is None else record["text"]
                    yield from_dict(record, origin, labels=reading.labels)
                except InputError as error:
                    yield error
    except arrow.ArrowException as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{name}: not a whole Parquet file ({cause}). Copy it again.") from None


def write(documents: Iterable[Document], target: Path | IO[bytes]) -> None:
    """Rows wait in a temporary file, since the last may change a column's type.

    A field whose values are not all of one plain type is stored as JSON.
    """
    arrow = _arrow()
    plain = {bool: arrow.bool_(), int: arrow.int64(), float: arrow.float64(), str: arrow.string()}
    kinds: dict[str, set[type]] = defaultdict(set, {"id": set(), "text": {str}})
    with tempfile.TemporaryFile("w+", encoding="utf-8") as lines:
        for document in documents:
            lines.write((line := jsonl.to_json(document.to_dict())) + "\n")
            for name, value in jsonl.decode(line, document.origin).items():
                huge = type(value) is int and abs(value) >= 2**63
                kinds[name].update([] if value is None else [list if huge else type(value)])
        kinds.pop("events", None)
        as_json = [name for name, own in kinds.items() if len(own) > 1 or own - plain.keys()]
        types = {
            n: plain[str if n in as_json or not own else own.pop()] for n, own in kinds.items()
        }
        schema = arrow.schema([*types.items(), ("events", _events_type(arrow))])
        lines.seek(0)
        with arrow.parquet.ParquetWriter(
            target, schema.with_metadata({_AS_JSON: json.dumps(as_json)})
        ) as file:
            while rows := [_packed(line, as_json) for line in islice(lines, _ROWS_AT_ONCE)]:
                file.write_table(arrow.Table.from_pylist(rows, schema))


def _events_type(arrow: Any) -> Any:
    """`more` holds a label's rarer fields as JSON."""
    text, number = arrow.string(), arrow.float64()
    shared = [("start", arrow.int64()), ("end", arrow.int64()), ("text", text), ("score", number)]
    arguments = arrow.list_(arrow.struct([("role", text), *shared, ("more", text)]))
    own = [("happened", number), ("arguments", arguments), ("more", text)]
    return arrow.list_(arrow.struct([("type", text), *shared, *own]))


def _packed(line: str, as_json: list[str]) -> dict[str, Any]:
    def label(own: dict[str, Any], columns: tuple[str, ...]) -> dict[str, Any]:
        more = {name: own.pop(name) for name in list(own) if name not in columns}
        if "arguments" in own:
            own["arguments"] = [label(argument, _ARGUMENT) for argument in own["arguments"]]
        return own | {"more": jsonl.to_json(more) if more else None}

    row: dict[str, Any] = jsonl.decode(line, "")
    row |= {name: jsonl.to_json(row[name]) for name in as_json if name in row}
    return row | {"events": [label(event, _EVENT) for event in row["events"]]}


def _unpacked(row: dict[str, Any], as_json: list[str], origin: str) -> dict[str, Any]:
    def label(own: dict[str, Any]) -> dict[str, Any]:
        more: dict[str, Any] = jsonl.decode(own.pop("more", None) or "{}", origin)
        nested = {"arguments": list(map(label, own["arguments"]))} if "arguments" in own else {}
        return {name: value for name, value in own.items() if value is not None} | nested | more

    row = {name: value for name, value in row.items() if value is not None}
    row |= {name: jsonl.decode(row[name], origin) for name in as_json if name in row}
    return row | ({"events": list(map(label, row["events"]))} if "events" in row else {})
