"""The web page, and the pieces of HTML with which the service answers it."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from eventlens.records import Document, Event, Explanation, Span
from eventlens.text.cleaning import CleanText
from eventlens.text.excerpts import Excerpt, document_name
from eventlens.text.sentences import clean_sentences
from eventlens.text.windows import Placement, Splitter
from eventlens.views.html import ENVIRONMENT, draw
from eventlens.views.listing import Listing

Download = Literal["csv", "jsonl"]


def whole(threshold: float, suffixes: Sequence[str], body_bytes: int) -> str:
    """It is served without a token, so it holds nothing of a model but its threshold."""
    return ENVIRONMENT.get_template("page/page.html").render(
        threshold=threshold, suffixes=suffixes, body_bytes=body_bytes
    )


def results(documents: Iterable[Document], notes: Sequence[str], splitter: Splitter) -> str:
    """Each event's card, and one for each sentence without any, in the order of the text."""
    listing, cards = Listing(words=True), []
    for document in documents:
        listing.documents += 1
        name = document_name(document, listing.documents) if document.origin else ""
        clean = CleanText(document.text)
        in_document = [
            (e.shown.start, listing.card(e, name)) for e in _in_windows(document, splitter)
        ]
        starts = [start for start, _ in in_document]
        for start, end in clean_sentences(clean):
            if bisect_left(starts, start) == bisect_left(starts, end):
                sentence = Span(start=start, end=end, text=clean.text[start:end])
                in_document.append((start, draw.quiet_card(sentence, name)))
        cards += [card for _, card in sorted(in_document)]
    template = ENVIRONMENT.get_template("page/found.html")
    return template.render(listing=listing, cards=cards, notes=notes)


def _in_windows(document: Document, splitter: Splitter) -> Iterator[Excerpt]:
    """Each event with just the words that the model read, so that asking again gives its score."""
    events_in = Placement(document.text, document.events)
    for window in splitter.windows(document.text) if document.events else ():
        shown = window.source.shown
        for event in events_in(window):
            yield Excerpt(event, shown(event), shown(window.span(range(len(window)))))


def inspection(
    event: Event, hidden: Sequence[tuple[int, int]], by_neurons: Explanation | None
) -> str:
    """An explained event, a switch for each word of its context, and its path if it has one."""
    return ENVIRONMENT.get_template("page/inspection.html").render(
        event=event, hidden=hidden, by_neurons=by_neurons
    )
