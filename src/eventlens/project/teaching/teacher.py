"""Chooses the words to ask a person about, and estimates precision from a random sample."""

import math
from collections.abc import Iterable

import msgspec
import numpy as np

from eventlens.project.teaching.pool import Pool
from eventlens.project.teaching.taught import Types
from eventlens.schemas.corrections import features, log_odds
from eventlens.text.windows import Floats, Ints

_DOUBT = 1.2  # Log-odds from the threshold, within which a word is in doubt.
_SHORTLIST, _LATEST = 500, 200
_NOISE = 5.0  # The variance of a verdict, as a measurement of a word's log-odds.
_Z = 1.96


class Precision(msgspec.Struct, frozen=True):
    """`right` of `checked`, with Wilson's 95% interval."""

    right: int
    checked: int
    low: float
    high: float

    @classmethod
    def of(cls, verdicts: Iterable[bool]) -> Precision:
        own = list(verdicts)
        right, total = sum(own), len(own) + _Z**2
        middle = (right + _Z**2 / 2) / total
        half = _Z * math.sqrt(right * (len(own) - right) / max(1, len(own)) + _Z**2 / 4) / total
        return cls(right, len(own), max(0.0, middle - half), min(1.0, middle + half))


class Teacher:
    """Over one pool. `scores` [words, types] follow the latest corrections."""

    def __init__(self, types: Types, pool: Pool) -> None:
        self.types, self.pool = types, pool
        self.scores = self._plain = pool.scores(types.plain)
        # A fixed shuffle, so that a sample goes on where it left off.
        keys = (pool.documents * 1_000_003 + pool.spans[:, 0]).astype(np.uint64)
        self._luck = (keys * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(11)

    def correct(self, moves: Floats) -> None:
        """Each type's odds change by its move, as they do in the model's head."""
        odds, moved = self._plain.copy(), np.flatnonzero(moves.any(1))
        if len(moved) and len(self.pool):
            shift = self.pool.vectors @ moves[moved, :-1].T + moves[moved, -1]
            odds[:, moved] *= np.exp(shift.clip(-30, 30))
            odds /= (1 - self._plain.sum(1, keepdims=True)).clip(min=1e-7) + odds.sum(
                1, keepdims=True
            )
        self.scores = odds

    def decisions(self) -> Ints:
        """Each word's type, or -1."""
        return np.where(self.scores.max(1) >= self.types.threshold, self.scores.argmax(1), -1)

    def most_telling(self, type: int, judged: Ints, skipped: Ints) -> int | None:
        """The word whose verdict would tell most about all that are in doubt.

        It is the one that most reduces the variance of their log-odds, given the `judged` words.
        """
        distance = log_odds(self.scores[:, type]) - log_odds(np.array(self.types.threshold, "f"))
        doubt = np.exp(-np.square(distance / _DOUBT) / 2)
        doubt[judged], doubt[skipped] = 0, 0
        shortlist = np.flatnonzero(doubt > 1e-3)
        shortlist = shortlist[np.argsort(-doubt[shortlist], kind="stable")[:_SHORTLIST]]
        if not (len(shortlist) and self.types.can_learn):
            return int(shortlist[0]) if len(shortlist) else None
        space = self.types.compiler.space
        own, known = (
            features(space, self.pool.vectors[rows]) for rows in (shortlist, judged[-_LATEST:])
        )
        shared, noise = own @ known.T, _NOISE * np.eye(len(known), dtype="f")
        covariance = own @ own.T - shared @ np.linalg.solve(known @ known.T + noise, shared.T)
        gains = np.square(covariance) @ doubt[shortlist] / (_NOISE + covariance.diagonal())
        return int(shortlist[(np.sqrt(doubt[shortlist]) * gains).argmax()])

    def next_of_sample(self, type: int, passed: Ints) -> int | None:
        """A word that is now reported as of the type, drawn at random from those not `passed`."""
        found = np.setdiff1d(np.flatnonzero(self.decisions() == type), passed)
        return int(found[self._luck[found].argmin()]) if len(found) else None
