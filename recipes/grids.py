"""Prepares the matrices' inputs for int8: less rounding noise, and some fixed levels for speed."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from eventlens.networks.network import Network
from eventlens.networks.quantisation import Grid, quantised_modules
from recipes.prune import inputs_of

_WHOLE = 0.999  # The share of vectors that are clipped nowhere. The rest would make levels coarse.


@torch.no_grad()
def centre_inputs(network: Network, sample: Sequence[Tensor]) -> None:
    """Move the mean of each normalised vector into the biases after it. No output changes.

    A few neurons are always far from zero, and would make the levels coarse for all the others.
    """
    layers = network.tagger.encoder.encoder.layer
    places = [
        (layer.attention.output.LayerNorm, [layer.intermediate.dense], layer.output.dense)
        for layer in layers
    ]
    for lower, layer in pairwise(layers):
        own = layer.attention.self
        readers = [own.query, own.key, own.value]
        places.append((lower.output.LayerNorm, readers, layer.attention.output.dense))
    seen = inputs_of([readers[0] for _, readers, _ in places], network.tagger.encoder, sample)
    for (norm, readers, residual), vectors in zip(places, seen, strict=True):
        mean = vectors.mean(0)
        norm.bias -= mean
        residual.bias += mean
        for reader in readers:
            reader.bias += reader.weight @ mean


@torch.no_grad()
def fix_grids(network: Network, sample: Sequence[Tensor]) -> None:
    """Only before and after attention.

    The other inputs have outliers, and fixed levels for them would double the noise in a score.
    """

    def ends(rows: Tensor) -> Tensor:
        return torch.stack([-rows.amin(1), rows.amax(1)], 1)

    matrices = [
        module
        for name, module in quantised_modules(network).items()
        if isinstance(module, nn.Linear) and "attention" in name
    ]
    seen = inputs_of(matrices, network.tagger.encoder, sample, ends)
    for matrix, ranges in zip(matrices, seen, strict=True):
        below, above = ranges.quantile(_WHOLE, 0).clamp(min=0).tolist()
        step = (below + above) / 255
        vars(matrix)["grid"] = Grid(step, round(below / step))
