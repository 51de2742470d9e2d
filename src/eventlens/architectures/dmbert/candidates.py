"""DMBERT's examples: one for each candidate word, with negatives sampled."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from eventlens.architectures.dmbert import candidate_names
from eventlens.model.triggers import FIRST_TYPE, IGNORED, INSIDE, NO_EVENT
from eventlens.training.examples import Example


def seen_triggers(examples: Sequence[Example]) -> tuple[str, ...]:
    """The candidate list: every word that begins or continues a trigger in training."""
    names = {
        candidate_names(example.window, word)[int(example.classes[word] == INSIDE)]
        for example in examples
        for word in np.flatnonzero(example.classes > NO_EVENT).tolist()
    }
    return tuple(sorted(names))


def per_candidate(examples: Sequence[Example], candidates: Collection[str]) -> list[Example]:
    """Examples whose window owns one listed word."""

    def split(example: Example) -> Iterator[Example]:
        words = np.arange(len(example.window))
        for word in np.flatnonzero(example.classes != IGNORED).tolist():
            if not listed.isdisjoint(candidate_names(example.window, word)):
                window = replace(example.window, owned=range(word, word + 1))
                yield Example(window, np.where(words == word, example.classes, IGNORED), [])

    listed = frozenset(candidates)
    return [part for example in examples for part in split(example)]


def with_fewer_negatives(examples: Sequence[Example], seed: int) -> list[Example]:
    """All the positives, and at most as many negatives."""
    positive = np.array([example.classes.max() > NO_EVENT for example in examples])
    negatives = np.random.default_rng(seed).permutation(np.flatnonzero(~positive))
    kept = np.union1d(np.flatnonzero(positive), negatives[: positive.sum()])
    return [examples[index] for index in kept.tolist()]


def recall_ceiling(whole: Sequence[Example], listed: Sequence[Example]) -> float:
    """The share of triggers, in percent, whose first word is a candidate."""
    found, total = (
        sum(int((example.classes >= FIRST_TYPE).sum()) for example in examples)
        for examples in (listed, whole)
    )
    return 100 * found / max(total, 1)
