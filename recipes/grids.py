"""Fixes the int8 levels of some matrices' inputs, so that detection need not find their range."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from eventlens.networks.network import Network
from eventlens.networks.quantisation import Grid, quantised_modules
from recipes.prune import inputs_of

_WHOLE = 0.999  # The share of vectors that are clipped nowhere. The rest would make levels coarse.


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
