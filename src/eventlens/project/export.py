"""What leaves a project: its rows, its schema as taught, and its labels as training data."""

from collections.abc import Iterator
from itertools import groupby

from eventlens.incidents.records import Incident
from eventlens.project.storage.file import ProjectFile
from eventlens.project.storage.ledger import Ledger
from eventlens.project.storage.library import Library
from eventlens.project.storage.results import Results, visible
from eventlens.project.teaching.taught import with_labels
from eventlens.records import Document, Event
from eventlens.schemas.schema import parse_schema, schema_text


def rows_of(file: ProjectFile) -> list[Incident]:
    """In the order of their dates, with the rejected ones."""
    rows = visible(Results(file).rows(), Ledger(file).rows).values()
    return sorted(rows, key=lambda row: (row.date or row.reported or "~", row.id))


def taught_schema(ledger: Ledger) -> str:
    """With `--schema`, it finds what the project does."""
    return schema_text(
        with_labels(parse_schema(ledger.schema or "", "the schema"), ledger.labels.values())
    )


def labelled_documents(ledger: Ledger, library: Library) -> Iterator[Document]:
    """Nobody has judged their other words, so they are marked as incomplete.

    The record has no place for a span that is no event, so those are in the field `rejected`.
    """
    ordered = sorted(
        ledger.labels.values(), key=lambda label: (label.document, label.start, label.type)
    )
    for name, own in groupby(ordered, lambda label: label.document):
        document, labels = library.by_name(name).document, list(own)
        spans = [
            Event(
                type=label.type,
                start=label.start,
                end=label.end,
                text=document.text[label.start : label.end],
            )
            for label in labels
        ]
        events, rejected = (
            [e for e, label in zip(spans, labels, strict=True) if label.holds == holds]
            for holds in (True, False)
        )
        field = "rejected" if "rejected" not in document.extra else "verdicts.rejected"
        yield Document(
            document.text, name, tuple(events), False, {**document.extra, field: rejected}
        )
