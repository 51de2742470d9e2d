"""The head's row for a user's type: its definition is the prior, and its examples move it.

The row is a logistic regression on the tagger's vectors. It is held in two ways: a move costs its
squared length, and a sample of news should keep about the scores that the prior gave it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eventlens.schemas.descent import descend, sigmoid, unit
from eventlens.schemas.encoding import Encoded
from eventlens.schemas.space import Space
from eventlens.text.windows import Floats


class Tuning(NamedTuple):
    """`python -m benchmarks.schemas DATA --split dev --ablate` shows what some are worth."""

    # The prior: a word's likeness to the definition, by its sense and by these.
    word: float = 0.5
    context: float = 0.6
    predicate: float = 0.013
    sharpness: float = 12.0  # Log-odds for a likeness of 1.
    # Some definitions are nearer to all words than others, so each has its own even odds: at
    # these shares of the likeness of the background's nearest words, and of its nearest fiftieth.
    of_nearest: float = 0.45
    of_near: float = 0.4
    margin: float = 0.12
    # The weights in the loss.
    example: float = 1.0
    definition: float = 4.0  # Its own likeliest words are read as examples.
    displacing: float = 0.2  # What each example adds to the divisor of that weight.
    counterexample: float = 4.0
    unmarked: float = 0.3  # The other words of an example, as far as the prior doubts them.
    other_type: float = 0.3
    background: float = 0.1
    # Of a phrase or a definition, a word that is less alike by `within` has 1/e of the weight.
    within: float = 0.17
    predicate_within: float = 0.03
    # A background word is as likely as the prior says or, by this share, as its likeness to the
    # nearest positive word says, which gives even odds at `alike`.
    by_nearest: float = 0.5
    alike: float = 0.8
    # How freely a row moves along each of the space's maps.
    by_sense: float = 100.0
    by_word: float = 12.0
    by_context: float = 4.0
    shift: float = -0.7  # Makes the model's one threshold serve these types too.


class RowLabels(NamedTuple):
    """What teaches one row. A row without a `description` starts from "no word is this"."""

    description: Floats | None
    definition: Floats  # [words, hidden]
    examples: Sequence[Encoded]
    counterexamples: Sequence[Encoded]
    spared: np.ndarray | None = None  # [background words]: extra weight on not taking these.


_NEAREST, _NEAR = 5, 50
_NEVER = -6.0  # The log-odds of a row without a description, and of a word that is no predicate.


def fit_rows(space: Space, types: Sequence[RowLabels], tuning: Tuning) -> tuple[Floats, Floats]:
    """Weights [types, hidden] and biases [types]: the log-odds of each type against "not it"."""
    weight, bias = _prior(space, types, tuning)
    vectors, targets, weights = _observations(space, types, tuning, weight, bias)
    basis = _basis(space, tuning)
    features = np.hstack([(vectors - space.mean) @ basis, np.ones_like(vectors[:, :1])])
    logits = vectors @ weight.T + bias

    def gradient(moves: Floats) -> Floats:
        slope: Floats = features.T @ (weights * (sigmoid(logits + features @ moves) - targets))
        return slope

    moves = descend(gradient, np.zeros((len(features.T), len(types)), "f"), steps=40, rate=0.12)
    change = (basis @ moves[:-1]).T
    return weight + change, bias - change @ space.mean + moves[-1] + np.float32(tuning.shift)


def likeness_map(space: Space, tuning: Tuning) -> Floats:
    """[width, hidden]: from a word's vector to what is compared with a description."""
    return np.asarray(space.sense + tuning.word * space.word + tuning.context * space.context, "f")


def _prior(space: Space, types: Sequence[RowLabels], tuning: Tuning) -> tuple[Floats, Floats]:
    maps = likeness_map(space, tuning)
    weight, bias = np.zeros((len(types), len(space.mean)), "f"), np.full(len(types), _NEVER, "f")
    background = space.background - space.mean
    for row, labelled in enumerate(types):
        if labelled.description is not None:
            direction = labelled.description @ maps + tuning.predicate * space.predicate[:-1]
            likeness = np.sort(background @ direction)
            even = tuning.of_nearest * likeness[-_NEAREST:].mean() + tuning.margin
            even += tuning.of_near * likeness[-len(likeness) // _NEAR] + direction @ space.mean
            weight[row], bias[row] = tuning.sharpness * direction, -tuning.sharpness * even
    return weight, bias


def _observations(
    space: Space, types: Sequence[RowLabels], tuning: Tuning, weight: Floats, bias: Floats
) -> list[Floats]:
    """Vectors [words, hidden], and their targets and weights, both [words, types]."""
    parts: list[tuple[Floats, Floats, Floats]] = []

    def add(vectors: Floats, target: np.ndarray, weights: np.ndarray) -> None:
        shape = len(vectors), len(types)
        parts.append((vectors, np.broadcast_to(target, shape), np.broadcast_to(weights, shape)))

    def shares(words: Floats, row: int) -> Floats:
        """Of a phrase, the words that are most like the definition count most. [words, 1]"""
        likeness = words @ weight[row] / tuning.sharpness
        likeness += tuning.predicate_within * space.as_predicate(words).clip(max=2)
        result: Floats = np.exp((likeness - likeness.max()) / tuning.within)[:, None]
        return result

    on_background = np.full((len(space.background), len(types)), tuning.background, "f")
    for row, (labelled, own) in enumerate(zip(types, np.eye(len(types), dtype="f"), strict=True)):
        positive = tuning.example * own + tuning.other_type * (1 - own)
        if len(words := labelled.definition):
            strength = tuning.definition / (1 + len(labelled.examples) * tuning.displacing)
            add(words, own, strength * shares(words, row) * positive)
        for encoded in labelled.examples:
            words = encoded.words[encoded.trigger, :]
            add(words, own, (share := shares(words, row)) / np.sqrt(share.sum()) * positive)
            others = np.delete(encoded.words, encoded.trigger, 0)
            others = others[space.as_predicate(others) > _NEVER]
            doubt = 1 - sigmoid(others @ weight.T + bias)
            add(others, 0 * own, tuning.unmarked * doubt * (1 + own) / 2)
        for encoded in labelled.counterexamples:
            add(encoded.words[encoded.trigger, :], 0 * own, tuning.counterexample * own)
        if labelled.spared is not None:
            on_background[:, row] += labelled.spared
    logits = space.background @ weight.T + bias
    nearest = tuning.sharpness * (_nearest(space, parts, tuning) - tuning.alike)
    add(space.background, sigmoid(logits + tuning.by_nearest * (nearest - logits)), on_background)
    return [np.vstack(column, dtype=np.float32) for column in zip(*parts, strict=True)]


def _nearest(
    space: Space, parts: Sequence[tuple[Floats, Floats, Floats]], tuning: Tuning
) -> Floats:
    """[background words, types]: the likeness to the nearest word that is mostly of the type."""
    maps = likeness_map(space, tuning)
    background = unit((space.background - space.mean) @ maps.T)
    nearest = np.zeros((len(background), parts[0][1].shape[1]), np.float32)
    for vectors, targets, weights in parts:
        if (strength := (targets * weights).max(1, initial=0)).any():
            chosen, row = (
                unit((vectors[strength >= strength.max() / 2] - space.mean) @ maps.T),
                targets[0].argmax(),
            )
            nearest[:, row] = np.maximum(nearest[:, row], (background @ chosen.T).max(1))
    return nearest


def _basis(space: Space, tuning: Tuning) -> Floats:
    """[hidden, hidden]: a move of length 1 in these coordinates is a typical one."""
    sample = space.background[::4] - space.mean
    covariance = 1e-6 * np.eye(len(space.mean))
    freedoms = tuning.by_sense, tuning.by_word, tuning.by_context
    for matrix, freedom in zip((space.sense, space.word, space.context), freedoms, strict=True):
        covariance += freedom * matrix.T @ matrix / np.square(sample @ matrix.T).sum(1).mean()
    return np.linalg.cholesky(covariance).astype(np.float32)
