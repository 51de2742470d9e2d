"""A linear-chain CRF's likelihood. `detection.crf` has its marginals."""

import torch
from torch import Tensor


def log_likelihood(logits: Tensor, transitions: Tensor, classes: Tensor, lengths: Tensor) -> Tensor:
    """The log-probability [windows] of `classes` [windows, words], given `logits` [..., classes].

    A word with a negative class may have any.
    """
    emissions = logits.log_softmax(-1)
    numbers = torch.arange(logits.shape[-1], device=logits.device)
    allowed = (classes[..., None] == numbers) | (classes[..., None] < 0)
    both = torch.cat([emissions.masked_fill(~allowed, -torch.inf), emissions])
    given, total = _log_partition(both, transitions, lengths.repeat(2)).chunk(2)
    return given - total


def _log_partition(emissions: Tensor, transitions: Tensor, lengths: Tensor) -> Tensor:
    """The forward algorithm on rescaled probabilities, so that a step is one matrix product."""
    peaks = emissions.amax(-1).detach()
    potentials, state, sums = transitions.exp(), None, []
    for own in (emissions - peaks[..., None]).exp().unbind(1):
        state = own if state is None else state @ potentials * own
        sums.append(state.sum(-1))
        state = state / sums[-1][:, None]
    real = torch.arange(emissions.shape[1], device=lengths.device) < lengths[:, None]
    return ((torch.stack(sums, 1).log() + peaks) * real).sum(1)
