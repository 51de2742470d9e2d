"""Narrows the feed-forward blocks of the event reader's layers, with no further training."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from eventlens.detection.config import ModelConfig
from eventlens.learning.batches import Collator, group
from eventlens.learning.examples import Example
from eventlens.learning.network import Network

_AT_ONCE = 128
_RIDGE = 1e-5


@torch.no_grad()
def prune(
    network: Network, config: ModelConfig, sample: Sequence[Example], neurons: int
) -> ModelConfig:
    """Drop the neurons that others can best stand in for, and refit the rest by least squares."""
    reader: Any = network.reader
    for layer, activations in zip(
        reader.layers, _activations(network, config, sample), strict=True
    ):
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
        up.weight, up.bias, down.weight = map(
            nn.Parameter, (up.weight[kept], up.bias[kept], refitted)
        )
    return msgspec.structs.replace(config, reader_neurons=neurons)


def _activations(network: Network, config: ModelConfig, sample: Sequence[Example]) -> list[Tensor]:
    """For each layer, its feed-forward neurons' outputs [words, neurons]."""
    reader: Any = network.reader
    seen: dict[nn.Module, list[Tensor]] = {layer.intermediate: [] for layer in reader.layers}
    hooks = [
        module.register_forward_hook(
            lambda module, _, output: seen[module].append(output.flatten(0, 1))
        )
        for module in seen
    ]
    random, collate = (
        np.random.default_rng(0),
        Collator(config, network.pad_id, torch.device("cpu")),
    )
    for members in group(sample, 1024, random):
        batch = collate(members, random)
        reader.contextualise(
            network.tagger.encode(batch.ids, batch.rows, batch.attended), batch.lengths
        )
    for hook in hooks:
        hook.remove()
    return [torch.cat(outputs) for outputs in seen.values()]
