"""Words, their pieces, and the windows that a network reads. Training and detection share them."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, islice
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray
from tokenizers import Tokenizer

from eventlens.records import Event, Span
from eventlens.text.cleaning import CleanText
from eventlens.text.sentences import clean_sentences

Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float32]

# A word is a run of letters and digits, or one other visible character. Punctuation never joins
# a word, so "withdrew," reads as "withdrew ," does. Scripts without spaces go by the character.
_LETTER = r"[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"
WORD = regex.compile(
    rf"{_LETTER}[{_LETTER}\p{{M}}\u200c\u200d]{{0,63}}|(?![\s\p{{Cc}}\p{{Cf}}])\X", regex.V1
)
_PLAIN = str.maketrans("‘’`“”", "'''\"\"")
_MAX_WORD_PIECES = 16


@dataclass(frozen=True, slots=True)
class Window:
    """A sentence, or a part of one that is too long for the network.

    Windows of a long sentence overlap. Each word is owned by one of them, which decides on it.
    Its words are those of the clean text, and their offsets are into the text as given.
    """

    source: CleanText  # The whole document's.
    starts: tuple[int, ...]  # [words]
    ends: tuple[int, ...]  # [words]
    ids: Ints  # [pieces], special pieces included
    firsts: Ints  # [words + 1], where each word's pieces begin, and where the last one's end
    owned: range
    features: Any = None  # What an architecture tells its network beyond the pieces.

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def rows(self) -> Ints:
        """The pieces whose vectors are kept: the opening one, one a word, the closing one."""
        return np.concatenate([[0], self.firsts[:-1], [len(self.ids) - 1]])

    @property
    def owners(self) -> Ints:
        """The word [pieces] that each piece is part of; -1 for the special ones."""
        owners = np.full(len(self.ids), -1)
        owners[self.firsts[0] : self.firsts[-1]] = np.repeat(
            np.arange(len(self)), np.diff(self.firsts)
        )
        return owners

    def word(self, index: int) -> str:
        """One word, as the model reads it."""
        start, end = self.source.to_clean(self.starts[index], self.ends[index])
        return self.source.text[start:end]

    def lower_words(self) -> list[str]:
        """All words, in lower case."""
        return [self.word(index).lower() for index in range(len(self))]

    def joined(self) -> list[bool]:
        """For each word, whether no space comes before it."""
        return [start == end for start, end in zip(self.starts, (-1, *self.ends), strict=False)]

    def span(self, words: range) -> Span:
        """The text that some neighbouring words cover."""
        start, end = self.starts[words.start], self.ends[words.stop - 1]
        return Span(start=start, end=end, text=self.source.given[start:end])

    def words_in(self, start: int, end: int) -> range:
        """The words that overlap these offsets."""
        return range(bisect_right(self.ends, start), bisect_left(self.starts, end))

    def mask_of(self, words: range) -> Bools:
        """True [words] at these words."""
        mask = np.zeros(len(self), bool)
        mask[words.start : words.stop] = True
        return mask

    def without(self, words: range) -> Window:
        """The window as if some neighbouring words had not been written."""
        first, stop = self.firsts[[words.start, words.stop]]
        return Window(
            self.source,
            self.starts[: words.start] + self.starts[words.stop :],
            self.ends[: words.start] + self.ends[words.stop :],
            np.concatenate([self.ids[:first], self.ids[stop:]]),
            np.concatenate([self.firsts[: words.start], self.firsts[words.stop :] - stop + first]),
            range(len(self) - len(words)),
        )

    def masked(self, visible: Bools, mask_id: int) -> Ints:
        """Piece ids [..., pieces] with the words that are not `visible` [..., words] hidden."""
        ids = np.tile(self.ids, (*visible.shape[:-1], 1))
        hidden = np.repeat(~visible, np.diff(self.firsts), axis=-1)
        ids[..., self.firsts[0] : self.firsts[-1]][hidden] = mask_id
        return ids


def overlap(first: range, second: range) -> bool:
    """Whether two runs of a window's words meet."""
    return first.start < second.stop and second.start < first.stop


class Placement:
    """Gives each of a text's events to the window that owns the word in which it begins."""

    def __init__(self, text: str, events: Iterable[Event]) -> None:
        def begins(event: Event) -> int:
            # Labels often take in the space or the markup before a word.
            word = WORD.search(clean.text, *clean.to_clean(event.start, event.end))
            return clean.to_given(*word.span())[0] if word else -1

        clean = CleanText(text)
        self._events = sorted(events, key=begins)
        self._starts = list(map(begins, self._events))
        self.without_a_word = self._events[: bisect_left(self._starts, 0)]

    def __call__(self, window: Window) -> list[Event]:
        left, right = window.starts[window.owned.start], window.ends[window.owned.stop - 1]
        return self._events[bisect_left(self._starts, left) : bisect_left(self._starts, right)]


class Splitter:
    """Cuts texts into windows of at most `max_pieces` pieces."""

    def __init__(self, tokenizer: Tokenizer, *, max_pieces: int, mask_id: int) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer = tokenizer
        self._mask_id = mask_id
        probe = tokenizer.encode("a")
        opening = probe.special_tokens_mask.index(0)
        closing = len(probe.ids) - probe.special_tokens_mask[::-1].index(0)
        self._opening, self._closing = probe.ids[:opening], probe.ids[closing:]
        self._room = max_pieces - len(self._opening) - len(self._closing)
        self._pieces = lru_cache(maxsize=50_000)(self._encode_word)

    def windows(self, text: str) -> Iterator[Window]:
        """Yield the windows of a text, lazily and in order."""
        clean = CleanText(text)
        for start, end in clean_sentences(clean):
            yield from self._sentence_windows(clean, WORD.finditer(clean.text, start, end))

    def _sentence_windows(
        self, clean: CleanText, rest: Iterator[regex.Match[str]]
    ) -> Iterator[Window]:
        words: list[regex.Match[str]] = []
        first_owned = 0
        while True:
            words += islice(rest, self._room + 1 - len(words))
            if not words:
                return
            pieces = [self._pieces(word[0]) for word in words]
            firsts = list(accumulate(map(len, pieces), initial=0))
            count = bisect_right(firsts, self._room) - 1
            last = count == len(words)
            # A cut window leaves its last sixth to the next, which sees both sides of those words.
            margin = self._room // 6
            stop = count if last else bisect_right(firsts, firsts[count] - margin) - 1
            stop = max(stop, first_owned + 1)
            spans = clean.all_to_given([word.span() for word in words[:count]])
            starts, ends = zip(*spans, strict=True)
            yield Window(
                clean,
                starts,
                ends,
                np.array([*self._opening, *chain(*pieces[:count]), *self._closing], np.int64),
                np.array(firsts[: count + 1], np.int64) + len(self._opening),
                range(first_owned, stop),
            )
            if last:
                return
            kept = bisect_left(firsts, firsts[stop] - margin)
            words, first_owned = words[kept:], stop - kept

    def _encode_word(self, word: str) -> tuple[int, ...]:
        if word == "May" and self._encode_word("may") == self._encode_word("MAY"):
            word = "April"  # Without case, "the May bombing" would read as one that may happen.
        plain = unicodedata.normalize("NFKC", word.translate(_PLAIN)).encode(errors="replace")
        # The space makes byte-level tokenizers read a whole word, not the tail of another.
        ids = self.tokenizer.encode(" " + plain.decode(), add_special_tokens=False).ids
        return tuple(ids[:_MAX_WORD_PIECES]) or (self._mask_id,)
