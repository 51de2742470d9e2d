"""The default for words: occlusion, corrected by hiding the strongest words one after another."""

from itertools import pairwise

import numpy as np

from eventlens.explanation.method import DEFAULT, Method, Query, Ranking
from eventlens.explanation.methods.occlusion import occlusion
from eventlens.explanation.probe import Predict
from eventlens.text.windows import Bools, Floats, Ints

_SHARE = 0.8  # Of the units. The weakest keep the weight that occlusion gives them.
_STRONGEST, _AGAIN = 0.2, 0.6  # Shares of the units.
_SINGLY = 8  # Later units go in pairs, which costs half as many passes.


def cumulative_occlusion(score: Predict, free: Bools) -> Floats:
    """Signed weights [units]: the mean of two losses of score from hiding a unit.

    One is with all else visible, the other with every stronger unit hidden already. Units that
    may stand in for the strongest are then weighed again without those, and that counts half.
    """
    weights = occlusion(score, free)
    order = _ranked(weights, free)
    last = min(len(order), max(2, round(_SHARE * len(order))))
    sizes = sorted({*range(min(last, _SINGLY)), *range(_SINGLY, last, 2), last})
    variants = np.ones((len(sizes), len(free)), bool)
    for variant, size in zip(variants, sizes, strict=True):
        variant[order[:size]] = False
    for (start, stop), loss in zip(pairwise(sizes), -np.diff(score(variants)), strict=True):
        units = order[start:stop]
        weights[units] += (loss - weights[units].sum()) / len(units) / 2
    order, hidden = _ranked(weights, free), max(1, round(_STRONGEST * len(order)))
    visible, again = np.ones_like(free), np.zeros_like(free)
    visible[order[:hidden]] = False
    again[order[hidden : hidden + round(_AGAIN * len(order))]] = True
    if again.any():
        losses = occlusion(lambda variants: score(variants & visible), again)
        weights[again] = (weights[again] + losses[again]) / 2
    return weights


def _ranked(weights: Floats, free: Bools) -> Ints:
    return np.flatnonzero(free)[np.argsort(-weights[free], kind="stable")]


class CumulativeOcclusion(Method):
    name = DEFAULT
    units = ("word",)

    def rank(self, query: Query) -> Ranking:
        return Ranking(cumulative_occlusion(query.score, query.free))
