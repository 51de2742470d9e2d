"""What a reader, a writer or training could not take as it was, counted by cause."""

import logging
from collections import Counter
from dataclasses import dataclass, field

from eventlens.records import Argument, Document, Event

_log = logging.getLogger(__name__)


@dataclass
class SkipReport:
    """Each cause keeps its first example."""

    counts: Counter[str] = field(default_factory=Counter)
    first_seen: dict[str, str] = field(default_factory=dict)

    def add(self, cause: str, example: str) -> None:
        self.counts[cause] += 1
        self.first_seen.setdefault(cause, example)

    def update(self, later: SkipReport) -> None:
        self.counts += later.counts
        self.first_seen = later.first_seen | self.first_seen

    def note(self, cause: str, document: Document, label: Event | Argument | None = None) -> None:
        """The example is a document, or a label in it."""
        place = document.origin or repr(document.text[:30])
        if label is not None:
            text = document.text[label.start : min(label.end, label.start + 40)]
            place = f"{text!r} at {label.start}:{label.end} of {place}"
        self.add(cause, place)

    def lines(self) -> list[str]:
        return [
            f"{cause}: {count}, such as {self.first_seen[cause]}"
            for cause, count in self.counts.most_common()
        ]

    def report(self, where: str) -> None:
        for line in self.lines():
            _log.warning("%s, %s.", where, line)
