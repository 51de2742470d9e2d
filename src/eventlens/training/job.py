"""What one training run is given, and the fingerprint by which its results are recognised."""

import hashlib
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from eventlens.errors import InputError
from eventlens.model.config import ARCHITECTURES, Dataset, EventType, ModelConfig
from eventlens.records import Document, Event
from eventlens.training.settings import TrainingSettings

FEWEST_DEV_EVENTS = 50  # F1 on this many still has a standard error of about 7 points.


@dataclass(frozen=True, slots=True)
class TrainingJob:
    """Labels and options.

    For a part of another model, `architecture` takes the place of the one in the settings, and
    `config_fields` are its own fields.
    """

    documents: Sequence[Document]
    dev: Sequence[Document]
    settings: TrainingSettings
    datasets: tuple[Dataset, ...] = ()
    described: Sequence[EventType] = ()
    architecture: str | None = None
    config_fields: Mapping[str, Any] = field(default_factory=dict)
    cache: Path | None = None  # For an architecture that keeps results between runs.
    has_dev: bool = True  # If not, `dev` holds training documents, whose scores mean nothing.

    @property
    def can_choose(self) -> bool:
        """Whether dev is enough to choose an epoch and thresholds by."""
        return self.has_dev and count_events(self.dev) >= FEWEST_DEV_EVENTS

    @property
    def config_class(self) -> type[ModelConfig]:
        return ARCHITECTURES[self.architecture or self.settings.architecture]

    def relabelled(self, change: Callable[[Iterable[Event]], Iterable[Event]]) -> TrainingJob:
        """The same texts, with each one's events changed."""
        documents, dev = (
            [replace(document, events=tuple(change(document.events))) for document in part]
            for part in (self.documents, self.dev)
        )
        return replace(self, documents=documents, dev=dev)

    def triggers_only(self) -> TrainingJob:
        """Without arguments and `happened`."""
        return self.relabelled(bare)

    def fingerprint(self) -> str:
        settings = msgspec.structs.replace(self.settings, device="auto")
        # A model or an encoder in a folder may be replaced under the same name.
        start, encoder = settings.starting_model(), Path(settings.encoder or "")
        weights = encoder.glob("*.safetensors") if settings.encoder else ()
        options = (
            settings.in_effect(),
            self.architecture,
            self.config_fields,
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


def count_events(documents: Iterable[Document]) -> int:
    return sum(len(document.events) for document in documents)


def bare(events: Iterable[Event]) -> list[Event]:
    """The triggers alone."""
    return [msgspec.structs.replace(event, arguments=(), happened=None) for event in events]


def set_aside(documents: Sequence[Document], seed: int) -> tuple[list[Document], list[Document]]:
    """Split off a tenth as dev. Documents of one `group`, or with one text, stay together."""
    keys = [group_of(document) for document in documents]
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


def group_of(document: Document) -> str:
    """What is the same for documents that must stay on one side of a split."""
    group = document.extra.get("group")
    return document.text if group is None else str(group)


def _labels(event: Event) -> object:
    arguments = [(a.role, a.start, a.end, a.fragments) for a in event.arguments]
    return event.type, event.start, event.end, event.fragments, event.happened, arguments
