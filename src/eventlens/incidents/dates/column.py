"""Each document's own date, from a field as people write it."""

import datetime
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal, get_args

from dateutil import parser

from eventlens.errors import InputError, unknown
from eventlens.io.records import no_column, same_name
from eventlens.records import Document
from eventlens.skips import SkipReport

DateOrder = Literal["day-first", "month-first"]
DEFAULT_COLUMN = "date"
MAX_WAITING = 20_000  # Documents that are held back until one shows the column's order.
_ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)
_TWO_NUMBERS_FIRST = re.compile(r"(?:[^\W\d]+\W+)?(\d\d?)[-/. ](\d\d?)[-/. ]\d{2,4}\b")
_EXCEL_EPOCH, _EXCEL_DAYS = datetime.date(1899, 12, 30), range(10_000, 80_000)
_MISSING = {"", "nan", "nat", "n/a", "na", "none", "null", "-", "<na>"}
_REMEDY = "Give --date-order day-first or month-first, or write dates as 2020-03-04."


class DateColumn:
    """03/04/2020 is read in the order that the column's other dates show, such as 25/04/2020."""

    def __init__(self, name: str | None, order: str | None, skips: SkipReport) -> None:
        if order is not None and order not in _ORDERS:
            raise unknown("date order", order, _ORDERS)
        self._named, self.name = name is not None, name or DEFAULT_COLUMN
        self._given, self._skips = order, skips
        self._shown: dict[DateOrder, str] = {}  # An example of each order that was seen.

    def settled(self, documents: Iterable[Document]) -> Iterator[Document]:
        """The documents, each once its date can be read, so that a doubt stops a run early."""
        waiting: list[Document] = []
        doubtful = first = None
        has_column = False
        for document in documents:
            first, value = first or document, self._value(document)
            has_column = has_column or value is not None
            possible = self._possible_orders(value)
            if len(possible) == 1:
                self._shown.setdefault(possible[0], self._example(document))
            elif possible and not self._given:
                doubtful = doubtful or document
                waiting.append(document)
            if doubtful and (len(self._shown) > 1 or len(waiting) > MAX_WAITING):
                raise self._ambiguous(doubtful)
            if len(possible) < 2 or self._given:
                yield document
            if self._shown:
                yield from waiting
                waiting.clear()
        if waiting:
            raise self._ambiguous(waiting[0])
        if self._named and first is not None and not has_column:
            remedy = "Name the one that holds the date with --date-column."
            raise no_column(first.origin or "the input", self.name, first.extra, remedy)

    def __call__(self, document: Document) -> datetime.date | None:
        value = self._value(document)
        if value is None or (text := str(value).strip()).lower() in _MISSING:
            return None
        order = self._given or next(iter(self._shown), None)
        if (day := parse_day(text, order == "day-first")) is None:
            cause = f"documents have no whole day in {self.name!r}, and are read as undated"
            self._skips.add(cause, self._example(document))
        return day

    def _value(self, document: Document) -> Any:
        if self.name in document.extra:
            return document.extra[self.name]
        return next((v for name, v in document.extra.items() if same_name(name, self.name)), None)

    def _example(self, document: Document) -> str:
        return (
            f"{str(self._value(document))[:40]!r} at {document.origin or document.id or 'a text'}"
        )

    def _ambiguous(self, document: Document) -> InputError:
        others = " and ".join(self._shown.values())
        cause = f"the column has both {others}" if others else "no other date shows which"
        return InputError(
            f"the date {self._example(document)} may have the day or the month first, and "
            f"{cause}. {_REMEDY}"
        )

    @staticmethod
    def _possible_orders(value: Any) -> list[DateOrder]:
        """None, if the order makes no difference."""
        if not isinstance(value, str) or not (match := _TWO_NUMBERS_FIRST.match(value.strip())):
            return []
        first, second = int(match[1]), int(match[2])
        months = dict(zip(_ORDERS, (second, first), strict=True))
        return [order for order in _ORDERS if 0 < months[order] <= 12 and first != second]


@lru_cache(10_000)
def parse_day(text: str, day_first: bool = False) -> datetime.date | None:
    """The day as it is written, in its own time zone. A month or a year alone is none."""
    with suppress(ValueError, OverflowError, OSError):
        if re.fullmatch(r"\d{5}(?:\.\d+)?", text) and int(float(text)) in _EXCEL_DAYS:
            return _EXCEL_EPOCH + datetime.timedelta(int(float(text)))
        if re.fullmatch(r"\d{9,10}(?:\.\d+)?|1\d{12}", text):  # Unix time, or its milliseconds.
            seconds = float(text) / (1000 if float(text) > 1e11 else 1)
            return datetime.datetime.fromtimestamp(seconds, datetime.UTC).date()
        day_first = day_first and bool(_TWO_NUMBERS_FIRST.match(text))
        # A part that the text lacks is taken from the default, so two defaults show it.
        days: set[datetime.date] = {
            parser.parse(text[:100], default=default, dayfirst=day_first, ignoretz=True).date()
            for default in (datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 2))
        }
        if len(days) == 1:
            # "89" is 1989, and so is "70" 1970: a document is not from the future.
            [day] = days
            is_short = day > datetime.date.today() and str(day.year) not in text
            return day.replace(year=day.year - 100) if is_short else day
    return None
