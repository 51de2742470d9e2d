"""How closely each neuron's firing matches each concept (Eq. 1), in fitting and held out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from eventlens.text.windows import Bools, Floats, Ints

SHARES = (0.005, 0.01, 0.02, 0.05, 0.1)
SIGNS = np.repeat(np.array([1, -1], np.float32), len(SHARES))
"""A firing is a sign and a share: the neuron fires on that share of instances, at that end."""


def iou(both: Any, first: Any, second: Any) -> Any:
    """Intersection over union, from the sizes of the intersection and of the two sets."""
    return both / np.maximum(first + second - both, 1e-9)


def cuts_for(vectors: Floats) -> Floats:
    """[firings, neurons]: the value of sign × activation from which a neuron fires."""
    quantiles = 1 - np.array(SHARES)
    sides = [np.quantile(sign * vectors, quantiles, 0, method="higher") for sign in (1, -1)]
    return np.vstack(sides, dtype=np.float32)


@dataclass(frozen=True)
class Counts:
    """On one split, the sizes that every comparison of a firing with a concept needs."""

    both: Floats  # [firings, neurons, concepts]
    fired: Floats  # [firings, neurons, 1]
    held: Floats  # [concepts]
    instances: int

    @classmethod
    def of(cls, vectors: Floats, cuts: Floats, holds: Any) -> Counts:
        both, fired = [], []
        for sign, cut in zip(SIGNS, cuts, strict=True):
            fires = (sign * vectors >= cut).astype(np.float32)
            both.append((holds.T @ fires).T)
            fired.append(fires.sum(0)[:, None])
        return cls(np.stack(both), np.stack(fired), holds.sum(0), len(vectors))

    @property
    def iou(self) -> Floats:
        ious: Floats = iou(self.both, self.fired, self.held)
        return ious

    @property
    def chance(self) -> Floats:
        """The IoU of a neuron that fires as often, but at random."""
        ious: Floats = iou(self.fired * self.held / max(self.instances, 1), self.fired, self.held)
        return ious


class Matching:
    """Each neuron with each concept, at the firing that suits them best on the fitting split."""

    def __init__(self, vectors: Floats, holds: Any, held_out: Bools) -> None:
        self.cuts = cuts_for(vectors[~held_out])
        self.fitting, self.held_out = (
            Counts.of(vectors[rows], self.cuts, holds[rows]) for rows in (~held_out, held_out)
        )
        fitting_iou = self.fitting.iou
        self.firing: Ints = fitting_iou.argmax(0)  # [neurons, concepts]
        self.fitting_iou, self.iou = self.at_best(fitting_iou), self.at_best(self.held_out.iou)
        self.chance = self.at_best(self.held_out.chance)

    def at_best(self, values: Floats) -> Floats:
        """[firings, neurons, concepts] to [neurons, concepts]."""
        spread = np.broadcast_to(values, (len(SIGNS), *self.firing.shape))
        best: Floats = np.take_along_axis(spread, self.firing[None], 0)[0]
        return best
