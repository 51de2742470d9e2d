"""Other ways to rank words by hiding them, to measure what plain occlusion gives up."""

import numpy as np

from eventlens.data.windows import Bools, Floats
from eventlens.explanation.occlusion import occlusion
from eventlens.explanation.probe import Predict


def regression(score: Predict, free: Bools, samples_per_word: int = 1) -> Floats:
    """Ridge regression of log-odds on random halves of the words, each with its complement."""
    count = int(free.sum())
    half = np.random.default_rng(0).random((samples_per_word * count // 2 + 1, count)) < 0.5
    design = np.vstack([half, ~half])
    variants = np.ones((len(design), len(free)), bool)
    variants[:, free] = design
    scores = score(variants).clip(1e-6, 1 - 1e-6)
    signs = design - 0.5
    weights = np.zeros(len(free), np.float32)
    weights[free] = np.linalg.solve(
        signs.T @ signs + np.eye(count), signs.T @ np.log(scores / (1 - scores))
    )
    return weights


def greedy(score: Predict, free: Bools, stages: int | None = None) -> Floats:
    """Hide the words that matter most, weigh the rest again, and so on through half of them.

    Without `stages`, one word goes at a time. The result gives the order alone.
    """
    half = max(1, round(free.sum() / 2))
    stops = range(1, half + 1) if stages is None else np.linspace(0, 1, stages + 1)[1:] ** 2 * half
    hidden = np.zeros(len(free), bool)
    order: list[int] = []
    for stop in stops:
        weights = occlusion(lambda variants: score(variants & ~hidden), free & ~hidden)
        ranked = [unit for unit in np.argsort(-weights) if free[unit] and not hidden[unit]]
        order += ranked[: max(1, round(stop) - len(order))]
        hidden[order] = True
    ranks = np.zeros(len(free), np.float32)
    ranks[order] = np.arange(len(order), 0, -1)
    return ranks
