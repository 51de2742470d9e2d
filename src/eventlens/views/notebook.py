"""What records show of themselves in a notebook. It needs no script."""

from collections.abc import Sequence

from eventlens.incidents.records import Incident
from eventlens.records import Document, Explanation
from eventlens.text.excerpts import excerpts
from eventlens.views.html import asset, draw
from eventlens.views.incidents.report import notebook_table

_MAX_EVENTS = 200


def document(record: Document) -> str:
    """The document's events."""
    shown = record.with_events(record.events[:_MAX_EVENTS])
    cards = [
        str(draw.card(excerpt.shown, excerpt.sentence, excerpt.place))
        for excerpt in excerpts(shown)
    ]
    if not cards:
        cards.append("<p>No events found.</p>")
    elif len(record.events) > _MAX_EVENTS:
        cards.append(
            f"<p>The first {_MAX_EVENTS} of {len(record.events)} events; a report shows all.</p>"
        )
    return _styled("".join(cards))


def explanation(record: Explanation) -> str:
    """One explanation, on its own sentence."""
    return _styled(str(draw.explanation_card(record)))


def incidents(table: Sequence[Incident]) -> str:
    """The first rows of a table."""
    return _styled(notebook_table(table))


def _styled(html: str) -> str:
    # The two classes stop notebooks from reading the text between dollar signs as a formula.
    style = asset("event.css")
    return f'<style>{style}</style><div class="tex2jax_ignore mathjax_ignore">{html}</div>'
