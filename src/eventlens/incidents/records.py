"""An incident, and the evidence for each of its cells. Offsets are into the text as given."""

from collections.abc import Sequence
from typing import Any

import msgspec

from eventlens.records import Explanation


class _Record(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    pass


class Place(_Record, frozen=True, kw_only=True):
    """`country` is an ISO code. A place that the gazetteer lacks has no coordinates.

    `kind` is town, county, region or country; the coordinates of the last two are near the middle.
    """

    name: str
    country: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    kind: str | None = None


class Evidence(_Record, frozen=True, kw_only=True):
    """The span that gave a cell its `value`, by `rule`.

    `within` has its offsets in `sentence`, which is cleaned of markup and line breaks.
    `mention` is the position, among the incident's, of the event that the span is about.
    """

    document: Any
    start: int
    end: int
    text: str
    rule: str
    value: Any
    sentence: str
    within: tuple[int, int]
    mention: int


class Mention(_Record, frozen=True, kw_only=True, omit_defaults=True):
    """An event that a document gives for the incident, and the `rule` by which it is there."""

    document: Any
    type: str
    start: int
    end: int
    text: str
    score: float | None
    happened: float | None
    rule: str
    sentence: str
    within: tuple[int, int]
    page: int | None = None
    explanation: Explanation | None = None


class SourceDocument(_Record, frozen=True, kw_only=True):
    """A document that reports the incident, with its own short `fields`, such as a title."""

    document: Any
    date: str | None
    fields: dict[str, Any]


class Incident(_Record, frozen=True, kw_only=True, omit_defaults=True):
    """One real happening. What is unknown is None, or empty.

    `date` is cut to what is known, and `reported` is the day of the earliest source. `disputed`
    has all the tolls of each count on which the sources disagree. Only a project's rows have a
    `review`: unreviewed, accepted, edited or rejected.
    """

    id: str
    type: str
    date: str | None
    place: Place | None
    actor: tuple[str, ...]
    target: tuple[str, ...]
    counts: dict[str, int]
    disputed: dict[str, tuple[int, ...]]
    happened: float | None
    score: float | None
    reported: str | None
    sources: tuple[SourceDocument, ...]
    mentions: tuple[Mention, ...]
    evidence: dict[str, tuple[Evidence, ...]]
    review: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The incident as JSON data: one line of a JSON Lines file."""
        data: dict[str, Any] = msgspec.to_builtins(self)
        return data


class Incidents(Sequence[Incident]):
    """A table of incidents. `documents` is how many were read. `notes` say what was left out."""

    documents: int
    notes: list[str]


def are_incidents(items: object) -> bool:
    """Whether it is such a table, or a list of rows from one."""
    is_list = isinstance(items, list | tuple) and bool(items) and isinstance(items[0], Incident)
    return is_list or isinstance(items, Incidents)
