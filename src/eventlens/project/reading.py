"""Reads a project's documents with its taught types, and links their reports into rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from eventlens.api.detector import Detector
from eventlens.incidents.records import Incident
from eventlens.incidents.reports.report import Reports
from eventlens.incidents.table import Tabulator
from eventlens.pipeline.runner import Pipeline
from eventlens.project.storage.ledger import Label
from eventlens.project.storage.library import Stored
from eventlens.project.storage.results import Result, places_of
from eventlens.project.teaching.pool import read_with_words
from eventlens.records import Document, Event

UNREVIEWED = "unreviewed"


def read(
    pipeline: Pipeline,
    batch: Sequence[Stored],
    labels: Iterable[Label],
    checkpoint: Callable[..., object],
) -> Iterator[Result]:
    names = {stored.document.id for stored in batch}
    own = [label for label in labels if label.document in names]
    found = read_with_words(pipeline, (stored.document for stored in batch))
    for stored, (document, words) in zip(batch, found, strict=True):
        checkpoint()
        tabulator = Tabulator()
        document = as_judged(
            pipeline, document, [label for label in own if label.document == document.id]
        )
        reports = tabulator.read(document, stored.day)
        yield Result(stored.number, reports, tabulator.skips.counts.total(), words)


def as_judged(pipeline: Pipeline, document: Document, labels: Sequence[Label]) -> Document:
    """A label stands, whatever the model says of its words."""

    def is_overruled(event: Event) -> bool:
        over = (label for label in labels if label.start < event.end and event.start < label.end)
        return any(label.holds or label.type == event.type for label in over)

    if not labels:
        return document
    spans = {
        (label.start, label.end): label
        for label in sorted(labels, key=lambda own: own.turn)
        if label.holds
    }
    events = [e for e in document.events if not is_overruled(e)]
    events += completed(pipeline, document, spans.values())
    return document.with_events(sorted(events, key=lambda event: event.start))


def completed(pipeline: Pipeline, document: Document, labels: Iterable[Label]) -> tuple[Event, ...]:
    """The labels as events, with the arguments that the model gives them."""
    events = [
        Event(type=own.type, start=own.start, end=own.end, text=document.text[own.start : own.end])
        for own in labels
    ]
    return (
        next(Detector(pipeline).complete([document.with_events(events)])).events if events else ()
    )


def link(
    found: Iterable[Reports], reviewed: Iterable[Incident], checkpoint: Callable[..., object]
) -> dict[str, Incident]:
    """The model's rows. A report that a person's row has taken up is in none of them."""
    tabulator, taken, rows = Tabulator(), places_of(reviewed), {}
    for own in found:
        checkpoint()
        free = [
            r for r in own.reports if not any((m.document, m.start) in taken for m in r.mentions)
        ]
        tabulator.add(Reports(free, own.acronyms))
    for row in tabulator.table(checkpoint):
        checkpoint()
        rows[row.id] = replace(row, review=UNREVIEWED)
    return rows
