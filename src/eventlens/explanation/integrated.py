"""Integrated gradients (Sundararajan et al., 2017; SaliencyED, Eq. 3) of a callable."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from eventlens.data.windows import Floats

Path = Callable[[Floats], tuple[Floats, Floats]]
"""Maps positions [points], from 0 (the baseline) to 1 (the input), to the output there [points]
and each unit's share of its slope along the path [points, units]."""

TOLERANCE = 0.05
_FIRST_STEPS, _MAX_STEPS = 8, 256
_LEAST_CHANGE = 0.01  # Keeps the gap finite where the context changes nothing.


class Integral(NamedTuple):
    """Signed weights [units]. `gap` is how far their sum is from the change in the output, as a
    share of that change; an exact integral has none."""

    weights: Floats
    steps: int
    gap: float


def integrate(path: Path, steps: int | None = None, *, batch: int = 16) -> Integral:
    """Gauss-Legendre quadrature, `batch` points at a time, so memory does not grow with steps.

    Without `steps`, they double until the gap is within `TOLERANCE`, up to a cap.
    """
    (low, high), _ = path(np.array([0, 1], np.float32))
    count = steps or _FIRST_STEPS
    while True:
        nodes, shares = np.polynomial.legendre.leggauss(count)
        positions = ((nodes + 1) / 2).astype(np.float32)
        batches = [slice(start, start + batch) for start in range(0, count, batch)]
        weights = np.sum([shares[part] / 2 @ path(positions[part])[1] for part in batches], 0)
        gap = float(abs(weights.sum() - (high - low)) / max(abs(high - low), _LEAST_CHANGE))
        if steps or gap <= TOLERANCE or count >= _MAX_STEPS:
            return Integral(weights.astype(np.float32), count, gap)
        count *= 2
