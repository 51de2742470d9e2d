"""What one training run is given, and the fingerprint by which its results are recognised."""

import hashlib
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from eventlens.data.records import Document, Event
from eventlens.detection.config import Dataset, EventType, Features
from eventlens.errors import InputError
from eventlens.learning.settings import Settings


@dataclass(frozen=True, slots=True)
class Lesson:
    """Labels and options. The last two make a part of a SaliencyED ensemble."""

    documents: Sequence[Document]
    dev: Sequence[Document]
    settings: Settings
    datasets: tuple[Dataset, ...] = ()
    described: Sequence[EventType] = ()
    features: Features | None = None
    pooling: str | None = None  # Makes the network a sentence classifier.

    def relabelled(self, change: Callable[[Iterable[Event]], Iterable[Event]]) -> "Lesson":
        """The same texts, with each one's events changed."""
        documents, dev = (
            [replace(document, events=tuple(change(document.events))) for document in part]
            for part in (self.documents, self.dev)
        )
        return replace(self, documents=documents, dev=dev)

    def triggers_only(self) -> "Lesson":
        """Without arguments and `happened`."""
        return self.relabelled(bare)

    def fingerprint(self) -> str:
        settings = msgspec.structs.replace(self.settings, device="auto")
        # A model or an encoder in a folder may be replaced under the same name.
        start, encoder = settings.starting_model(), Path(settings.encoder or "")
        weights = encoder.glob("*.safetensors") if settings.encoder else ()
        options = (
            settings.in_effect(),
            self.features,
            self.pooling,
            start and start.config.checksums,
            sorted(file.stat().st_mtime_ns for file in weights),
        )
        digest = hashlib.sha256(msgspec.json.encode(options))
        for part in (self.documents, self.dev):
            for document in part:
                digest.update(ascii((document.text, document.labelled)).encode())
                digest.update(msgspec.json.encode([_labels(event) for event in document.events]))
            digest.update(b"\0")
        return digest.hexdigest()


def bare(events: Iterable[Event]) -> list[Event]:
    """The triggers alone."""
    return [msgspec.structs.replace(event, arguments=(), happened=None) for event in events]


def set_aside(documents: Sequence[Document], seed: int) -> tuple[list[Document], list[Document]]:
    """Split off a tenth as dev. Documents of one `group`, or with one text, stay together."""
    keys = [str(_group_of(document)) for document in documents]
    with_events = sorted(
        {key for key, document in zip(keys, documents, strict=True) if document.events}
    )
    if len(with_events) < 2:
        raise InputError(
            "too few labelled documents to set some aside for dev. Add more, or give --dev."
        )
    without = sorted(set(keys).difference(with_events))
    choose = random.Random(seed).sample
    held = {
        *choose(with_events, max(1, len(with_events) // 10)),
        *choose(without, len(without) // 10),
    }
    return (
        [document for key, document in zip(keys, documents, strict=True) if key not in held],
        [document for key, document in zip(keys, documents, strict=True) if key in held],
    )


def _group_of(document: Document) -> object:
    group = document.extra.get("group")
    return document.text if group is None else group


def _labels(event: Event) -> object:
    arguments = [(a.role, a.start, a.end, a.fragments) for a in event.arguments]
    return event.type, event.start, event.end, event.fragments, event.happened, arguments
