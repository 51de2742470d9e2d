"""One HTML file that works offline: counts, filters, and every event on its sentence."""

import tempfile
from collections.abc import Iterable
from typing import IO

from eventlens.errors import UsageError
from eventlens.records import Document
from eventlens.text.excerpts import document_name, excerpts
from eventlens.views.html import ENVIRONMENT
from eventlens.views.listing import Listing

MAX_EVENTS = 50_000


def write(documents: Iterable[Document], stream: IO[str]) -> None:
    """Events wait in a temporary file, since the counts come first in the page.

    If `documents` has a method `notes`, the page lists what that gives at the end.
    """
    listing = Listing()
    with tempfile.TemporaryFile("w+", encoding="utf-8") as cards:
        for document in documents:
            listing.documents += 1
            for excerpt in excerpts(document):
                if listing.cards == MAX_EVENTS:
                    raise UsageError(
                        f"over {MAX_EVENTS:,} events are too many for one page. "
                        "Write .csv or .jsonl, or report on part of the input."
                    )
                cards.write(listing.card(excerpt, document_name(document, listing.documents)))
        cards.seek(0)
        stream.writelines(
            ENVIRONMENT.get_template("report.html").generate(
                listing=listing, cards=cards, notes=getattr(documents, "notes", list)()
            )
        )
