"""The line that says where and when a report was filed: "LIMA, 4 May 1989 (EFE) --"."""

import datetime
import re
from typing import NamedTuple

from eventlens.incidents.article import Article
from eventlens.incidents.dates.column import parse_day
from eventlens.incidents.places.choosing import choose_places
from eventlens.incidents.places.entries import Entry
from eventlens.incidents.places.finding import toponym_at
from eventlens.io.records import same_name
from eventlens.records import Document

FIELD = "dateline"
_LINE = re.compile(
    r"^(?P<place>[A-ZÀ-Þ][A-ZÀ-Þ.' -]{2,30}?)(?:(?:, | \()(?P<region>[A-Z][A-Za-z. ]{1,25}?)\)?)?"
    r"(?:, (?P<date>(?:\d\d? \w{3,9}|\w{3,9}\.? \d\d?)(?:,? \d{2,4})?))?"
    r"(?: ?[(\[][^\n)\]]{1,50}[)\]])? ?(?:--|[—–:]|- )",
    re.MULTILINE,
)
_WITHIN = 400  # Characters, since a headline and a byline may come first.


class Dateline(NamedTuple):
    """`start` and `end` are those of its place, if the line is in the text."""

    place: Entry | None = None
    day: datetime.date | None = None
    start: int = 0
    end: int = 0


def read_dateline(document: Document, article: Article) -> Dateline:
    """From the field `dateline`, or else from the top of the text."""
    field = next((value for name, value in document.extra.items() if same_name(name, FIELD)), None)
    if is_field := isinstance(field, str):
        article = Article(f"{field[:_WITHIN].upper()} --")
    if not (line := _LINE.search(article.written, 0, _WITHIN)):
        return Dateline()
    spans = [line.span(part) for part in ("place", "region") if line[part]]
    toponyms = [toponym_at(article, *span)._replace(is_region=None) for span in spans]
    found = [m for m in choose_places(article, toponyms, must=True) if m.entry.country]
    day = parse_day(line["date"]) if line["date"] else None
    if not found:
        return Dateline(day=day)
    return Dateline(found[0].entry, day, *(() if is_field else found[0][:2]))
