"""The text round an event, made safe to show."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from eventlens.records import Document, Event, Span
from eventlens.text.cleaning import CleanText
from eventlens.text.sentences import clean_sentences

_MARGIN = 400  # Characters kept on each side of an event in a sentence that runs on and on.
_BREAKS = re.compile(r"[\t-\r\x1c-\x1f\x85\u2028\u2029]")
# Control codes, lone surrogates, and the marks that reorder the text after them.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text on one line, of the same length, with nothing that a terminal would obey."""
    return text if text.isprintable() else _UNSAFE.sub("\ufffd", _BREAKS.sub(" ", text))


def counted(count: int, noun: str) -> str:
    """As in "1 event" and "1,200 events"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


class Excerpt(NamedTuple):
    """An event as people read it. `shown` is the event, moved to the clean `sentence`."""

    event: Event
    shown: Event
    sentence: Span

    @property
    def place(self) -> str:
        """Where the trigger stands in the text as given."""
        page = "" if self.event.page is None else f"page {self.event.page}, "
        return f"{page}{self.event.start}:{self.event.end}"


def excerpts(document: Document) -> Iterator[Excerpt]:
    """Each event with its sentence, stretched to hold all of its arguments."""
    if not document.events:
        return
    clean = CleanText(document.text)
    sentences = list(clean_sentences(clean))
    for event in document.events:
        shown = clean.shown(event)
        if shown.explanation is not None and shown.explanation.sentence is not None:
            yield Excerpt(event, shown, shown.explanation.sentence)
            continue
        start = min([shown.start, *(argument.start for argument in shown.arguments)])
        end = max([shown.end, *(argument.end for argument in shown.arguments)])
        if index := bisect_right(sentences, shown.start, key=lambda sentence: sentence[0]):
            left, right = sentences[index - 1]
            start = min(start, max(left, start - _MARGIN))
            end = max(end, min(right, end + _MARGIN))
        yield Excerpt(event, shown, Span(start=start, end=end, text=clean.text[start:end]))


def document_name(document: Document, number: int) -> str:
    """Its id, or else the place it was read from, or else its number."""
    return str(document.id) if document.id is not None else document.origin or str(number)
