"""The words that may be triggers, with their vectors, so that a verdict can score them at once."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from eventlens.model.triggers import FIRST_TYPE
from eventlens.pipeline.runner import Pipeline, WindowState
from eventlens.pipeline.stages import detection
from eventlens.records import Document, Event
from eventlens.schemas.compiler import Compiled, type_scores
from eventlens.text.windows import Floats, Ints

LEAST = 0.02  # A word that scores less for every type is not kept.
_AT_ONCE = 8192


class Words(NamedTuple):
    """Of one document."""

    spans: Ints  # [words, 2]
    vectors: np.ndarray  # [words, hidden], in float16


def read_with_words(
    pipeline: Pipeline, documents: Iterable[Document]
) -> Iterator[tuple[Document, Words]]:
    """Each document with its events, and its words that may be triggers."""
    stages = detection(arguments=True)

    def work(states: list[WindowState]) -> list[tuple[list[Event], list[tuple[int, int]], Floats]]:
        results = []
        for state, events in zip(states, pipeline.apply(stages, states), strict=True):
            window, [tagged] = state.window, pipeline.tagged([state])
            best = tagged.probabilities[:, FIRST_TYPE:].max(1)
            kept = [
                word
                for word in np.flatnonzero(best >= LEAST).tolist()
                if word in window.owned and any(map(str.isalnum, window.word(word)))
            ]
            spans = [(window.starts[word], window.ends[word]) for word in kept]
            results.append((events, spans, tagged.vectors[1:][kept]))
        return results

    for document, windows in pipeline.map(documents, work):
        spans = np.array([span for _, own, _ in windows for span in own], np.int64).reshape(-1, 2)
        vectors = np.concatenate([own for *_, own in windows] or [np.zeros((0, 0), "f")]).astype(
            np.float16
        )
        yield (
            document.with_events(e for events, *_ in windows for e in events),
            Words(spans, vectors),
        )


class Pool:
    """The words of many documents. `documents` has each word's document, by its number."""

    def __init__(self, words: Sequence[tuple[int, Words]]) -> None:
        own = [(number, part) for number, part in words if len(part.spans)]
        self.documents = np.repeat(
            [n for n, _ in own], [len(part.spans) for _, part in own]
        ).astype(np.int64)
        self.spans = np.concatenate([np.zeros((0, 2), np.int64), *(part.spans for _, part in own)])
        self.vectors: Floats = np.concatenate(
            [part.vectors for _, part in own] or [np.zeros((0, 0))], dtype=np.float32
        )

    def __len__(self) -> int:
        return len(self.documents)

    def scores(self, compiled: Compiled) -> Floats:
        """[words, types]"""
        if not len(self):
            return np.zeros((0, len(compiled.types)), np.float32)
        parts = np.split(self.vectors, range(_AT_ONCE, len(self), _AT_ONCE))
        return np.concatenate([type_scores(compiled, part) for part in parts])

    def overlapping(self, document: int, start: int, end: int) -> Ints:
        """The pool is in the order of its documents."""
        first, last = np.searchsorted(self.documents, [document, document + 1])
        own = self.spans[first:last]
        found: Ints = first + np.flatnonzero((own[:, 0] < end) & (start < own[:, 1]))
        return found
