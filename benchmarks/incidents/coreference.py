"""Events across ECB+'s documents, given the mentions and not the topics."""

import datetime
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import TfidfVectorizer

import eventlens
from benchmarks.common import print_table
from eventlens import Document, Event
from eventlens.incidents.merging.clusters import clusters
from eventlens.incidents.merging.store import Store
from eventlens.incidents.reports.profiles import stem
from eventlens.incidents.reports.reading import DocumentReader
from eventlens.incidents.reports.report import Report
from eventlens.records import ANY_TYPE
from recipes.inventory import records

Key = tuple[str, int]
"""A mention's document and start."""
Partition = Mapping[Key, Hashable]
_ALIKE = 0.3  # The cosine from which the baseline takes two documents to be on one topic.


def given_mentions(data: Path, split: str) -> tuple[list[Document], dict[Key, str]]:
    """The model gives each gold mention its likeliest type, and then its arguments."""
    gold, documents = dict[Key, str](), []
    for record in records(data / f"ecbplus/{split}.jsonl.gz"):
        events = {event["start"]: event for event in record["events"] if event["validated"]}
        gold |= {(record["id"], start): event["cluster"] for start, event in events.items()}
        spans = tuple(
            Event(type=ANY_TYPE, start=start, end=e["end"]) for start, e in events.items()
        )
        documents.append(
            Document(record["text"], record["id"], spans, extra={"date": record.get("date")})
        )
    detector = eventlens.load(min_score=1e-6)
    typed = []
    for document, found in zip(documents, detector.pipe(documents, arguments=False), strict=True):
        typed.append(document.with_events(_typed(event, found) for event in document.events))
    return list(detector.complete(typed)), gold


def _typed(gold: Event, found: Document) -> Event:
    over = (event for event in found.events if event.start < gold.end and gold.start < event.end)
    best = max(over, key=lambda event: event.score or 0, default=None)
    return Event(type=best.type if best else "Action", start=gold.start, end=gold.end)


def reports_of(documents: list[Document], *, consequences: bool) -> Iterator[Report]:
    for document in documents:
        date = document.extra["date"]
        today = datetime.date.fromisoformat(date) if date and len(date) == 10 else None
        reader = DocumentReader(document, document.id, today)
        yield from map(reader.report, reader.groups(consequences=consequences))


def merged(documents: list[Document], *, consequences: bool) -> Partition:
    store = Store()
    for report in reports_of(documents, consequences=consequences):
        store.add(report)
    return {
        (mention.document, mention.start): number
        for number, ranks in enumerate(clusters(store, lambda: None, consequences=consequences))
        for rank in ranks
        for mention in store.report(rank).mentions
    }


def same_lemma(documents: list[Document]) -> Partition:
    vectors = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit_transform(
        d.text for d in documents
    )
    _, topics = connected_components(vectors @ vectors.T > _ALIKE)
    return {
        (document.id, event.start): (
            topic,
            stem(document.text[event.start : event.end].lower().split()[0]),
        )
        for document, topic in zip(documents, topics, strict=True)
        for event in document.events
    }


def conll(gold: Partition, found: Partition) -> list[float]:
    """F1 by MUC, B³ and CEAF-e, and their mean. A mention that was not found stands alone."""
    overlaps = Counter((cluster, found.get(key, key)) for key, cluster in gold.items())
    rows, columns = (
        {name: n for n, name in enumerate(set(side))} for side in zip(*overlaps, strict=True)
    )
    table = np.zeros((len(rows), len(columns)))
    for (row, column), count in overlaps.items():
        table[rows[row], columns[column]] = count
    total, sizes = table.sum(), (table.sum(1, keepdims=True), table.sum(0, keepdims=True))
    likeness = 2 * table / (sizes[0] + sizes[1])
    aligned = likeness[linear_sum_assignment(-likeness)].sum()
    pairs = [
        [(total - len(overlaps)) / max(1, total - count) for count in table.shape],
        [(table**2 / size).sum() / total for size in sizes],
        [aligned / count for count in table.shape],
    ]
    scores = [
        float(200 * recall * precision / (recall + precision or 1)) for recall, precision in pairs
    ]
    return [*scores, sum(scores) / 3]


def report(data: Path, split: str) -> None:
    documents, gold = given_mentions(data, split)
    found = {
        "eventlens, with consequences apart, as ECB+ has them": merged(
            documents, consequences=False
        ),
        "eventlens, as it makes rows": merged(documents, consequences=True),
        "The same stem in similar documents": same_lemma(documents),
    }
    print_table(
        [f"ECB+, {len(gold):,} mentions", "MUC", "B³", "CEAF-e", "CoNLL F1"],
        ([name, *(f"{f1:.1f}" for f1 in conll(gold, own))] for name, own in found.items()),
    )
