"""Sends incidents to a file or a stream, in the format that its name asks for."""

import pkgutil
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from eventlens.api.files import check_is_a_file, writing_text
from eventlens.atomic import replacing
from eventlens.errors import UsageError, unknown
from eventlens.extras import require
from eventlens.incidents.records import Incident
from eventlens.io.registry import suffix
from eventlens.io.sources import PathLike

# They are imported on demand, to keep the start quick.
_WRITERS = {
    "jsonl": "incidents.writers:jsonl",
    "json": "incidents.writers:json",
    "geojson": "incidents.writers:geojson",
    "csv": "incidents.writers:csv_rows",
    "xlsx": "incidents.writers:xlsx",
    "parquet": "incidents.writers:parquet",
    "html": "views.incidents.report:write",
    "view": "views.incidents.terminal:write",
}
FORMATS = tuple(_WRITERS)
_BINARY = "xlsx", "parquet"
_OTHER_SUFFIXES = {"htm": "html", "ndjson": "jsonl"}


def write_incidents(
    incidents: Sequence[Incident], path: PathLike, *, format: str | None = None
) -> None:
    """Write a file in the format of its extension. It appears only when it is complete."""
    format = incident_format(path, format)
    encoding = "utf-8-sig" if format == "csv" else "utf-8"
    with (
        replacing(Path(path)) if format in _BINARY else writing_text(Path(path), encoding) as stream
    ):
        write_to(incidents, stream, format)


def write_to(incidents: Sequence[Incident], stream: IO[str] | IO[bytes], format: str) -> None:
    pkgutil.resolve_name(f"eventlens.{_WRITERS[format]}")(incidents, stream)


def incident_format(path: PathLike | None, format: str | None) -> str:
    """The format for a file, or for standard output, having checked that it can be written."""
    if path is not None:
        check_is_a_file(str(path), "Name a file in it.")
        extension = suffix(str(path))[1:]
        if (
            format := format or _OTHER_SUFFIXES.get(extension, extension)
        ) == extension and format not in FORMATS:
            raise UsageError(
                f"{path}: unknown extension. Use .csv, .xlsx, .html, .jsonl, .json, .geojson, "
                ".parquet or --to."
            )
    if format not in FORMATS:
        raise unknown("output format", str(format), FORMATS)
    if path is None and format in _BINARY:
        raise UsageError(f"{format} cannot go to standard output. Add -o.")
    if format == "parquet":
        require("tables", "Parquet", "pyarrow")
    return format
