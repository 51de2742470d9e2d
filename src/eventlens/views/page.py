"""The web page, and the pieces of HTML with which the service answers it."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Literal

from eventlens.data.excerpts import document_name, excerpts
from eventlens.data.records import Document, Event, Span
from eventlens.data.sentences import split_sentences
from eventlens.views.html import ENVIRONMENT, draw
from eventlens.views.listing import Listing

Download = Literal["csv", "jsonl"]


def whole(threshold: float, suffixes: Sequence[str], body_bytes: int) -> str:
    """It is served without a token, so it holds nothing of a model but its threshold."""
    return ENVIRONMENT.get_template("page.html").render(
        threshold=threshold, suffixes=suffixes, body_bytes=body_bytes
    )


def results(documents: Iterable[Document], notes: Sequence[str]) -> str:
    """Each event's card, and one for each sentence without any, in the order of the text."""
    listing, cards = Listing(words=True), []
    for document in documents:
        listing.documents += 1
        name = document_name(document, listing.documents) if document.origin else ""
        own = [(e.start, listing.card(e, sentence, name)) for e, sentence in excerpts(document)]
        starts = [event.start for event in document.events]
        for start, end in split_sentences(document.text):
            if bisect_left(starts, start) == bisect_left(starts, end):
                sentence = Span(start=start, end=end, text=document.text[start:end])
                own.append((start, draw.quiet_card(sentence, name)))
        cards += [card for _, card in sorted(own)]
    template = ENVIRONMENT.get_template("found.html")
    return template.render(listing=listing, cards=cards, notes=notes)


def inspection(event: Event, hidden: Sequence[tuple[int, int]]) -> str:
    """An explained event, and a switch for each word of its context."""
    return ENVIRONMENT.get_template("inspection.html").render(event=event, hidden=hidden)
