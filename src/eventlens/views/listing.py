"""Event cards and their counts, which the report and the web page list and filter alike."""

from collections import Counter

from eventlens.data.excerpts import printable
from eventlens.data.records import Event, Span, is_fact
from eventlens.views.html import draw
from eventlens.views.participants import participants

PAGE = 50


class Listing:
    """`results.html` reads its fields. With `words`, each word can be picked."""

    page, participants_shown = PAGE, 200

    def __init__(self, *, words: bool = False) -> None:
        self._words = words
        self.types: Counter[str] = Counter()
        self.participants: Counter[str] = Counter()
        self.documents = self.cards = self.explained = self.not_facts = 0

    def card(self, event: Event, sentence: Span, source: str) -> str:
        names = [printable(name) for name in participants(event)]
        self.cards += 1
        self.explained += event.explanation is not None
        if event.detected:
            self.types[printable(event.type)] += 1
            self.participants.update(names)
            self.not_facts += event.happened is not None and not is_fact(event.happened)
        return str(draw.card(event, sentence, source, names, self.cards > PAGE, self._words))
