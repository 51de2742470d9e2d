"""Finds the dates in running text, and resolves them against the document's date."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from eventlens.incidents.article import Article, Stretch
from eventlens.incidents.dates.periods import Period
from eventlens.incidents.numbers import NUMBER, value_of

WRITTEN, DOCUMENT_DATE, EARLIER_DATE = (
    "written in full",
    "document date",
    "earlier date in the text",
)
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_SHORT_MONTHS = [name[:3] for name in _MONTHS.split()]
_STEPS = {"last": -1, "past": -1, "previous": -1, "this": 0, "next": 1, "coming": 1, "following": 1}
_PARTS = {
    "MONTH": rf"(?P<month>{_MONTHS.replace(' ', '|')}|(?:{'|'.join(_SHORT_MONTHS)}|sept)\b\.?)",
    "DAY": r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b",
    "YEAR": r"(?P<year>1\d\d\d|20\d\d)\b",
    "WEEKDAY": f"(?P<weekday>{'|'.join(_WEEKDAYS)})",
    "STEP": r"(?:this )?(?P<step>last|past|this|next|coming)",
    "OF_ITS_YEAR": r"(?:,? (?:of )?(?:YEAR|(?P<years>last|this|next) year))",
    "UNIT": r"(?P<unit>hour|day|week|month|year)",
    "HOURS": r"(?:morning|afternoon|evening|night)",
}
# Every expression has one of these, and few other words do, so most sentences need no more search.
_CUE = re.compile(
    rf"\d\d|day\b|night|morning|noon\b|evening|tomorrow|week|month|year|ago\b|later\b|earlier"
    rf"|{'|'.join(_SEASONS)}|{_MONTHS.replace(' ', '|')}|\b(?:{'|'.join(_SHORT_MONTHS)}|sept)\b"
)
_FUTURE = re.compile(
    r"\b(?:will|shall|(?:is|are|due|set|expected|plans?|going) to|scheduled|planned for|upcoming)\b"
    r"(?:(?!\b(?:said|says|was|were|had|after|since)\b).)*$"
)
_PAST = re.compile(r"\b(?:was|were|had|since|said|took|began|(?<!is )(?<!are )(?<!be )\w{2,}ed)\b")
_SOON = 100  # Days within which a date in the present tense is the coming one, and not last year's.
_BEFORE_A_DATE = re.compile(
    r"(?:\b(?:in|on|since|until|till|by|of|from|to|during|through|before|after|early|late|mid|for|"
    r"and|between|around|year|the|circa|as)[ -]|\(|[–-] ?|, |c\. )$"
)
_AFTER_A_NUMBER = re.compile(
    r"[,.:]\d|%| ?(?:gmt|utc|\w{3,6}day|hours|hrs|local|[ap]\.?m\b|km|kg|feet|people|men\b|troops|"
    r"police|staff"
    r"|year|\w*children|women|\+)"
)
_BORN = "born ", "born on ", "born in "
_NOWADAYS = re.compile(r"\b(?:still|known|is|are|usa)\b(?: \w+){0,3} $")
_FOLLOWING_WORD = re.compile(r" ([a-z]+)")
_CLOCK = re.compile(
    r"\b(?:at|around|about|approximately|some|than|least|nearly|over) $|(?:[$£€#]|[a-z]-)$"
)
_RECENT = (
    2  # Days after a document's date that a day without a year may still be, as time zones differ.
)


class DateMention(NamedTuple):
    """It `is_inferred` for an event of which it is no argument."""

    start: int
    end: int
    period: Period
    rule: str
    is_inferred: bool = False

    def inferred(self, why: str) -> DateMention:
        return self._replace(rule=f"{self.rule}, {why}", is_inferred=True)


class _Context(NamedTuple):
    """`today` is the document's date, and `earlier` the last date of the passage."""

    article: Article
    today: date | None
    earlier: DateMention | None

    def is_future(self, match: re.Match[str]) -> bool:
        return bool(_FUTURE.search(self.article.before(match.start(), 120)))

    def is_present(self, match: re.Match[str]) -> bool:
        return not _PAST.search(self.article.lower, *self.article.around(*match.span()))

    def year_from(self, match: re.Match[str]) -> tuple[int, str] | None:
        """The year that the text gives for a month, there or in an earlier date of a history."""
        parts = match.groupdict()
        if parts.get("year"):
            return int(parts["year"]), WRITTEN
        if self.today and parts.get("years"):
            return self.today.year + _STEPS[parts["years"]], DOCUMENT_DATE
        earlier, article = self.earlier, self.article
        if earlier is None or earlier.rule == DOCUMENT_DATE or parts.get("step"):
            return None
        if earlier.period.days > 366 or article.before(earlier.start).endswith(_BORN):
            return None  # Neither a decade nor a birth sets the year of what follows.
        apart = article.number_at(match.start()) - article.number_at(earlier.start)
        is_history = self.today is None or (
            self.today.year - earlier.period.first.year > 1 and apart <= (earlier.period.days < 40)
        )
        return (earlier.period.first.year, EARLIER_DATE) if is_history else None


_Resolved = tuple[Period, str] | None


def _in_calendar(match: re.Match[str], context: _Context) -> _Resolved:
    """A day or a month. Without a year it is the latest such, unless the tense is future."""
    parts, today = match.groupdict(), context.today
    month = _SHORT_MONTHS.index(match["month"][:3]) + 1
    day = int(parts["day"]) if parts.get("day") else None
    if not _is_month(match, context.article):
        return None
    if given := context.year_from(match):
        return Period.of(given[0], month, day), given[1]
    if today is None:
        return None
    days_ahead = 31 * (month - today.month) + (day - today.day if day else 0)
    if (step := _STEPS.get(parts.get("step") or "")) is not None:
        shift = step if step * days_ahead <= 0 else 0
    elif context.is_future(match) or (0 < days_ahead < _SOON and context.is_present(match)):
        shift = days_ahead < -45
    else:
        shift = -(days_ahead > (20 if day else _RECENT))
    return Period.of(today.year + shift, month, day), DOCUMENT_DATE


def _is_month(match: re.Match[str], article: Article) -> bool:
    """ "May" and "march" are verbs too, and "April" and "Jan" are names."""
    start, end = match.span("month")
    written, is_alone = article.written[start:end], match.span() == (start, end)
    if (
        written.islower()
        and written[:3] in ("may", "mar", "dec", "jan")
        and not article.text.islower()
    ):
        return False
    if not is_alone:
        return (
            written.lower() not in ("may", "march") or written.istitle() or match[0][:4] != "this"
        )
    before = article.before(start)
    if len(written.rstrip(".")) <= 4 and written[:3].lower() not in ("may", "jun", "jul"):
        return False
    is_noun = written.lower() == "march" and before.endswith(("the ", "to ", "and ", ", "))
    is_verb = written == "MAY" and before.endswith(("and ", ", "))
    return bool(_BEFORE_A_DATE.search(before)) and not is_noun and not is_verb


def _in_digits(match: re.Match[str], _: _Context) -> _Resolved:
    first, second, third = map(int, re.split(r"\D", match[0]))
    if first > 31:
        return Period.of(first, second, third), WRITTEN
    if first != second and max(first, second) <= 12:
        return Period.of(third), WRITTEN  # Nothing says which is the day.
    return Period.of(third, min(first, second), max(first, second)), WRITTEN


def _weekday(match: re.Match[str], context: _Context) -> _Resolved:
    if (today := context.today) is None:
        return None
    if context.article.before(match.start()).endswith(
        ("every ", " a ", "each ", "good ", "black ")
    ):
        return None
    ahead = (_WEEKDAYS.index(match["weekday"]) - today.weekday()) % 7
    step = _STEPS.get(match["step"] or "", 0)
    if step > 0 or (not step and context.is_future(match)):
        days = ahead or 7 * step
    else:
        days = ahead - 7 if ahead or step else 0
    return Period.day(today + timedelta(days)), DOCUMENT_DATE


def _near_day(match: re.Match[str], context: _Context) -> _Resolved:
    is_general = match[0] == "today" and _NOWADAYS.search(context.article.before(match.start()))
    if context.today is None or is_general:
        return None
    offsets = {"the day before": -2, "yesterday": -1, "last night": -1, "tomorrow": 1}
    days = next((days for words, days in offsets.items() if match[0].startswith(words)), 0)
    return Period.day(context.today + timedelta(days)), DOCUMENT_DATE


def _moved(day: date, unit: str, count: int) -> Period:
    match unit:
        case "year":
            return Period.of(day.year + count)
        case "month":
            return Period.months(day.year, day.month + count, 1)
        case "week":
            return Period.week(day + timedelta(weeks=count))
        case "weekend":
            sunday = day + timedelta(6 - day.weekday(), weeks=count)
            return Period(sunday - timedelta(1), sunday)
    return Period.day(day + timedelta(count if unit == "day" else round(count / 24)))


def _near_period(match: re.Match[str], context: _Context) -> _Resolved:
    if (today := context.today) is None or context.article.before(match.start()).endswith("the "):
        return None  # "In the last year" is a stretch of time up to now.
    step = _STEPS[match["step"]]
    if match["unit"] in _SEASONS:
        start = _SEASONS[match["unit"]]
        latest = today.year - (start > today.month)
        is_over = Period.months(latest, start, 3).last < today
        years = {-1: latest - (not is_over), 0: today.year if is_over else latest, 1: latest + 1}
        return Period.months(years[step], start, 3), DOCUMENT_DATE
    return _moved(today, match["unit"], step), DOCUMENT_DATE


def _weekend(match: re.Match[str], context: _Context) -> _Resolved:
    if (today := context.today) is None:
        return None
    is_past = today.weekday() < 5 and not context.is_future(match)
    return _moved(today, "weekend", -is_past), DOCUMENT_DATE


def _counted(match: re.Match[str], context: _Context) -> _Resolved:
    """ "Two days ago" counts from the document's date, "two days later" from an earlier one."""
    count = 1 if match["count"] in ("a", "an") else value_of(match["count"])
    if count is None:
        return None
    if match["way"] != "ago":
        return _from_earlier(context, match["unit"], count if match["way"] == "later" else -count)
    return (_moved(context.today, match["unit"], -count), DOCUMENT_DATE) if context.today else None


def _referring(match: re.Match[str], context: _Context) -> _Resolved:
    return _from_earlier(context, match["unit"] or "day", _STEPS.get(match["step"], 0))


def _from_earlier(context: _Context, unit: str, count: int) -> _Resolved:
    earlier = context.earlier
    if earlier is None or earlier.period.days > {"year": 366, "month": 31}.get(unit, 1):
        return None
    return _moved(earlier.period.first, unit, count), EARLIER_DATE


def _season(match: re.Match[str], _: _Context) -> _Resolved:
    return Period.months(int(match["year"]), _SEASONS[match["unit"]], 3), WRITTEN


def _decade(match: re.Match[str], _: _Context) -> _Resolved:
    return Period.months(int(match[0][:4]), 1, 120), WRITTEN


def _year(match: re.Match[str], context: _Context) -> _Resolved:
    """Four digits may as well be a count, a sum or a time of day."""
    article, year = context.article, int(match["year"])
    before = article.before(match.start())
    if _AFTER_A_NUMBER.match(article.lower, match.end()) or _CLOCK.search(before):
        return None
    following = _FOLLOWING_WORD.match(article.lower, match.end())
    is_count = following and re.fullmatch(r".{3,}[^sui]s", following[1]) and before[-4:] != "the "
    if year > (context.today or date.max).year + 40 or (is_count and before[-3:] != "in "):
        return None
    is_likely = year >= 1900 or (_BEFORE_A_DATE.search(before) and "time (" not in before)
    return (Period.of(year), WRITTEN) if is_likely else None


def _pattern(form: str) -> re.Pattern[str]:
    for _ in range(2):
        form = re.sub(r"\b[A-Z_]{3,}\b", lambda name: _PARTS[name[0]], form)
    return re.compile(rf"\b{form}(?!\w)")


_SEASON = "|".join(_SEASONS)
_FORMS: list[tuple[str, Callable[[re.Match[str], _Context], _Resolved]]] = [
    (r"(?:\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4})", _in_digits),
    (
        r"(?:WEEKDAY(?: HOURS)?,? )?(?:STEP )?(?:the )?DAY (?:of )?MONTH(?:OF_ITS_YEAR)?",
        _in_calendar,
    ),
    (
        r"(?:WEEKDAY(?: HOURS)?,? )?(?:STEP )?MONTH (?:the )?DAY(?![:,.]\d)(?:OF_ITS_YEAR)?",
        _in_calendar,
    ),
    (r"(?:STEP )?MONTH(?:OF_ITS_YEAR)?", _in_calendar),
    (r"(?:STEP )?WEEKDAY(?: HOURS)?", _weekday),
    (r"(?:(?:the day before )?yesterday|today|tonight|tomorrow|last night|this HOURS)", _near_day),
    (rf"(?:(?:a few|some|several|{NUMBER}) minutes|a few hours|moments) ago", _near_day),
    (r"the (?:past|last) few hours", _near_day),
    (rf"(?P<count>{NUMBER}|an?) UNIT(?:s)? (?P<way>ago|later|earlier)", _counted),
    (
        r"(?:(?:the|that) (?P<step>next|following|previous|same)|that) (?:UNIT|HOURS)",
        _referring,
    ),
    (rf"(?P<unit>{_SEASON}) (?:of )?YEAR", _season),
    (r"(?:the|this) weekend", _weekend),
    (rf"STEP (?P<unit>weekend|week|month|year|{_SEASON})", _near_period),
    (r"(?:1\d|20)\d0'?s", _decade),
    (r"YEAR", _year),
]
_COMPILED = [(_pattern(form), resolve) for form, resolve in _FORMS]
_LEAD = 32  # Characters by which an expression may begin before its cue.


class Dates:
    """An article's dates. A sentence is searched when it is first asked for."""

    def __init__(self, article: Article, today: date | None) -> None:
        self._article, self._today = article, today
        self._found: dict[int, list[DateMention]] = {}

    def in_sentence(self, number: int, back: int = 3) -> list[DateMention]:
        """A date may count from one in the `back` sentences before."""
        if number in self._found:
            return self._found[number]
        matches = self._matches(self._article.sentences[number])
        before = range(number - 1, max(0, number - back) - 1, -1) if matches else ()
        earlier = (d for n in before for d in reversed(self._unlinked(n)))
        self._found[number] = found = list(self._resolved(matches, next(earlier, None)))
        return found

    def _unlinked(self, number: int) -> list[DateMention]:
        """Without those that count from another sentence's, so that no result depends on order."""
        if ~number not in self._found:
            matches = self._matches(self._article.sentences[number])
            self._found[~number] = list(self._resolved(matches, None))
        return self._found[~number]

    def _matches(self, sentence: Stretch) -> list[tuple[re.Match[str], int]]:
        """Each with the number of its form: by their start, and then the longest first."""
        text, matches, done = self._article.lower, [], sentence.start
        for cue in _CUE.finditer(text, *sentence):
            while cue.end() > done and (found := _first(text, done, cue, sentence.end)):
                matches.append(found)
                done = found[0].end()
        return matches

    def _resolved(
        self, matches: list[tuple[re.Match[str], int]], earlier: DateMention | None
    ) -> Iterator[DateMention]:
        for match, form in matches:
            with suppress(ValueError, OverflowError):  # The calendar has no such day.
                if found := _COMPILED[form][1](
                    match, _Context(self._article, self._today, earlier)
                ):
                    yield (earlier := DateMention(*match.span(), *found))


def _first(text: str, done: int, cue: re.Match[str], end: int) -> tuple[re.Match[str], int] | None:
    """The first and longest expression that begins before the end of a cue."""
    start, stop = max(done, cue.start() - _LEAD), min(end, cue.end() + _LEAD)
    found = [
        (match, form)
        for form, (pattern, _) in enumerate(_COMPILED)
        if (match := pattern.search(text, start, stop)) and match.start() < cue.end()
    ]
    return min(found, key=lambda pair: (pair[0].start(), -pair[0].end()), default=None)
