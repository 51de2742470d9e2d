"""Every type's structure, and those that are active for an event (TAE's group stage)."""

from typing import NamedTuple

import numpy as np

from eventlens.model.triggers import FIRST_TYPE
from eventlens.tae.neurons import Head
from eventlens.text.windows import Floats, Ints

CANDIDATES = 3
_SHARE = 1 / 6  # Of the neurons, in a type's structure.
_FIRES_FROM = 0.5  # Standard deviations from the mean, on the type's side.
_RIVAL_FROM = 0.03  # The score from which another type counts as a rival.


class Active(NamedTuple):
    type: int
    firing: Ints  # The neurons of its structure that fire.


class Structures:
    """A type's neurons are those that move its logit most, beside the other types' logits.

    They come from the head and the neurons' spread, so a type needs no examples to have them.
    """

    def __init__(self, head: Head, spread: Floats) -> None:
        slopes = head.slopes(head.mean)
        weights = slopes[FIRST_TYPE:]
        others = weights if len(weights) > 1 else slopes
        reach = (weights - others.mean(0)) * spread
        self.size = max(1, int(_SHARE * len(spread)))
        self._neurons = np.argsort(-np.abs(reach), 1, kind="stable")[:, : self.size]
        signs = np.sign(np.take_along_axis(reach, self._neurons, 1))
        # Columns of `fires` below: a neuron's high end, or its low end.
        self._ends = self._neurons + len(spread) * (signs < 0)
        self._mean, self._cuts = head.mean, _FIRES_FROM * spread

    def active(self, vector: Floats, scores: Floats, own_type: int) -> list[Active]:
        """The structures that fire most. The strongest rival by `scores` [types] is always one."""
        change = vector - self._mean
        fires = np.concatenate([change > self._cuts, change < -self._cuts])
        order = np.argsort(-fires[self._ends].sum(1), kind="stable")
        chosen, rivals = order[:CANDIDATES].tolist(), scores.copy()
        rivals[own_type] = 0
        if rivals[rival := int(rivals.argmax())] >= _RIVAL_FROM and rival not in chosen:
            chosen[-1] = rival
        return [Active(n, self._neurons[n][fires[self._ends[n]]]) for n in chosen]
