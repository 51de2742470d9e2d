"""Makes a trigger's score mean what it says, by changing the head's own weights."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from eventlens.data.windows import Floats
from eventlens.detection.triggers import NO_EVENT
from eventlens.learning.examples import IGNORED, Example
from eventlens.learning.network import Network

_PRIOR = 4.0  # Holds both numbers near "no change" when dev is small, or has no mistake.


def calibrate(network: Network, words: Sequence[tuple[Example, Floats]]) -> None:
    """Fit a temperature, and a shift of "no event", to dev's probabilities [words, classes].

    Folded into the head, they cost nothing, and explanations add up to the calibrated score.
    """
    complete = [(example.classes, own) for example, own in words if example.has_negatives]
    if not complete:
        return
    classes, probabilities = (
        torch.from_numpy(np.concatenate(p)) for p in zip(*complete, strict=True)
    )
    scale, shift = fit_scaling(probabilities.clamp(min=1e-30).log(), classes)
    head = network.tagger.head
    with torch.no_grad():
        head.weight *= scale
        head.bias *= scale
        head.bias[NO_EVENT] += shift


@torch.enable_grad()
def fit_scaling(logits: Tensor, classes: Tensor) -> tuple[float, float]:
    """The factor on `logits` [words, classes] and the shift that make `classes` likeliest."""
    change = torch.zeros(2, requires_grad=True)
    no_event = torch.arange(logits.shape[1]) == NO_EVENT
    optimiser = torch.optim.LBFGS([change], max_iter=12, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        scaled = logits * change[0].exp() + change[1] * no_event
        total = functional.cross_entropy(scaled, classes, ignore_index=IGNORED, reduction="sum")
        total = total + _PRIOR * change.square().sum()
        total.backward()  # type: ignore[no-untyped-call]
        return total

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    return change[0].exp().item(), change[1].item()
