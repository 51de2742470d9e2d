"""Scores a network on dev after each epoch, and finds the thresholds at which it does best."""

from collections.abc import Callable, Hashable, Sequence
from statistics import fmean
from typing import NamedTuple

import msgspec
import numpy as np
import torch

from eventlens.model.arguments import RoleSpan, decode_arguments
from eventlens.model.triggers import FIRST_TYPE, IGNORED, Trigger, decode_triggers
from eventlens.networks.network import Network
from eventlens.networks.reader import best_roles
from eventlens.scoring.metrics import Tally
from eventlens.text.windows import Floats
from eventlens.training.batches import Collator, group
from eventlens.training.examples import Example
from eventlens.training.objective import run

_THRESHOLDS = [step / 20 for step in range(2, 15)]
DEFAULT_THRESHOLDS = {"threshold": 0.3, "role_threshold": 0.3}
"""For a dev set that is too small to choose by."""
_TIE = 0.1  # Points of F1 that dev cannot tell apart.
Labels = list[tuple[str, Hashable]]


class Validation(msgspec.Struct, frozen=True):
    """Dev scores in percent, by task, and the thresholds that gave them."""

    scores: dict[str, float]
    thresholds: dict[str, float]

    @property
    def quality(self) -> float:
        """The one figure by which the best epoch is chosen."""
        return fmean(self.scores.values()) if self.scores else 0.0


class Outputs(NamedTuple):
    """What a network says about some examples, beside their labels."""

    words: list[tuple[Example, Floats]]  # Probabilities [words, classes].
    spans: list[tuple[list[RoleSpan], list[RoleSpan]]]  # Each event's gold and predicted roles.
    errors: list[float]  # On `happened`.


def validate(
    network: Network, examples: Sequence[Example], collate: Collator, *, choose: bool = True
) -> Validation:
    """Trigger F1, role F1 given the gold triggers, and closeness on `happened`, where labelled.

    Unless it may `choose`, the thresholds are the default ones.
    """
    words, spans, errors = outputs(network, examples, collate)
    result = Validation({}, {})
    if any((example.classes >= FIRST_TYPE).any() for example, _ in words):
        task, *best = network.tagger.dev_score(words) or (
            "triggers",
            *best_for_triggers(words, choose=choose),
        )
        result.scores[task], result.thresholds["threshold"] = best
    if spans:
        result.scores["roles"], result.thresholds["role_threshold"] = best_threshold(
            spans, _role_labels, _THRESHOLDS if choose else [DEFAULT_THRESHOLDS["role_threshold"]]
        )
    if errors:
        result.scores["happened"] = 100 * (1 - fmean(errors))
    return result


@torch.no_grad()
def outputs(network: Network, examples: Sequence[Example], collate: Collator) -> Outputs:
    network.eval()
    random = np.random.default_rng(0)
    words: list[tuple[Example, Floats]] = []
    spans: list[tuple[list[RoleSpan], list[RoleSpan]]] = []
    errors: list[float] = []
    for members in group(examples, 1024, random):
        batch = collate(members, random)
        output = run(network, batch)
        for example, logits in zip(members, output.classes, strict=True):
            if example.teaches_triggers:
                words.append((example, network.tagger.probabilities(logits, len(example.window))))
        if batch.events is None or output.happened is None:
            continue
        targets = batch.events.targets
        for target, happened in zip(targets, output.happened.sigmoid().tolist(), strict=True):
            if target.happened is not None:
                errors.append(abs(target.happened - happened))
        if output.spans is not None:
            scores, roles = (tensor.cpu().numpy() for tensor in best_roles(output.spans))
            spans += [
                (target.arguments, decode_arguments(scores[index], roles[index], min(_THRESHOLDS)))
                for index, target in enumerate(targets)
                if target.arguments is not None
            ]
    return Outputs(words, spans, errors)


def best_for_triggers(
    words: Sequence[tuple[Example, Floats]], *, choose: bool = True
) -> tuple[float, float]:
    """The best F1 and its threshold, from each example's probabilities [words, classes]."""
    return best_threshold(
        [(example, example.triggers(), probabilities) for example, probabilities in words],
        _trigger_labels,
        _THRESHOLDS if choose else [DEFAULT_THRESHOLDS["threshold"]],
    )


def trigger_tally(words: Sequence[tuple[Example, Floats]], threshold: float) -> Tally:
    tally = Tally()
    for example, probabilities in words:
        tally.add(*_trigger_labels((example, example.triggers(), probabilities), threshold))
    return tally


def best_threshold[Item](
    items: Sequence[Item],
    labels: Callable[[Item, float], tuple[Labels, Labels]],
    thresholds: Sequence[float] = _THRESHOLDS,
) -> tuple[float, float]:
    """The highest micro F1 on dev, and the threshold that gives it.

    `labels` gives an item's gold labels, and those that are predicted at a threshold.
    """

    def f1(threshold: float) -> float:
        tally = Tally()
        for item in items:
            tally.add(*labels(item, threshold))
        return tally.micro().f1

    scores = [(f1(threshold), threshold) for threshold in thresholds]
    tied = [pair for pair in scores if pair[0] >= max(scores)[0] - _TIE]
    # The middle of a plateau; of two, the lower, since a miss is harder to notice than a false hit.
    return tied[(len(tied) - 1) // 2]


def _trigger_labels(
    item: tuple[Example, list[Trigger], Floats], threshold: float
) -> tuple[Labels, Labels]:
    example, gold, probabilities = item
    predicted = decode_triggers(probabilities, example.window.owned, threshold)
    return (
        [(str(t.type), t.words) for t in gold],
        [(str(t.type), t.words) for t in predicted if example.classes[t.words.start] != IGNORED],
    )


def _role_labels(
    item: tuple[list[RoleSpan], list[RoleSpan]], threshold: float
) -> tuple[Labels, Labels]:
    gold, predicted = item
    return (
        [(str(span.role), span.words) for span in gold],
        [(str(span.role), span.words) for span in predicted if span.score >= threshold],
    )
