"""How well a ranking of units reflects the model."""

import numpy as np

from eventlens.data.windows import Bools, Floats
from eventlens.explanation.probe import Predict

CUT_OFFS = (0.01, 0.05, 0.1, 0.2, 0.5)


def aopc(score: Predict, weights: Floats, free: Bools) -> float:
    """The mean drop in score when the top `free` units are hidden, over the cut-offs (TAE, Eq. 10).

    Each cut-off is a share of the free units, and hides at least one. Higher is better.
    """
    units = np.flatnonzero(free)
    order = units[np.argsort(-weights[units], kind="stable")]
    variants = np.ones((1 + len(CUT_OFFS), len(free)), bool)
    for variant, share in zip(variants[1:], CUT_OFFS, strict=True):
        variant[order[: max(1, round(share * len(order)))]] = False
    scores = score(variants)
    return float(scores[0] - scores[1:].mean())
