"""From each word's class probabilities to triggers.

A word's class is "no event", "inside" (it continues the trigger before it), or an event type
(a trigger of that type begins here). A trigger's score is that of its first word.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eventlens.text.windows import Floats, Ints

NO_EVENT, INSIDE, FIRST_TYPE = 0, 1, 2
IGNORED = -100  # In training, the class of a word that teaches nothing.


class Trigger(NamedTuple):
    """Words of a window, and the index of an event type."""

    words: range
    type: int
    score: float = 1.0


def softmax(logits: Floats) -> Floats:
    sizes = np.exp(logits - logits.max(-1, keepdims=True))
    probabilities: Floats = sizes / sizes.sum(-1, keepdims=True)
    return probabilities


def decide(probabilities: Floats, threshold: float) -> Ints:
    """The class [...] of each word, from its probabilities [..., classes] alone."""
    types = probabilities[..., FIRST_TYPE:]
    best, inside = types.max(-1), probabilities[..., INSIDE]
    otherwise = np.where(inside > np.maximum(best, probabilities[..., NO_EVENT]), INSIDE, NO_EVENT)
    return np.where(
        (best >= threshold) & (best >= inside), types.argmax(-1) + FIRST_TYPE, otherwise
    )


def decode_triggers(probabilities: Floats, owned: range, threshold: float) -> list[Trigger]:
    """The triggers that begin at `owned` words, from probabilities [words, classes]."""
    return decode_all([probabilities], [owned], threshold)[0]


def decode_all(
    probabilities: Sequence[Floats], owned: Sequence[range], threshold: float
) -> list[list[Trigger]]:
    """`decode_triggers` for several windows, whose words are decided on in one step."""
    # Few words are anything but "no event", and that column alone rules the others out.
    most = max(0.5, 1 - threshold) + 1e-3
    open_words = [np.flatnonzero(window[:, NO_EVENT] <= most) for window in probabilities]
    rows = [window[words] for window, words in zip(probabilities, open_words, strict=True)]
    decided, triggers = iter(decide(np.concatenate(rows), threshold).tolist()), []
    for window, words, words_owned in zip(probabilities, open_words, owned, strict=True):
        classes = [NO_EVENT] * len(window)
        for word in words.tolist():
            classes[word] = next(decided)
        triggers.append(
            [
                Trigger(span, index, window.item(span.start, index + FIRST_TYPE))
                for span, index, _ in triggers_of(classes, words_owned)
            ]
        )
    return triggers


def triggers_of(classes: list[int], owned: range) -> list[Trigger]:
    """The triggers that begin at `owned` words, from each word's class."""
    triggers = []
    for first in owned:
        if classes[first] >= FIRST_TYPE:
            stop = first + 1
            while stop < len(classes) and classes[stop] == INSIDE:
                stop += 1
            triggers.append(Trigger(range(first, stop), classes[first] - FIRST_TYPE))
    return triggers


def member_classes(types: Sequence[str], member_types: Sequence[str]) -> list[int]:
    """An ensemble's class for each class of one of its members."""
    index = {name: number for number, name in enumerate(types, FIRST_TYPE)}
    return [*range(FIRST_TYPE), *(index[name] for name in member_types)]
