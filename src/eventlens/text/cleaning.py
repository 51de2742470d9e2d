"""The one step between a document's text and its sentences."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain
from typing import Any

import msgspec

from eventlens.text import lines, markup
from eventlens.text.rewriting import Edit, Rewriting

# Excel writes a carriage return as _x000D_, and text mode on Windows doubles it.
_LINE_END = re.compile(r"_x000D_(?:\r?\n)?|\r\r\n|\r\n?|[\v\x85\u2028\u2029]")


def _line_ends(text: str) -> Iterator[Edit]:
    for match in _LINE_END.finditer(text):
        yield match.start(), match.end(), "\n\n" if match[0] == "\u2029" else "\n"


class CleanText:
    """The words of the `given` text as plain `text`, with a map between their offsets.

    Each line of `text` is a passage that no sentence crosses: a paragraph, a headline, a list
    item or a table cell.
    """

    __slots__ = ("_page_ends", "_steps", "given", "text")

    def __init__(self, given: str) -> None:
        self.given = self.text = given
        self._page_ends = [match.start() for match in re.finditer("\f", given)]
        self._steps: list[Rewriting] = []
        self._rewrite(_line_ends(self.text))
        references = markup.references(self.text)
        self._rewrite(lines.edits(self.text))
        self._rewrite(markup.link_edits(self.text, references))
        self._rewrite(markup.mark_edits(self.text))

    def _rewrite(self, edits: Iterator[Edit]) -> None:
        if (first := next(edits, None)) is None:
            return
        step = Rewriting(self.text, chain([first], edits))
        self.text, step.text = step.text, ""  # Only the last text is kept in memory.
        if step.moves_offsets:
            self._steps.append(step)

    def to_given(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of the clean text stands in the given one."""
        for step in reversed(self._steps):
            start, end = step.to_old(start, end)
        return start, end

    def all_to_given(self, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """`to_given` for spans in order. It is quick where nothing between them was changed."""
        first, last = spans[0][0], spans[-1][1]
        start, end = self.to_given(first, last)
        if self.given[start:end] != self.text[first:last]:
            return [self.to_given(*span) for span in spans]
        shift = start - first
        return [(left + shift, right + shift) for left, right in spans] if shift else spans

    def to_clean(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of the given text stands in the clean one."""
        for step in self._steps:
            start, end = step.to_new(start, end)
        return start, end

    def page(self, given_offset: int) -> int | None:
        """Its page's number, if the text has form feeds."""
        return 1 + bisect_left(self._page_ends, given_offset) if self._page_ends else None

    def shown[Record: msgspec.Struct](self, record: Record) -> Record:
        """An event, or any part of one, with every span in it moved to the clean text."""
        if self.text is self.given:
            return record
        changes: dict[str, Any] = {}
        for name, value in msgspec.structs.asdict(record).items():
            if isinstance(value, msgspec.Struct):
                changes[name] = self.shown(value)
            elif isinstance(value, tuple) and value and isinstance(value[0], msgspec.Struct):
                changes[name] = tuple(map(self.shown, value))
        span: Any = record
        if getattr(span, "start", None) is not None:
            start, end = self.to_clean(span.start, span.end)
            parts = [part.text for part in changes.get("fragments", ())] or [self.text[start:end]]
            changes |= {"start": start, "end": end, "text": " ".join(parts)}
        return msgspec.structs.replace(record, **changes)
