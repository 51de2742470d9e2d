"""CSV, TSV and Excel sheets as input: a row a document, whose other columns pass through."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from eventlens.data.records import Document
from eventlens.errors import InputError
from eventlens.formats.reading import Reading
from eventlens.formats.records import from_dict, no_column, same_name, with_text_from
from eventlens.formats.text import MAX_DOCUMENT_SIZE, SAMPLE, opened

_HEADER_WITHIN = 30  # Rows. A title or notes may stand above it.
_ONE_COLUMN = "\x1f"  # As a separator, it lets a lone column hold commas without quotes.
_Row = tuple[str, Sequence[Any]]


def read_csv(
    stream: io.BufferedReader, name: str, reading: Reading
) -> Iterator[Document | InputError]:
    """The separator is the one that gives the widest header."""
    text, lines = opened(stream, name)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_SIZE))
    top = text[: 2**16].splitlines()[:_HEADER_WITHIN]

    def header(separator: str) -> list[str]:
        """Failing one with the text column, the widest row."""
        rows = [next(csv.reader([line], delimiter=separator), []) for line in top]
        headers = (row for row in rows if _is_header(row, reading.text_column))
        return next(headers, None) or max(rows, key=len, default=[])

    headers = {separator: header(separator) for separator in _ONE_COLUMN + ",;\t|"}
    separator, names = max(
        headers.items(), key=lambda item: (_is_header(item[1], reading.text_column), len(item[1]))
    )
    reader = csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_NONE if separator == "\t" and not _is_quoted(text) else csv.QUOTE_MINIMAL,
        skipinitialspace={cell[:1] for cell in names[1:]} == {" "},
        strict=True,
    )

    def rows() -> Iterator[_Row]:
        line = 1
        try:
            for row in reader:
                yield f"{name}:{line}", row
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{name}:{line}: {error}. Close the cell's quotes, and double those inside it."
            ) from None

    return _documents(rows(), name, reading)


def _is_quoted(text: str) -> bool:
    """Many programs write TSV without quoting, so that a quote in a cell is just a quote."""
    reader = csv.reader(lines := io.StringIO(text, newline=""), delimiter="\t", strict=True)
    try:
        return all(True for _ in reader)
    except csv.Error:  # The sample of a larger file may end within a quoted cell.
        return len(text) >= SAMPLE // 8 and not lines.read(1)


def read_xlsx(
    stream: io.BufferedReader, name: str, reading: Reading
) -> Iterator[Document | InputError]:
    """Every sheet that has the text column. A formula gives the value that was saved for it."""
    import openpyxl

    try:
        if (
            sum(part.file_size for part in zipfile.ZipFile(stream).infolist())
            > 4 * MAX_DOCUMENT_SIZE
        ):
            raise InputError(f"{name}: over 1 GB when unpacked. Split it, or save it as Parquet.")
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, SyntaxError):
        raise InputError(f"{name}: not an Excel workbook. Save it again as .xlsx.") from None

    def rows(sheet: Any) -> Iterator[_Row]:
        sheet.reset_dimensions()  # Some programs write wrong ones, which would cut the sheet short.
        for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
            yield f"{name}, sheet {sheet.title}, row {number}", row

    def has_header(sheet: Any) -> bool:
        return any(
            _is_header(r, reading.text_column) for _, r in islice(rows(sheet), _HEADER_WITHIN)
        )

    sheets = list(filter(has_header, book.worksheets)) or book.worksheets[:1]
    for sheet in book.worksheets:
        if sheet in sheets:
            yield from _documents(rows(sheet), name, reading)
        else:
            reading.account.add("sheets lack the text column", f"{name}, sheet {sheet.title}")


def _is_header(row: Sequence[Any], column: str) -> bool:
    return any(same_name(cell, column) for cell in row)


def _filled(row: Sequence[Any]) -> list[str]:
    return [str(cell) for cell in row if cell is not None and str(cell).strip()]


def _documents(
    rows: Iterator[_Row], name: str, reading: Reading
) -> Iterator[Document | InputError]:
    top = list(islice(rows, _HEADER_WITHIN))
    at = next((n for n, (_, row) in enumerate(top) if _is_header(row, reading.text_column)), None)
    if at is None:
        origin, widest = max(top, key=lambda row: len(_filled(row[1])), default=(name, ()))
        raise no_column(origin, reading.text_column, _filled(widest))
    for origin, _ in filter(lambda row: _filled(row[1]), top[:at]):
        reading.account.add("rows above a header are not read", origin)
    return _rows(chain(top[at + 1 :], rows), top[at][1], reading)


def _columns(header: Sequence[Any]) -> list[str]:
    """A column without a name gets its number, and so does one whose name is taken."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        own = "" if cell is None else str(cell).strip()
        own = "id" if same_name(own, "id") else own
        names[own if own and own not in names else f"{own or 'column'} {number}"] = None
    return list(names)


def _rows(
    rows: Iterable[_Row], header: Sequence[Any], reading: Reading
) -> Iterator[Document | InputError]:
    columns = _columns(header)
    unnamed = [name for name, cell in zip(columns, header, strict=True) if not _filled([cell])]
    for origin, row in rows:
        if not _filled(row):
            continue
        try:
            if _filled(row[len(columns) :]):
                raise InputError(
                    f"{origin}: more cells than the header has. Put quotes round a cell that holds "
                    "the separator, or name the column."
                )
            cells = dict(zip(columns, chain(row, [None] * len(columns)), strict=False))
            for name in (name for name in unnamed if not _filled([cells[name]])):
                del cells[name]
            record = with_text_from(cells, reading.text_column, origin)
            record["text"] = "" if record["text"] is None else str(record["text"])
            if reading.labels:
                raise InputError(f"{origin}: a table has no labels. Give an annotation file.")
            own = {f"input.{k}" if k in ("events", "labelled") else k: v for k, v in record.items()}
            yield from_dict(own, origin, labels=reading.labels)
        except InputError as error:
            yield error
