"""The text round an event, made safe to show."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from eventlens.data.records import Document, Event, Span
from eventlens.data.sentences import split_sentences

_MARGIN = 400  # Characters kept on each side of an event in a sentence that runs on and on.
_BREAKS = re.compile(r"[\t-\r\x1c-\x1f\x85\u2028\u2029]")
# Control codes, lone surrogates, and the marks that reorder the text after them.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text on one line, of the same length, with nothing that a terminal would obey."""
    return text if text.isprintable() else _UNSAFE.sub("\ufffd", _BREAKS.sub(" ", text))


def excerpts(document: Document) -> Iterator[tuple[Event, Span]]:
    """Each event with its sentence, stretched to hold all of its arguments."""
    sentences = list(split_sentences(document.text)) if document.events else []
    for event in document.events:
        if event.explanation is not None and event.explanation.sentence is not None:
            yield event, event.explanation.sentence
            continue
        start = min([event.start, *(argument.start for argument in event.arguments)])
        end = max([event.end, *(argument.end for argument in event.arguments)])
        if index := bisect_right(sentences, event.start, key=lambda sentence: sentence[0]):
            left, right = sentences[index - 1]
            start = min(start, max(left, start - _MARGIN))
            end = max(end, min(right, end + _MARGIN))
        yield event, Span(start=start, end=end, text=document.text[start:end])


def document_name(document: Document, number: int) -> str:
    """Its id, or else the place it was read from, or else its number."""
    return str(document.id) if document.id is not None else document.origin or str(number)
