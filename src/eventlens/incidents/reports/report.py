"""One document's account of one incident, complete enough to be kept without the document."""

import datetime
from typing import Any

import msgspec

from eventlens.incidents.dates.periods import Period
from eventlens.incidents.places.entries import Entry
from eventlens.incidents.records import Evidence, Mention, SourceDocument


class Named(msgspec.Struct, array_like=True, gc=False):
    """A participant. The name is its evidence's `value`."""

    evidence: Evidence
    is_name: bool
    is_person: bool
    terms: frozenset[str]


class Counted(msgspec.Struct, array_like=True, gc=False):
    """A toll. The number is its evidence's `value`."""

    kind: str
    evidence: Evidence
    is_part: bool


class Profile(msgspec.Struct, array_like=True, gc=False):
    """What two reports are compared by. Word weights have the length 1."""

    document: str  # A digest of its text and date.
    day: datetime.date | None
    is_fact: bool
    types: frozenset[str]
    triggers: tuple[str, ...]  # The commonest few.
    stems: frozenset[str]
    period: Period | None
    is_date_sure: bool  # The date is an argument of its event, and not just near it.
    place: Entry | None
    is_place_sure: bool
    actors: frozenset[str]
    targets: frozenset[str]
    people: frozenset[str]  # The terms of those of its targets that are named.
    tolls: dict[str, int]
    is_lead: bool
    looks_back: bool  # It speaks of a known event, as in "Monday's attack".
    words: dict[str, float]  # Of its sentences.
    near: dict[str, float]  # Of the words next to its triggers.
    topic: dict[str, float]  # Of its document.


class Report(msgspec.Struct, array_like=True, gc=False):
    """`key` orders reports, whatever the order of the input."""

    key: str
    source: SourceDocument
    mentions: list[Mention]
    date: Evidence | None
    place: Evidence | None
    actors: list[Named]
    targets: list[Named]
    tolls: list[Counted]
    profile: Profile


class Reports(msgspec.Struct, array_like=True, gc=False):
    """All that one document gives. `acronyms` are those that it defines, by `name_key`."""

    reports: list[Report]
    acronyms: dict[str, str]


def short_fields(fields: Any) -> dict[str, Any]:
    """Those of a document's own fields that fit a table's cell, as JSON data."""
    plain = (str, int, float, datetime.date)
    kept = {str(name): value for name, value in fields.items() if isinstance(value, plain)}
    return {
        name: value.isoformat() if isinstance(value, datetime.date) else value
        for name, value in kept.items()
        if len(str(value)) <= 2000 and value == value
    }
