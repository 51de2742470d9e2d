"""Dates in TempEval-3's news, beside dateparser. GUM's news and biographies serve as dev."""

import datetime
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from dateparser.search import search_dates

from benchmarks.common import print_table
from eventlens.incidents.article import Article
from eventlens.incidents.dates.expressions import Dates
from eventlens.incidents.dates.periods import Period
from recipes.inventory import records

Found = list[tuple[int, int, Period]]
_THIRDS = {"SP": 3, "SU": 6, "FA": 9, "WI": 12, "Q1": 1, "Q2": 4, "Q3": 7, "Q4": 10}


def period_of(value: str) -> Period | None:
    """Of a TIMEX value, with a time cut to its day. PRESENT_REF and 2012-XX name no period."""
    if match := re.fullmatch(r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?:T.*)?)?)?", value):
        return Period.of(*(int(part) for part in match.groups() if part)) if int(match[1]) else None
    if match := re.fullmatch(r"(\d{4})-W(\d\d?)(-WE)?", value):
        week = Period.week(datetime.date.fromisocalendar(int(match[1]), int(match[2]), 1))
        return week._replace(first=week.last - datetime.timedelta(1)) if match[3] else week
    if (match := re.fullmatch(r"(\d{4})-(\w\w)", value)) and match[2] in _THIRDS:
        return Period.months(int(match[1]), _THIRDS[match[2]], 3)
    return (
        Period.months(int(value[:3]) * 10, 1, 120) if re.fullmatch(r"[12]\d\dX?", value) else None
    )


def ours(record: dict[str, Any], today: datetime.date) -> Found:
    article = Article(record["text"])
    dates = Dates(article, today)
    found = (date for n in range(len(article.sentences)) for date in dates.in_sentence(n))
    return [(*article.clean.to_given(date.start, date.end), date.period) for date in found]


def document_date(record: dict[str, Any], today: datetime.date) -> Found:
    return [(start, end, Period.day(today)) for start, end, _ in ours(record, today)]


def by_dateparser(record: dict[str, Any], today: datetime.date) -> Found:
    """It gives a day, so it gets the gold value's unit wherever its day lies in that."""
    base = datetime.datetime.combine(today, datetime.time(23))
    settings = {"RELATIVE_BASE": base, "PREFER_DATES_FROM": "past"}
    found, at = [], 0
    for text, moment in search_dates(record["text"], ["en"], settings) or ():
        if (start := record["text"].find(text, at)) >= 0:
            at, day = start + len(text), Period.day(moment.date())
            fitting = (
                p for s, e, p in _gold(record) if p and s < at and start < e and not p.gap(day)
            )
            found.append((start, at, next(fitting, day)))
    return found


def _gold(record: dict[str, Any]) -> Iterator[tuple[int, int, Period | None]]:
    for time_ in (t for t in record["times"] if t["type"] in ("DATE", "TIME") and "value" in t):
        yield time_["start"], time_["end"], period_of(time_["value"])


def report(data: Path, split: str) -> None:
    name = "tempeval3/test" if split == "test" else "gum/train"
    articles = [r for r in records(data / f"{name}.jsonl.gz") if r["group"] in ("platinum", "news")]
    methods: dict[str, Callable[[dict[str, Any], datetime.date], Found]] = {
        "eventlens": ours,
        "The document's date, for the same spans": document_date,
        "dateparser": by_dateparser,
    }
    gold = [list(_gold(record)) for record in articles]
    named, every = (sum(all_ or bool(p) for own in gold for *_, p in own) for all_ in (False, True))
    rows = []
    for method, find in methods.items():
        started = time.perf_counter()
        found = [find(record, datetime.date.fromisoformat(record["date"])) for record in articles]
        seconds = time.perf_counter() - started
        right = sum(
            any(start < e and s < end and p == period for s, e, p in answers)
            for own, answers in zip(gold, found, strict=True)
            for start, end, period in own
        )
        given = sum(map(len, found))
        figures = (
            right / given,
            right / named,
            2 * right / (given + named),
            2 * right / (given + every),
        )
        rows.append([method, *(f"{100 * figure:.1f}" for figure in figures), f"{seconds:.2f}"])
    header = [
        f"{name}, {named} dates",
        "Precision",
        "Recall",
        "F1",
        f"F1 on all {every}",
        "Seconds",
    ]
    print_table(header, rows)
