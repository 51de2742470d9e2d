"""The network's output on a batch, and its loss."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from eventlens.model.triggers import FIRST_TYPE, IGNORED
from eventlens.networks.network import Network
from eventlens.networks.reader import role_log_probabilities
from eventlens.training.batches import Batch
from eventlens.training.examples import Example


@dataclass(frozen=True, slots=True)
class Output:
    """Logits. The last two are None where the batch has nothing to compare them with."""

    classes: Tensor  # [windows, words, classes], as the tagger gives them
    happened: Tensor | None = None  # [events]
    spans: Tensor | None = None  # [events, roles, first word, last word]


def run(network: Network, batch: Batch) -> Output:
    """One forward pass."""
    classes, vectors = network.tagger.run(
        batch.ids, batch.rows, batch.attended, batch.marks, batch.lengths
    )
    reader, events = network.reader, batch.events
    if reader is None or events is None or vectors is None:
        return Output(classes)
    vectors = reader.contextualise(vectors, batch.lengths)
    states, happened = reader.read(vectors, batch.lengths, events.sentences, events.triggers)
    if all(target.arguments is None for target in events.targets):
        return Output(classes, happened.float())
    # Span scores are differences of running sums, which bf16 is too coarse for.
    with torch.autocast(states.device.type, enabled=False):
        spans = reader.score_spans(states.float(), batch.lengths[events.sentences], events.roles)
    return Output(classes, happened.float(), spans)


def class_weights(examples: Sequence[Example], classes: int, power: float) -> Tensor:
    """Weights [classes] that lift the types rarer than average, and leave the others at 1."""
    labels = np.concatenate([example.classes for example in examples])
    counts = np.bincount(labels[labels != IGNORED], minlength=classes)[FIRST_TYPE:].clip(min=1)
    weights = (counts.mean() / counts).clip(min=1) ** power
    return torch.tensor([1.0] * FIRST_TYPE + weights.tolist())


def loss(network: Network, output: Output, batch: Batch, weights: Tensor) -> Tensor:
    """The sum over all labels, so that each counts the same whatever shares its batch."""
    total = network.tagger.loss(output.classes, batch.classes, batch.lengths, weights)
    if batch.events is None or output.happened is None:
        return total
    targets = batch.events.targets
    known = [index for index, target in enumerate(targets) if target.happened is not None]
    if known:
        truth = output.happened.new_tensor([targets[index].happened for index in known])
        total = total + 2 * functional.binary_cross_entropy_with_logits(
            output.happened[known], truth, reduction="sum"
        )
    if output.spans is not None:
        roles = np.zeros((len(targets), *output.spans.shape[2:]), np.int64)
        for index, target in enumerate(targets):
            if target.arguments is None:
                roles[index] = IGNORED
            for span in target.arguments or ():
                roles[index, span.words.start, span.words.stop - 1] = 1 + span.role
        total = total + functional.nll_loss(
            role_log_probabilities(output.spans),
            torch.from_numpy(roles).to(total.device),
            ignore_index=IGNORED,
            reduction="sum",
        )
    return total
