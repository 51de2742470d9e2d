"""The reader's vectors for a type's roles: each starts from its slot or name, and is moved.

A span's logit for a role is linear in the role's vector, so examples fit it by logistic regression.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from eventlens.schemas.descent import descend
from eventlens.text.windows import Floats, Ints


class RoleTuning(NamedTuple):
    """How freely each part of a role's vector moves."""

    by_features: float = 0.2
    by_words: float = 1.0
    by_bias: float = 2.0
    argument: float = 1.5  # The weight of a marked span, where any other has 1.
    partial: float = 0.1  # That of a span that overlaps a marked one.


class Role(NamedTuple):
    vector: Floats
    slot: str | None
    bias: float = 0.0


class Spans:
    """All the spans of one example, with the terms from which the reader scores them."""

    def __init__(
        self, features: Floats, pairs: Floats, arguments: Sequence[tuple[str, range]], mean: Floats
    ) -> None:
        """`features` end in each word's vector from the tagger, whose `mean` is given."""
        self.mean = mean
        self.arguments, self.firsts, self.lasts = arguments, *np.triu_indices(len(features))
        self.pairs = pairs[self.firsts, self.lasts]
        third = (features.shape[1] - len(mean)) // 3
        self._first, self._last, inside = np.split(features, [third, 2 * third], 1)
        self._totals = np.vstack([0 * inside[:1], inside.cumsum(0)])
        self._lengths = (self.lasts + 1 - self.firsts).astype(np.float32)[:, None]

    def features(self, spans: Ints) -> Floats:
        """[spans, features]: of the first word, of the last, and the mean of all."""
        firsts, lasts = self.firsts[spans], self.lasts[spans]
        inside = (self._totals[lasts + 1] - self._totals[firsts]) / self._lengths[spans]
        return np.hstack([self._first[firsts], self._last[lasts], inside])

    def logits(self, vectors: Floats) -> Floats:
        """[spans, roles], for role vectors [roles, features]."""
        width = self._first.shape[1]
        of_first, of_last, of_inside = np.split(vectors.T, [width, 2 * width])
        totals = self._totals @ of_inside
        inside = (totals[self.lasts + 1] - totals[self.firsts]) / self._lengths
        ends = (self._first @ of_first)[self.firsts] + (self._last @ of_last)[self.lasts]
        logits: Floats = self.pairs[:, None] + ends + inside
        return logits

    def shared(self, words: range) -> Floats:
        """[spans]: the words that a span has in common with these, as a share of both's."""
        both = np.minimum(self.lasts + 1, words.stop) - np.maximum(self.firsts, words.start)
        shares: Floats = both.clip(min=0) / (self._lengths[:, 0] + len(words) - both.clip(min=0))
        return shares


_CANDIDATES = 80  # Of each example, the spans that are likeliest to be mistaken for an argument.
_FILLS_SLOT, _SHARES_SLOT = 0.35, 0.6


def likely_slots(examples: Sequence[Spans], known: Mapping[str, Role]) -> dict[str, str]:
    """For each role in the examples, the slot that the model gives to most of its spans."""
    slots = [role.slot for role in known.values()]
    vectors = np.stack([role.vector for role in known.values()])
    votes: dict[str, list[Floats]] = {}
    for spans in examples:
        probabilities = _probabilities(spans.logits(vectors))
        for role, words in spans.arguments:
            votes.setdefault(role, []).append(probabilities[spans.shared(words) >= 0.3].max(0))
    means = {role: np.mean(of_role, 0) for role, of_role in votes.items()}
    found: dict[str, str] = {}
    for role, mean in sorted(means.items(), key=lambda item: -item[1].max()):
        slot = slots[mean.argmax()]
        if slot and mean.max() > (_SHARES_SLOT if slot in found.values() else _FILLS_SLOT):
            found[role] = slot
    return found


def fit_roles(
    examples: Sequence[Spans], priors: Mapping[str, Role], tuning: RoleTuning
) -> dict[str, Role]:
    """`priors` are those of the roles in the examples. A span that is not marked has none."""
    names, start = list(priors), np.stack([role.vector for role in priors.values()])
    usual = np.append(np.zeros(start.shape[1] - len(examples[0].mean), "f"), examples[0].mean)
    scales = np.full(len(usual) + 1, tuning.by_features, np.float32)
    scales[-1 - len(examples[0].mean) :], scales[-1] = tuning.by_words, tuning.by_bias
    moves = np.zeros((len(scales), len(names)), np.float32)

    def moved() -> tuple[Floats, Floats]:
        change = (moves * scales[:, None]).T
        return start + change[:, :-1], change[:, -1] - change[:, :-1] @ usual

    chosen: list[Ints] = [np.zeros(0, int)] * len(examples)
    for _ in range(2):  # The second round also has the spans that the first one made likely.
        (vectors, biases), parts = moved(), []
        for number, spans in enumerate(examples):
            likely = np.argsort(-(spans.logits(vectors) + biases).max(1))
            marked = [int(spans.shared(words).argmax()) for _, words in spans.arguments]
            chosen[number] = np.union1d(chosen[number], [*likely[:_CANDIDATES], *marked])
            parts.append(_observations(spans, chosen[number], names, tuning))
        features, pairs, targets, weights = map(np.vstack, zip(*parts, strict=True))
        moves = _moves(
            features - usual, features @ start.T + pairs, targets, weights, scales, moves
        )
    fitted = zip(names, *moved(), strict=True)
    return {name: Role(vector, priors[name].slot, bias) for name, vector, bias in fitted}


def _observations(
    spans: Spans, chosen: Ints, names: Sequence[str], tuning: RoleTuning
) -> tuple[Floats, ...]:
    targets, weights = np.zeros((len(chosen), len(names)), "f"), np.ones((len(chosen), 1), "f")
    for role, words in spans.arguments:
        shared = spans.shared(words)[chosen]
        weights[(shared > 0) & ~targets.any(1)] = tuning.partial
        targets[shared == 1] = [name == role for name in names]
        weights[shared == 1] = tuning.argument
    return spans.features(chosen), spans.pairs[chosen, None], targets, weights


def _moves(
    features: Floats,
    logits: Floats,
    targets: Floats,
    weights: Floats,
    scales: Floats,
    start: Floats,
) -> Floats:
    scaled = np.hstack([features, np.ones_like(weights)]) * scales

    def gradient(moves: Floats) -> Floats:
        slope: Floats = scaled.T @ (weights * (_probabilities(logits + scaled @ moves) - targets))
        return slope

    return descend(gradient, start, steps=30, rate=0.15)


def _probabilities(logits: Floats) -> Floats:
    """Of each role [spans, roles], beside "no role", whose logit is 0."""
    most = logits.max(1, keepdims=True).clip(min=0)
    sizes = np.exp(logits - most)
    probabilities: Floats = sizes / (sizes.sum(1, keepdims=True) + np.exp(-most))
    return probabilities
