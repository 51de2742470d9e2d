"""Estimates with seeded 95% bootstrap intervals."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

DRAWS = 1000
FEWEST_TYPES = 5  # Below this, no order of types is unlikely enough to mean anything.


class Estimate(msgspec.Struct, frozen=True):
    """A figure, and its interval if the data is enough for one."""

    value: float
    interval: tuple[float, float] | None = None

    @property
    def sign(self) -> int:
        """1 or -1 if the whole interval lies on that side of zero, else 0."""
        low, high = self.interval or (0, 0)
        return (low > 0) - (high < 0)


def resampled(count: int) -> NDArray[np.int64]:
    """Indices [draws, count]. The same count gives the same draws, so that estimates are paired."""
    return np.random.default_rng(0).integers(count, size=(DRAWS, count))


def estimate(value: float, draws: ArrayLike) -> Estimate:
    low, high = np.nanpercentile(np.asarray(draws), [2.5, 97.5])
    return Estimate(float(value), (float(low), float(high)))


def mean(values: ArrayLike) -> Estimate:
    values = np.asarray(values, np.float64)
    if len(values) < 2:
        return Estimate(float(values.mean()))
    return estimate(values.mean(), values[resampled(len(values))].mean(1))


def spearman(pairs: Sequence[tuple[float, float]]) -> Estimate | None:
    """Spearman's ρ. None for too few pairs, or where a side does not vary."""
    from scipy.stats import rankdata

    values = np.array(pairs, np.float64)
    if len(values) < FEWEST_TYPES or not np.ptp(values, 0).all():
        return None
    ranks = rankdata(np.vstack([values[None], values[resampled(len(values))]]), axis=1)
    ranks -= ranks.mean(1, keepdims=True)
    with np.errstate(invalid="ignore"):  # A draw may hold one value alone.
        rho = ranks.prod(2).sum(1) / np.sqrt(np.square(ranks).sum(1).prod(1))
    return estimate(rho[0], rho[1:])
