"""Moves a type by yes-or-no verdicts on words that it found, or nearly found.

Unlike examples, verdicts are a sample of real text, so the fit only makes the scores agree with
them: a logistic regression on each word's vector, with the score so far as its offset.
"""

import numpy as np

from eventlens.schemas.descent import sigmoid
from eventlens.schemas.space import Space
from eventlens.text.windows import Floats

# Chosen on CASIE's dev split. The first two are the prior's spread, in log-odds.
_BY_VECTOR, _BY_BIAS = 3.0, 0.7
_LEANING = 0.3  # A score at the threshold stands for a slightly smaller chance.
OTHER_TYPE = 0.5  # The weight with which a yes to one type is a no to the others.
_STEPS, _DAMPING = 12, 0.7


def features(space: Space, vectors: Floats) -> Floats:
    """[words, hidden]: coordinates in which a typical correction has the length 1."""
    return (vectors - space.mean) * _scale(space)


def correction(
    space: Space, vectors: Floats, scores: Floats, truth: Floats, weights: Floats
) -> Floats:
    """[hidden + 1]: what is added to one type's log-odds, with the bias last.

    There are fewer verdicts than dimensions, so Newton's method runs on a weight for each verdict.
    """
    own = features(space, vectors)
    gram = own @ own.T + _BY_BIAS**2
    offsets = log_odds(scores) - _LEANING
    dual = np.zeros(len(own), np.float32)
    for _ in range(_STEPS):
        chances = sigmoid(offsets + gram @ dual)
        curvature = (weights * chances * (1 - chances))[:, None] * gram + np.eye(
            len(own), dtype="f"
        )
        dual -= _DAMPING * np.linalg.solve(curvature, dual + weights * (chances - truth))
    weight = (dual @ own) * _scale(space)
    return np.append(weight, dual.sum() * _BY_BIAS**2 - weight @ space.mean).astype(np.float32)


def log_odds(scores: Floats) -> Floats:
    odds: Floats = np.log((scores + 1e-6) / (1 - scores + 1e-6).clip(min=1e-6))
    return odds


def _scale(space: Space) -> Floats:
    return np.asarray(_BY_VECTOR / (space.spread * len(space.mean) ** 0.5), np.float32)
