"""A date, as the days that it may stand for."""

import calendar
from datetime import date, timedelta
from typing import NamedTuple, Self


class Period(NamedTuple):
    """From one day to another, both included."""

    first: date
    last: date

    @classmethod
    def of(cls, year: int, month: int | None = None, day: int | None = None) -> Self:
        """Raises `ValueError` if the calendar has no such day."""
        if month is None:
            return cls.months(year, 1, 12)
        return cls.months(year, month, 1) if day is None else cls.day(date(year, month, day))

    @classmethod
    def day(cls, day: date) -> Self:
        return cls(day, day)

    @classmethod
    def week(cls, day: date) -> Self:
        monday = day - timedelta(day.weekday())
        return cls(monday, monday + timedelta(6))

    @classmethod
    def months(cls, year: int, month: int, count: int) -> Self:
        """`month` may be under 1 or over 12."""
        first, last = (divmod(12 * year + month - 1 + more, 12) for more in (0, count - 1))
        days = calendar.monthrange(last[0], last[1] + 1)[1]
        return cls(date(first[0], first[1] + 1, 1), date(last[0], last[1] + 1, days))

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def iso(self) -> str | None:
        """ISO 8601, cut to what all of its days share."""
        first, last = self.first.isoformat(), self.last.isoformat()
        return next((first[:size] for size in (10, 7, 4) if first[:size] == last[:size]), None)

    def gap(self, other: Period) -> int:
        """In days; 0 if they overlap."""
        return max(0, (self.first - other.last).days, (other.first - self.last).days)
