"""Writes incidents as JSON, GeoJSON, CSV, Excel and Parquet."""

import csv
from collections.abc import Sequence
from itertools import islice
from typing import IO, Any

from eventlens.errors import UsageError
from eventlens.extras import require
from eventlens.incidents.columns import Columns
from eventlens.incidents.places.gazetteer import CREDIT
from eventlens.incidents.records import Incident
from eventlens.io.jsonl import to_json, write_values
from eventlens.io.tables.csv import safe_cell
from eventlens.text.excerpts import printable

_EXCEL_ROWS, _EXCEL_CHARACTERS = 2**20 - 1, 32_767
_WIDTHS = {
    "type": 16,
    "date": 11,
    "place": 18,
    "actor": 30,
    "target": 30,
    "sentence": 70,
    "evidence": 50,
}
_ROWS_AT_ONCE = 2000


def jsonl(incidents: Sequence[Incident], stream: IO[str]) -> None:
    stream.writelines(to_json(incident) + "\n" for incident in incidents)


def json(incidents: Sequence[Incident], stream: IO[str]) -> None:
    write_values(incidents, stream)


def geojson(incidents: Sequence[Incident], stream: IO[str]) -> None:
    """An incident without coordinates is a feature without a geometry."""
    columns = Columns(incidents)

    def feature(incident: Incident) -> dict[str, Any]:
        point = None
        if (place := incident.place) and place.latitude is not None:
            point = {"type": "Point", "coordinates": [place.longitude, place.latitude]}
        properties = dict(zip(columns.names, columns.cells(incident), strict=True))
        return {"type": "Feature", "id": incident.id, "geometry": point, "properties": properties}

    stream.write(f'{{"type":"FeatureCollection","attribution":{to_json(CREDIT)},"features":')
    write_values(map(feature, incidents), stream)
    stream.write("}\n")


def csv_rows(incidents: Sequence[Incident], stream: IO[str]) -> None:
    columns, writer = Columns(incidents), csv.writer(stream)
    writer.writerow(map(safe_cell, columns.names))
    writer.writerows(map(safe_cell, columns.cells(incident)) for incident in incidents)


def xlsx(incidents: Sequence[Incident], stream: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    if len(incidents) > _EXCEL_ROWS:
        raise UsageError(
            f"{len(incidents):,} rows are more than Excel holds. Write .csv or .parquet."
        )
    columns, book = Columns(incidents), Workbook(write_only=True)
    sheet = book.create_sheet("Incidents")
    book.properties.description = CREDIT

    def cell(value: Any, *, bold: bool = False) -> Any:
        if not isinstance(value, str):
            return value
        text = printable(value).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")
        if len(text) > _EXCEL_CHARACTERS:
            text = text[: _EXCEL_CHARACTERS - 40] + " … (the rest is too long for Excel)"
        made = WriteOnlyCell(sheet, text)
        made.data_type = "s"  # Or text that begins with "=" would be a formula.
        if bold:
            made.font = Font(bold=True)
        return made

    for number, name in enumerate(columns.names, 1):
        sheet.column_dimensions[get_column_letter(number)].width = _WIDTHS.get(name, 12)
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns.names))}{len(incidents) + 1}"
    sheet.append([cell(name, bold=True) for name in columns.names])
    for incident in incidents:
        sheet.append(list(map(cell, columns.cells(incident))))
    book.save(stream)


def parquet(incidents: Sequence[Incident], stream: IO[bytes]) -> None:
    """The columns of CSV, and `record`, which is the whole incident as JSON."""
    require("tables", "Parquet", "pyarrow")
    import pyarrow.parquet

    columns, rest = Columns(incidents), iter(incidents)
    kinds = dict.fromkeys([*columns.names, "record"], "string")
    kinds |= dict.fromkeys([*columns.counts, "documents"], "int64")
    kinds |= dict.fromkeys(["latitude", "longitude", "happened", "score"], "float64")
    with pyarrow.parquet.ParquetWriter(stream, schema := pyarrow.schema(kinds.items())) as file:
        while batch := list(islice(rest, _ROWS_AT_ONCE)):
            rows = ([*columns.cells(incident), to_json(incident)] for incident in batch)
            values = [
                [
                    str(value) if kind == "string" and value is not None else value
                    for value in column
                ]
                for kind, column in zip(kinds.values(), zip(*rows, strict=True), strict=True)
            ]
            file.write_table(pyarrow.table(values, schema=schema))
