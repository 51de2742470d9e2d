"""A document as the rules read it: clean, cut into sentences, with capitals for names alone."""

import re
from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple

from eventlens.incidents.lexicon import is_common, usage
from eventlens.text.cleaning import CleanText
from eventlens.text.sentences import clean_sentences

LETTERS = re.compile(r"[^\W\d_]+")
_FIRST_WORD = re.compile(r"\W{0,3}([^\W\d_]+)")
_IN_LOWER_CASE = re.compile(r"\b[a-z]{4}")
_MARGIN = 400  # Characters that are read on each side of a word in a sentence that runs on.


class Stretch(NamedTuple):
    """Offsets into an article's text."""

    start: int
    end: int

    def holds(self, start: int, end: int) -> bool:
        return self.start <= start and end <= self.end


class Article:
    """`text`, `lower` and `written` are of one length: the clean text in three kinds of case.

    In `text`, a capital marks a name even in a headline, or at the start of a sentence.
    `in_capitals` says that the case was guessed throughout, and so is weaker evidence.
    """

    def __init__(self, given: str) -> None:
        self.clean = CleanText(given)
        self.written = written = self.clean.text
        self.sentences = [Stretch(*pair) for pair in clean_sentences(self.clean)]
        self._starts = [start for start, _ in self.sentences]
        self.lower = _same_length(written, written.lower())
        self.in_capitals = written.isupper()
        parts, done = list[str](), 0
        for start, end in self.sentences:
            parts += written[done:start], _recased(written[start:end])
            done = end
        self.text = "".join(parts) + written[done:]

    def number_at(self, offset: int) -> int:
        """The number of the sentence that an offset is in."""
        return max(0, bisect_right(self._starts, offset) - 1)

    def around(self, start: int, end: int) -> Stretch:
        """The sentence of a span."""
        first, last = self.sentences[self.number_at(start)]
        return Stretch(min(start, max(first, start - _MARGIN)), max(end, min(last, end + _MARGIN)))

    def before(self, offset: int, reach: int = 60) -> str:
        """The end of what precedes an offset in its sentence, in lower case."""
        return self.lower[
            max(self.sentences[self.number_at(offset)].start, offset - reach) : offset
        ]


def _recased(sentence: str) -> str:
    if not _IN_LOWER_CASE.search(sentence) and (sentence.isupper() or sentence.count(" ") > 3):
        return LETTERS.sub(lambda word: _usual_case(word[0]), sentence)
    first = _FIRST_WORD.match(sentence)
    if first and first[1].istitle() and usage(word := first[1].lower()).capital < 0.3:
        return sentence[: first.start(1)] + _same_length(first[1], word) + sentence[first.end() :]
    return sentence


@lru_cache(100_000)
def _usual_case(word: str) -> str:
    if len(word) == 1:
        return word.lower() if word in "AST" else word
    if usage(word.lower()).acronym > 0.5:
        return word
    return _same_length(word, word.lower() if is_common(word) else word.capitalize())


def _same_length(text: str, changed: str) -> str:
    """A few letters, such as İ, become two in another case. They are left as they are."""
    if len(changed) == len(text):
        return changed
    return "".join(low if len(low := letter.lower()) == 1 else letter for letter in text)
