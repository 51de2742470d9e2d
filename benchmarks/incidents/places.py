"""Place names in LGL's local news, halved by newspaper."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.common import print_table, share
from benchmarks.news import in_split
from eventlens import Document
from eventlens.incidents.article import Article
from eventlens.incidents.dateline import read_dateline
from eventlens.incidents.places.choosing import choose_places
from eventlens.incidents.places.entries import Entry, Kind
from eventlens.incidents.places.finding import find_toponyms, toponym_at
from eventlens.incidents.places.gazetteer import look_up
from recipes.inventory import records

NEAR = 161  # Kilometres: a hundred miles.
METHODS = "Given the names", "The largest namesake, given the names", "From raw text"


def answers(record: dict[str, Any]) -> Iterator[tuple[dict[str, Any], list[Entry | None]]]:
    """Each name that LGL has coordinates for, with each method's place for it."""
    article = Article(record["text"])
    dateline = read_dateline(Document(record["text"]), article).place
    gold = {
        article.clean.to_clean(place["start"], place["end"]): place
        for place in record["places"]
        if "lat" in place
    }
    given = [toponym_at(article, *span) for span in sorted(gold)]
    ours, raw = (
        choose_places(article, names, dateline) for names in (given, find_toponyms(article))
    )
    for mention in ours:
        namesakes = look_up(article.text[mention.start : mention.end])
        found = (m.entry for m in raw if m.start < mention.end and mention.start < m.end)
        largest = namesakes[0][0] if namesakes else None
        yield gold[mention.start, mention.end], [mention.entry, largest, next(found, None)]


def kilometres(entry: Entry, place: dict[str, Any]) -> float:
    return entry.kilometres(Entry("", Kind.TOWN, "", "", place["lat"], place["lon"], 0))


def report(data: Path, split: str) -> None:
    articles = [r for r in records(data / "lgl/test.jsonl.gz") if in_split(r["group"], split)]
    results = [answer for record in articles for answer in answers(record)]
    rows = []
    for number, method in enumerate(METHODS):
        errors = [
            kilometres(entry, place)
            for place, entries in results
            if (entry := entries[number]) and entry.latitude is not None
        ]
        near = sum(error <= NEAR for error in errors)
        rows.append([method, share(len(errors), len(results)), share(near, len(errors))])
    print_table([f"LGL, {len(results):,} names", "Resolved", f"Of those, within {NEAR} km"], rows)
