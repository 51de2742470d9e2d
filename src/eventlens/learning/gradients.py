"""Gradients of a trigger's score, as the callable that integrated gradients takes."""

import numpy as np
import torch

from eventlens.data.windows import Floats, Window
from eventlens.detection.folder import ModelFolder
from eventlens.explanation.integrated import Path
from eventlens.learning.weights import load_network


class Gradients:
    """A model folder's tagger in PyTorch."""

    def __init__(self, folder: ModelFolder) -> None:
        self._tagger = load_network(folder).tagger.requires_grad_(False)
        self._mask_id = folder.config.mask_id

    def __call__(self, window: Window, trigger: range, label: int, against: int | None) -> Path:
        """The straight path from the trigger alone to the whole window, with words as units.

        Only the embeddings of context words move; special pieces and positions stay. The output
        is the probability of the class `label`, or its log-odds `against` another.
        """
        table = self._tagger.encoder.get_input_embeddings()
        start = table(torch.from_numpy(window.masked(window.mask_of(trigger), self._mask_id)))
        change = table(torch.from_numpy(window.ids)) - start
        row = int(window.firsts[trigger.start])

        @torch.enable_grad()
        def path(positions: Floats) -> tuple[Floats, Floats]:
            # With a position for each piece, its gradient is the sum over that piece's dimensions.
            along = torch.from_numpy(positions)[:, None].repeat(1, len(start)).requires_grad_()
            vectors = self._tagger.encode(
                start + along[..., None] * change, torch.full((len(along), 1), row)
            )
            logits = self._tagger.classify(vectors)[:, 0]
            outputs = (
                logits.softmax(-1)[:, label]
                if against is None
                else logits[:, label] - logits[:, against]
            )
            [slopes] = torch.autograd.grad(outputs.sum(), along)
            return outputs.detach().numpy(), np.add.reduceat(slopes.numpy(), window.firsts, 1)[
                :, :-1
            ]

        return path
