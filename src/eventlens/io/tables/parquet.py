"""Parquet: a row a document. Written files have nested `events`, and read back whole."""

import io
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any

import msgspec

from eventlens.atomic import replacing
from eventlens.errors import InputError
from eventlens.extras import require
from eventlens.io import jsonl
from eventlens.io.reading import ReadOptions
from eventlens.io.records import from_dict, with_text_from
from eventlens.records import Document

require("tables", "Parquet", "pyarrow")

import pyarrow.parquet  # noqa: E402

from eventlens.io.tables import parquet_columns  # noqa: E402

MAX_UNPACKED = 4 * 2**30  # Bytes of one row group, which is read whole.
_ROWS_AT_ONCE = 2000
_SHARED = {"start": "int64", "end": "int64", "text": "string", "score": "float64"}
# `more` holds a label's rarer fields as JSON.
_ARGUMENT = pyarrow.struct({"role": "string", **_SHARED, "slot": "string", "more": "string"})
_EVENT = pyarrow.struct(
    {"type": "string", **_SHARED, "happened": "float64", "page": "int64"}
    | {"arguments": pyarrow.list_(_ARGUMENT), "more": "string"}
)


def read(
    stream: io.BufferedReader, name: str, reading: ReadOptions
) -> Iterator[Document | InputError]:
    number = 0
    try:
        file = pyarrow.parquet.ParquetFile(stream)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        if any(group.total_byte_size > MAX_UNPACKED for group in groups):
            raise InputError(
                f"{name}: a row group of over {MAX_UNPACKED >> 30} GB, unpacked. Write it with "
                "smaller ones."
            )
        is_ours = parquet_columns.AS_JSON in (file.schema_arrow.metadata or {})
        as_json = parquet_columns.json_columns(file.schema_arrow)
        with_text_from(dict.fromkeys(file.schema_arrow.names), reading.text_column, name)
        for batch in file.iter_batches(_ROWS_AT_ONCE):
            for row in batch.to_pylist():
                origin = f"{name}, row {(number := number + 1)}"
                try:
                    row = _unpacked(row, as_json, origin) if is_ours else row
                    record = with_text_from(row, reading.text_column, origin)
                    record["text"] = "" if record["text"] is None else record["text"]
                    yield from_dict(record, origin, labels=reading.labels)
                except InputError as error:
                    yield error
    except (pyarrow.ArrowException, ValueError, OverflowError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{name}: not a whole Parquet file ({cause}). Copy it again.") from None


def write(documents: Iterable[Document], stream: IO[bytes]) -> None:
    """Rows wait in a temporary file, since the last may change a column's type."""
    common, sizes, rest = parquet_columns.CommonSchema(), [], iter(documents)
    common.add(_table([]))
    with tempfile.TemporaryFile() as waiting:
        while batch := list(islice(rest, _ROWS_AT_ONCE)):
            common.add(table := _table(batch))
            with pyarrow.ipc.new_stream(packed := io.BytesIO(), table.schema) as writer:
                writer.write_table(table)
            sizes.append(waiting.write(packed.getvalue()))
        waiting.seek(0)
        with pyarrow.parquet.ParquetWriter(stream, schema := common.schema) as file:
            for size in sizes:
                table = pyarrow.ipc.open_stream(waiting.read(size)).read_all()
                file.write_table(parquet_columns.conformed(table, schema))


def unify(files: Sequence[Path]) -> None:
    """Give a folder's files one schema. Readers of a folder take the first file's for all."""
    common = parquet_columns.CommonSchema()
    for file in files:
        stored = [name for name in pyarrow.parquet.read_schema(file).names if name != "text"]
        common.add(_table([]))
        common.add(pyarrow.parquet.ParquetFile(file).read([n for n in stored if n != "events"]))
    schema = common.schema
    for file in files:
        stored = pyarrow.parquet.read_schema(file)
        if not stored.equals(schema) or stored.metadata != schema.metadata:
            table = parquet_columns.conformed(pyarrow.parquet.ParquetFile(file).read(), schema)
            with replacing(file) as stream:
                pyarrow.parquet.write_table(table, stream)


def _table(documents: Sequence[Document]) -> Any:
    records = [document.to_dict() for document in documents]
    names = dict.fromkeys(["id", "text", *(name for record in records for name in record)])
    columns = {
        str(name): [record.get(name) for record in records] for name in names if name != "events"
    }
    events = [[_packed(event, _EVENT) for event in record["events"]] for record in records]
    table = parquet_columns.table_of(columns)
    table = table.set_column(1, "text", table["text"].cast(pyarrow.string()))
    return table.append_column("events", pyarrow.array(events, pyarrow.list_(_EVENT)))


def _packed(label: dict[str, Any], kind: Any) -> dict[str, Any]:
    more = {name: value for name, value in label.items() if name not in kind.names}
    arguments = [
        _packed(argument, _ARGUMENT) for argument in msgspec.to_builtins(label.get("arguments", ()))
    ]
    return label | {"arguments": arguments, "more": jsonl.to_json(more) if more else None}


def _unpacked(row: dict[str, Any], as_json: list[str], origin: str) -> dict[str, Any]:
    def label(event: dict[str, Any]) -> dict[str, Any]:
        more: dict[str, Any] = jsonl.decode(event.pop("more", None) or "{}", origin)
        nested = {"arguments": list(map(label, event["arguments"]))} if "arguments" in event else {}
        return {name: value for name, value in event.items() if value is not None} | nested | more

    row = {name: value for name, value in row.items() if value is not None}
    row |= {name: jsonl.decode(row[name], origin) for name in as_json if name in row}
    return row | ({"events": list(map(label, row["events"]))} if "events" in row else {})
