"""Gradients of a trigger's score, as the callable that integrated gradients takes."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from eventlens.data.windows import Floats, Window
from eventlens.detection.ensemble import member_classes
from eventlens.detection.folder import ModelFolder
from eventlens.detection.layout import OWNER, lay_out
from eventlens.detection.triggers import NO_EVENT
from eventlens.explanation.integrated import Path
from eventlens.learning.crf import log_likelihood
from eventlens.learning.weights import load_network

_Scorer = Callable[[Tensor, int], Tensor]
"""Maps each word's position [points, words] and a class to its log-probability [points]."""


class Gradients:
    """A model folder's taggers in PyTorch."""

    def __init__(self, folder: ModelFolder) -> None:
        self._members = [
            (WordScorer(network), member_classes(folder.config, network.config))
            for network in folder.networks
        ]

    def __call__(self, window: Window, trigger: range, label: int, against: int | None) -> Path:
        """The straight path from the trigger alone to the whole window, with words as units.

        Only the embeddings of context words move; special pieces and positions stay. The output
        is the probability of the class `label`, or its log-odds `against` another.
        """
        scorers = [(member(window, trigger), classes) for member, classes in self._members]

        def log_probability(along: Tensor, label: int) -> Tensor:
            own = [score(along, known.index(label)) for score, known in scorers if label in known]
            return torch.stack(own).amin(0) if label == NO_EVENT else torch.stack(own).amax(0)

        @torch.enable_grad()
        def path(positions: Floats) -> tuple[Floats, Floats]:
            # With a position for each word, its gradient is the sum over its pieces' dimensions.
            along = torch.from_numpy(positions)[:, None].repeat(1, len(window)).requires_grad_()
            own = log_probability(along, label)
            outputs = own.exp() if against is None else own - log_probability(along, against)
            [slopes] = torch.autograd.grad(outputs.sum(), along)
            return outputs.detach().numpy(), slopes.numpy()

        return path


class WordScorer:
    """One network's score for a trigger, as the context words move from the mask to themselves."""

    def __init__(self, folder: ModelFolder) -> None:
        self._tagger, self._config = (
            load_network(folder).tagger.requires_grad_(False),
            folder.config,
        )

    def __call__(self, window: Window, trigger: range) -> _Scorer:
        tagger, layout = self._tagger, lay_out(self._config, window, trigger.start)
        table = tagger.encoder.get_input_embeddings()
        alone = window.masked(window.mask_of(trigger), self._config.mask_id)
        start = table(torch.from_numpy(layout.arrange(alone)))
        change = table(torch.from_numpy(layout.arrange(window.ids))) - start
        marks = None if layout.marks is None else torch.from_numpy(layout.marks)
        owners = torch.from_numpy(window.owners) if marks is None else marks[:, OWNER]
        chained = tagger.transitions is not None
        rows = torch.from_numpy(window.firsts[:-1] if chained else window.firsts[[trigger.start]])

        def score(along: Tensor, label: int) -> Tensor:
            points = len(along)
            logits = tagger.classify(
                tagger.encode(
                    start + along[:, owners, None] * change,
                    rows.expand(points, -1),
                    marks=None if marks is None else marks.expand(points, -1, -1),
                )
            )
            if tagger.transitions is None:
                return logits[:, 0].log_softmax(-1)[:, label]
            classes = torch.from_numpy(np.where(np.arange(len(rows)) == trigger.start, label, -1))
            lengths = torch.full((points,), len(rows))
            return log_likelihood(logits, tagger.transitions, classes.expand(points, -1), lengths)

        return score
