"""Events as the rows of a table, for CSV and pandas: the user's own fields follow ours."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from eventlens.records import SLOTS, Document
from eventlens.text.excerpts import document_name, excerpts

COLUMNS = ("id", "type", "trigger", "start", "end", "score", "happened", "arguments", "sentence")
# Ours too, where some row has them.
_LATER = ("text", "page", "why", "why_happened", "why_roles", "detected")
Row = tuple[dict[str, Any], Mapping[str, Any]]
"""Our cells, and the user's own fields."""


def document_rows(document: Document, number: int) -> Iterator[Row]:
    """A row an event. A text that was never searched for events is a row itself."""
    if not document.events and not document.labelled:
        yield {"id": document.id, "text": document.text}, document.extra
    for event, shown, sentence in excerpts(document):
        values = (
            document_name(document, number) if document.id is None else document.id,
            event.type,
            sentence.text[shown.start - sentence.start : shown.end - sentence.start],
            event.start,
            event.end,
            event.score,
            event.happened,
            " | ".join(f"{argument.role}: {argument.text}" for argument in shown.arguments),
            sentence.text,
        )
        cells: dict[str, Any] = dict(zip(COLUMNS, values, strict=True))
        for slot in SLOTS:
            cells[slot] = " | ".join(a.text for a in shown.arguments if a.slot == slot) or None
        if event.page is not None:
            cells["page"] = event.page
        if event.explanation is not None:
            cells["why"] = event.explanation.summary
            if event.explanation.happened is not None:
                cells["why_happened"] = event.explanation.happened.summary
            if event.explanation.roles:
                cells["why_roles"] = " ".join(reason.summary for reason in event.explanation.roles)
        if not event.detected:
            cells["detected"] = False
        yield cells, document.extra


class Header:
    """The columns of the rows so far. The last row may still bring one, or take a name."""

    def __init__(self) -> None:
        self._ours: set[str] = set()
        self._theirs: dict[str, None] = {}

    def add(self, row: Row) -> None:
        self._ours.update(
            name for name, value in row[0].items() if name != "id" or value is not None
        )
        self._theirs |= dict.fromkeys(row[1])

    def names(self) -> list[str]:
        """A field that has the name of one of our columns is prefixed with `input.`.

        Users often have a `place` or a `time`, so a slot gives way, and is prefixed with `slot.`.
        """
        names = dict.fromkeys(
            f"slot.{name}" if name in SLOTS and name in self._theirs else name
            for name in self._our_columns()
        )
        for name in self._theirs:
            # A record cannot hold a field of these names, but a table can.
            if name in ("input.events", "input.labelled") and name[6:] not in self._theirs:
                name = name[6:]
            while name in names:
                name = f"input.{name}"
            names[name] = None
        return list(names)

    def cells(self, rows: Iterable[Row]) -> Iterator[list[Any]]:
        columns = self._our_columns()
        for ours, theirs in rows:
            yield [*map(ours.get, columns), *map(theirs.get, self._theirs)]

    def _our_columns(self) -> list[str]:
        always = [*COLUMNS, *SLOTS]
        return [name for name in (*always, *_LATER) if name in self._ours] or always
