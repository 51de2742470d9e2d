"""What a person can do to rows. Each function gives new rows, and changes nothing."""

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

from msgspec.structs import replace

from eventlens.errors import UsageError
from eventlens.incidents.article import Article, Stretch
from eventlens.incidents.counts import KINDS
from eventlens.incidents.dates.expressions import Dates
from eventlens.incidents.numbers import NUMBER, value_of
from eventlens.incidents.places.choosing import choose_places
from eventlens.incidents.places.finding import toponym_at
from eventlens.incidents.places.gazetteer import look_up
from eventlens.incidents.records import Evidence, Incident, Place
from eventlens.incidents.reports.reading import located
from eventlens.project.storage.library import Stored

Cell = Literal["date", "place", "actor", "target", "counts", "happened"]
TYPED, CHOSEN = "entered by a person", "chosen by a person"


def with_cell(
    row: Incident, cell: Cell, text: str, source: Stored | None = None, span: Stretch | None = None
) -> Incident:
    """From typed `text`, or else from a `span` of a `source`. Empty text clears the cell."""
    first = row.mentions[0]
    where: dict[str, Any] = {
        "document": first.document,
        "start": 0,
        "end": 0,
        "text": "",
        "sentence": "",
        "within": (0, 0),
    }
    if source and span:
        article = Article(source.document.text)
        where = located(article, source.document.id, Stretch(*article.clean.to_clean(*span)))
        text = where["sentence"][slice(*where["within"])]
    text, evidence = " ".join(text.split()), dict(row.evidence)

    def shown(value: Any) -> Evidence:
        return Evidence(**where, rule=CHOSEN if span else TYPED, value=value, mention=0)

    def kept(name: str, values: Sequence[Any]) -> None:
        """A value that stays keeps its evidence."""
        earlier = evidence.pop(name, ())
        items = [
            item for v in values for item in [e for e in earlier if e.value == v] or [shown(v)]
        ]
        evidence.update({name: tuple(items)} if items else {})

    changes: dict[str, Any] = {}
    if cell == "happened":
        changes["happened"] = float(text.lower() in ("yes", "true", "1"))
    elif cell == "counts":
        changes = {"counts": _counts(text), "disputed": {}}
        for kind in KINDS:
            kept(kind, [number for own, number in changes["counts"].items() if own == kind])
    elif cell in ("actor", "target"):
        names = [*getattr(row, cell), text] if span else text.split(";")
        changes[cell] = tuple(dict.fromkeys(filter(None, map(str.strip, names))))
        kept(cell, changes[cell])
    else:
        day = source.day if source else row.reported and datetime.date.fromisoformat(row.reported)
        value = None if not text else _place(text) if cell == "place" else _date(text, day or None)
        changes[cell] = value
        evidence.pop(cell, None)
        kept(cell, [value.name if isinstance(value, Place) else value] * bool(value))
    return replace(row, **changes, evidence=evidence)


def merged(rows: Sequence[Incident]) -> Incident:
    """The first row's type. Its date, place and counts too, where it has them."""
    first, evidence, shift = rows[0], dict[str, tuple[Evidence, ...]](), 0
    date = max((row.date for row in rows if row.date), key=len, default=None)
    place = next((row.place for row in rows if row.place), None)
    for row in rows:
        for cell, items in row.evidence.items():
            if (cell != "date" or row.date == date) and (cell != "place" or row.place == place):
                moved = (replace(item, mention=item.mention + shift) for item in items)
                evidence[cell] = (*evidence.get(cell, ()), *moved)
        shift += len(row.mentions)
    counts = {kind: number for row in reversed(rows) for kind, number in row.counts.items()}
    tolls = {kind: tuple(sorted({item.value for item in evidence[kind]})) for kind in counts}
    return replace(
        first,
        date=date,
        place=place,
        actor=tuple(dict.fromkeys(name for row in rows for name in row.actor)),
        target=tuple(dict.fromkeys(name for row in rows for name in row.target)),
        counts=counts,
        disputed={kind: numbers for kind, numbers in tolls.items() if len(numbers) > 1},
        score=max((row.score for row in rows if row.score is not None), default=None),
        reported=min((row.reported for row in rows if row.reported), default=None),
        sources=tuple({s.document: s for row in rows for s in row.sources}.values()),
        mentions=tuple(mention for row in rows for mention in row.mentions),
        evidence=evidence,
    )


def part_of(row: Incident, numbers: Sequence[int]) -> Incident:
    """The row as those of its mentions tell it. A cell goes with its evidence."""
    mentions = tuple(row.mentions[number] for number in numbers)
    evidence = {
        cell: own
        for cell, items in row.evidence.items()
        if (
            own := tuple(
                replace(i, mention=numbers.index(i.mention)) for i in items if i.mention in numbers
            )
        )
    }
    values = {
        cell: tuple(dict.fromkeys(item.value for item in items)) for cell, items in evidence.items()
    }
    tolls = {kind: values[kind] for kind in row.counts if kind in values}
    sources = tuple(s for s in row.sources if any(m.document == s.document for m in mentions))
    return replace(
        row,
        type=row.type if any(m.type == row.type for m in mentions) else mentions[0].type,
        date=row.date if "date" in values else None,
        place=row.place if "place" in values else None,
        actor=values.get("actor", ()),
        target=values.get("target", ()),
        counts={k: row.counts[k] if row.counts[k] in own else max(own) for k, own in tolls.items()},
        disputed={kind: tuple(sorted(own)) for kind, own in tolls.items() if len(own) > 1},
        score=max((m.score for m in mentions if m.score is not None), default=None),
        reported=min((source.date for source in sources if source.date), default=None),
        sources=sources,
        mentions=mentions,
        evidence=evidence,
    )


def _date(text: str, today: datetime.date | None) -> str:
    with suppress(ValueError):
        if re.fullmatch(r"\d{4}(?:-\d\d){0,2}", text, re.ASCII):
            datetime.date.fromisoformat(f"{text}-01-01"[:10])
            return text
    is_unclear = re.search(r"\b(0?\d|1[0-2])[/.](?!\1[/.])(0?\d|1[0-2])[/.]", text)
    found = [] if is_unclear else Dates(Article(f"It was on {text}"), today).in_sentence(0)
    if found and (iso := found[0].period.iso):
        return iso
    raise UsageError(f"{text[:40]!r} is no clear date. Write it as 1989-05-04, 1989-05 or 1989.")


def _place(text: str) -> Place:
    """ "Paris", "Paris, Texas" or "Paris, US". One that the gazetteer lacks keeps its name."""
    name, _, code = text.rpartition(", ")
    if own := [entry for entry, _ in look_up(name) if entry.country == code]:
        return own[0].place
    article = Article(text)
    parts = (part.span() for part in re.finditer(r"[^, ][^,]*", article.text))
    found = choose_places(article, [toponym_at(article, *span) for span in parts][:3], must=True)
    return found[0].entry.place if found and found[0].entry.country else Place(name=text)


def _counts(text: str) -> dict[str, int]:
    counts = {}
    for part in filter(None, map(str.strip, text.lower().split(";"))):
        match = re.fullmatch(rf"({NUMBER}) ({'|'.join(KINDS)})", part)
        if not match or (number := value_of(match[1])) is None or number >= 2**53:
            raise UsageError(
                f"{part[:40]!r} is no count. Write one number for each, as in "
                f'"3 killed; 5 injured", with: {", ".join(KINDS)}.'
            )
        counts[match[2]] = number
    return counts
