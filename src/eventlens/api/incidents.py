"""Runs a detector over a corpus, and makes the table of its incidents."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from eventlens.errors import EventlensError
from eventlens.incidents.dates.column import DateColumn
from eventlens.incidents.kinds import Relation, kind_of, relation
from eventlens.incidents.table import IncidentTable, Progress, Tabulator
from eventlens.model.config import EventType
from eventlens.records import Document, Event

Events = Callable[[Iterable[Document]], Iterable[Document]]


def is_needed(name: str, wanted: Sequence[str], *, has_minor: bool) -> bool:
    """Whether a type's events may be part of a `wanted` type's rows. Their tolls are."""
    if not wanted:
        return has_minor or kind_of(name) != "minor"
    return any(relation(name, other) in (Relation.SAME, Relation.CONSEQUENCE) for other in wanted)


def as_stored(
    documents: Iterable[Document], types: Sequence[EventType], is_kept: Callable[[str], bool]
) -> Iterator[Document]:
    """With the kept types' events alone. Arguments that an earlier release stored gain slots."""
    by_name = {event_type.name: event_type for event_type in types}

    def with_slots(event: Event) -> Event:
        if any(argument.slot for argument in event.arguments):
            return event
        own = by_name.get(event.type) or EventType(event.type)
        return replace(
            event, arguments=tuple(replace(a, slot=own.slot_of(a.role)) for a in event.arguments)
        )

    for document in documents:
        yield document.with_events(
            with_slots(e) for e in document.events if e.detected and is_kept(e.type)
        )


def tabulate(
    documents: Iterable[Document],
    events: Events,
    tabulator: Tabulator,
    dates: DateColumn,
    progress: Progress,
) -> IncidentTable:
    try:
        for number, document in enumerate(events(dates.settled(documents)), 1):
            tabulator.add(tabulator.read(document, dates(document)))
            progress("documents", number)
        tabulator.skips.report("In the input")
        return tabulator.table(progress)
    except sqlite3.OperationalError as error:
        raise EventlensError(
            f"the temporary database failed ({error}). Free some space, or set TMPDIR to a larger "
            "disk."
        ) from None
