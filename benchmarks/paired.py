"""Trigger F1 with paired bootstrap intervals, drawing whole source documents."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from eventlens import Document
from eventlens.analysis.intervals import Estimate, estimate, resampled

Draws = NDArray[np.float64]
"""A figure on the test set itself, then on each draw from it."""


class Bootstrap:
    """Every model is scored on the same draws."""

    def __init__(self, gold: Sequence[Document]) -> None:
        self._gold = gold
        keys = [str(document.extra.get("group", document.text)) for document in gold]
        _, self._groups = np.unique(keys, return_inverse=True)
        count = int(self._groups.max()) + 1
        draws = [np.bincount(draw, minlength=count) for draw in resampled(count)]
        self._weights = np.array([np.ones(count), *draws])

    def scores(self, predicted: Sequence[Document], types: Collection[str]) -> dict[str, Draws]:
        """Precision, recall, and micro and macro F1 over the events of `types`."""
        column = {name: index for index, name in enumerate(types)}
        counts = np.zeros((3, self._weights.shape[1], len(column)))
        for group, *pair in zip(self._groups, self._gold, predicted, strict=True):
            truth, guess = ({(e.type, e.start, e.end) for e in d.events} for d in pair)
            for table, events in zip(counts, (truth, guess, truth & guess), strict=True):
                for name, *_ in events:
                    if name in column:
                        table[group, column[name]] += 1
        gold, found, right = self._weights @ counts
        with np.errstate(invalid="ignore"):
            return {
                "precision": 100 * right.sum(1) / found.sum(1),
                "recall": 100 * right.sum(1) / gold.sum(1),
                "micro": 200 * right.sum(1) / (gold + found).sum(1),
                "macro": np.nanmean(200 * right / (gold + found), 1),
            }


def difference(ours: Draws, theirs: Draws) -> str:
    gain = ours - theirs
    return shown(estimate(gain[0], gain[1:]), "+.1f") if gain.any() else ""


def shown(figure: Estimate | None, style: str = ".2f") -> str:
    if figure is None or figure.interval is None:
        return "none" if figure is None else f"{figure.value:{style}}"
    low, high = figure.interval
    return f"{figure.value:{style}} ({low:{style}} to {high:{style}})"
