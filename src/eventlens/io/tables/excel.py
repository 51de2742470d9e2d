"""Excel workbooks as input: every sheet that has the text column."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import openpyxl

from eventlens.errors import InputError
from eventlens.io.archives import open_archive, xml_blocks
from eventlens.io.reading import ReadOptions
from eventlens.io.tables import rows
from eventlens.io.tables.rows import HEADER_WITHIN, Row
from eventlens.records import Document

MAX_UNPACKED, MAX_CELLS = 2**30, 20_000_000
_MAX_ROWS, _MAX_COLUMNS = 2**20, 2**14  # Excel's own.
_ROW_END = re.compile(rb"</(?:\w+:)?row>")
_UNSAVED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*>(?:[^<]*</f>)?(?:<v ?/>|<v></v>)?</c>'
)


def read(
    stream: io.BufferedReader, name: str, reading: ReadOptions
) -> Iterator[Document | InputError]:
    """A formula gives the value that was saved for it."""
    try:
        archive = open_archive(stream, name, ".xlsx", MAX_UNPACKED)
        _survey(archive, name, reading)
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(archive.fp, read_only=True, data_only=True)
    except InputError, MemoryError:
        raise
    except Exception as error:  # ZIP, XML and the library each have errors of their own.
        raise _damaged(name, error) from None
    sheets = []
    for sheet in book.worksheets:
        place = f"{name}, sheet {sheet.title}"
        top = list(islice(rest := _rows(sheet, place), HEADER_WITHIN))
        cells = [row[1] for row in top if not isinstance(row, InputError)]
        has_column = rows.header_index(cells, reading.text_column) is not None
        sheets.append((has_column, place, sheet.sheet_state != "visible", top, rest))
    none_has = not any(has_column for has_column, *_ in sheets)
    for number, (has_column, place, hidden, top, rest) in enumerate(sheets):
        if not has_column and top and isinstance(top[-1], InputError):
            yield top[-1]
        elif has_column or (none_has and not number):
            if hidden:
                reading.skips.add("sheets are hidden, and are read all the same", place)
            yield from rows.documents(chain(top, rest), name, reading)
        else:
            reading.skips.add("sheets lack the text column", place)


def _survey(archive: zipfile.ZipFile, name: str, reading: ReadOptions) -> None:
    """The library builds a whole row in memory, and gives an unsaved formula as an empty cell."""
    tags = in_row = 0
    for part, block in xml_blocks(archive):
        tags += block.count(b"<")
        *ended, begun = _ROW_END.split(block)
        is_streamed = "worksheets/" in part or "sharedStrings" not in part
        in_row = (0 if ended else in_row) + len(re.findall(rb"<(?:\w+:)?c[ />]", begun))
        if tags > 5 * MAX_CELLS or (
            is_streamed and "calcChain" not in part and in_row > _MAX_COLUMNS
        ):
            raise _too_many_cells(name)
        for cell in _UNSAVED.findall(block) if b"<f" in block else ():
            cause = "formulas have no saved value and read as empty (save the file in Excel)"
            reading.skips.add(cause, f"{name}, cell {cell.decode()}")


def _rows(sheet: Any, place: str) -> Iterator[Row | InputError]:
    number = cells = 0
    try:
        sheet.reset_dimensions()  # Some programs write wrong ones, which would cut the sheet short.
        for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
            if (cells := cells + len(row)) > MAX_CELLS or number > _MAX_ROWS:
                yield _too_many_cells(f"{place}, from row {number}")
                return
            yield f"{place}, row {number}", list(map(_value, row))
    except MemoryError:
        raise
    except Exception as error:
        yield _damaged(f"{place}, from row {number + 1}", error)


def _value(cell: Any) -> Any:
    """Excel keeps a date as its midnight."""
    is_day = type(cell) is datetime.datetime and cell.time() == datetime.time()
    return cell.date() if is_day else cell


def _damaged(place: str, error: Exception) -> InputError:
    return InputError(f"{place}: not a whole Excel workbook ({error}). Save it again as .xlsx.")


def _too_many_cells(place: str) -> InputError:
    return InputError(
        f"{place}: over {MAX_CELLS:,} cells, or more rows or columns than Excel allows. Delete the "
        "empty ones, or save it as CSV."
    )
