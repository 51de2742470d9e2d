"""Narrows an encoder's feed-forward blocks, and watches what its matrices are given."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

_AT_ONCE = 192
_RIDGE = 1e-5


@torch.no_grad()
def prune(encoder: Any, sample: Sequence[Tensor], neurons: int) -> None:
    """Leave so many neurons in each layer, judging by a `sample` of ids [sentences, pieces]."""
    layers = encoder.encoder.layer
    activations = inputs_of([layer.output.dense for layer in layers], encoder, sample)
    for layer, seen in zip(layers, activations, strict=True):
        _narrow(layer, seen, neurons)
    encoder.config.intermediate_size = neurons


def _narrow(layer: Any, activations: Tensor, neurons: int) -> None:
    """Drop the neurons that others can best stand in for, and refit the rest by least squares."""
    up, down = layer.intermediate.dense, layer.output.dense
    mean, covariance = activations.mean(0), torch.cov(activations.T).double()
    kept = torch.arange(len(mean))
    while True:
        inverse = torch.linalg.inv(covariance[kept][:, kept] + _RIDGE * torch.eye(len(kept)))
        refitted = (down.weight.double() @ covariance[:, kept] @ inverse).float()
        if len(kept) == neurons:
            break
        harm = refitted.square().sum(0) / inverse.diag()
        kept = kept[harm.argsort()[min(_AT_ONCE, len(kept) - neurons) :]]
    down.bias += down.weight @ mean - refitted @ mean[kept]
    up.weight, up.bias, down.weight = map(nn.Parameter, (up.weight[kept], up.bias[kept], refitted))


@torch.no_grad()
def inputs_of(
    modules: Sequence[nn.Module],
    encoder: nn.Module,
    sample: Iterable[Tensor],
    keep: Callable[[Tensor], Tensor] = lambda rows: rows,
) -> list[Tensor]:
    """What each of the encoder's `modules` is given on a sample: `keep` of [pieces, neurons]."""
    seen: dict[nn.Module, list[Tensor]] = {module: [] for module in modules}
    hooks = [
        module.register_forward_pre_hook(
            lambda module, given: seen[module].append(keep(given[0].flatten(0, 1)))
        )
        for module in seen
    ]
    for ids in sample:
        encoder.eval()(ids)
    for hook in hooks:
        hook.remove()
    return [torch.cat(inputs) for inputs in seen.values()]
