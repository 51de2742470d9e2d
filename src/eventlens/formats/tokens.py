"""Offsets for formats that count tokens."""

from collections.abc import Sequence

from eventlens.errors import InputError


class Tokens:
    """Tokens laid on the record's own text or, if they do not spell it, joined by spaces."""

    def __init__(self, tokens: Sequence[str], text: str | None, origin: str) -> None:
        spelled = text is not None and "".join(text.split()) == "".join(tokens)
        self.text = text if text is not None and spelled else " ".join(tokens)
        self._origin = origin
        self._spans: list[tuple[int, int]] = []
        end = 0
        for token in tokens:
            start = self.text.index(token, end)
            self._spans.append((start, end := start + len(token)))

    def place(self, first: int, stop: int) -> dict[str, int | str]:
        """`start`, `end` and `text` of a half-open range of tokens."""
        if not 0 <= first < stop <= len(self._spans):
            raise InputError(
                f"{self._origin}: tokens {first} up to {stop} are no span of its "
                f"{len(self._spans)} tokens. Correct the indices."
            )
        start, end = self._spans[first][0], self._spans[stop - 1][1]
        return {"start": start, "end": end, "text": self.text[start:end]}
