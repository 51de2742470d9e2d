"""Word saliency (Eq. 3 and 4): integrated gradients of the sentence classifier, in batches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from eventlens.explanation.integrated import completeness_gap, quadrature
from eventlens.model.batches import alike
from eventlens.model.triggers import FIRST_TYPE
from eventlens.networks.network import Network
from eventlens.saliency_ed.attribution.classifier import chosen_logits, sentence_logits
from eventlens.saliency_ed.features import AttributionOptions
from eventlens.text.windows import Floats, Window

BATCH_PIECES = 1536  # Over all the steps and sentences of a pass.
_TIMES_ON_A_GPU = 4  # Its passes cost their launch more than their size.


class AttributionRequest(NamedTuple):
    """Which words make the classifier give this window each of these types?"""

    window: Window
    types: tuple[int, ...]


class Attribution(NamedTuple):
    """One type's attributions, summed over each word's pieces."""

    signed: Floats  # [words], summed over dimensions
    lengths: Floats  # [words], the L2 norm over dimensions
    piece_shares: Floats  # [words], of the sum over all pieces of each one's absolute value
    special: float  # The signed sum of the special pieces, if they move.
    change: float  # In the target, from the baseline to the input.
    steps: int

    @classmethod
    def of(cls, pieces: Floats, window: Window, change: float, steps: int) -> Attribution:
        """From the attributions [pieces, dimensions]."""
        signed = pieces.sum(1)
        shares = np.abs(signed) / max(np.abs(signed).sum(), 1e-30)
        words, by_word = (np.add.reduceat(x, window.firsts)[:-1] for x in (pieces, shares))
        special = float(signed[window.owners < 0].sum())
        return cls(words.sum(1), np.linalg.norm(words, axis=1), by_word, special, change, steps)

    @classmethod
    def unpacked(cls, row: Floats, steps: int) -> Attribution:
        signed, lengths, shares = np.split(row[2:], 3)
        return cls(signed, lengths, shares, float(row[0]), float(row[1]), steps)

    def packed(self) -> Floats:
        return np.hstack([self.special, self.change, *self[:3]], dtype=np.float32)

    @property
    def gap(self) -> float:
        return completeness_gap(float(self.signed.sum()) + self.special, self.change)

    def saliency(self, word_score: str) -> Floats:
        """Each word's share [words]. "paper" is Eq. 4 as printed."""
        if word_score == "pieces":
            return self.piece_shares
        paper = word_score == "paper"
        sizes = np.exp(self.lengths - self.lengths.max()) if paper else np.abs(self.signed)
        return (sizes / max(float(sizes.sum()), 1e-30)).astype(np.float32)


def attribute(
    network: Network, mask_id: int, questions: Sequence[AttributionRequest], how: AttributionOptions
) -> Iterator[list[tuple[int, list[Attribution]]]]:
    """Yield batches of answers, each a question's number and an attribution for each of its types.

    A batch holds windows of one length with equally many types, so nothing is padded. A window's
    types share the forward pass.
    """
    shapes = ((len(window.ids) * how.steps, len(types)) for window, types in questions)
    pieces = BATCH_PIECES * (_TIMES_ON_A_GPU if network.tagger.head.weight.is_cuda else 1)
    for batch in alike(shapes, pieces):
        answers = _attribute(network, mask_id, [questions[n] for n in batch], how, pieces)
        yield list(zip(batch, answers, strict=True))


@torch.enable_grad()
def _attribute(
    network: Network,
    mask_id: int,
    questions: Sequence[AttributionRequest],
    how: AttributionOptions,
    at_once: int,
) -> list[list[Attribution]]:
    windows = [question.window for question in questions]
    table = network.tagger.encoder.get_input_embeddings().weight.detach()
    device = table.device
    classes = torch.tensor([question.types for question in questions], device=device) + FIRST_TYPE
    # A window with fewer words repeats its last, which changes no maximum.
    width = max(map(len, windows))
    rows = [np.pad(w.rows[:-1], (0, width + 1 - len(w)), "edge") for w in windows]
    rows_tensor = torch.from_numpy(np.stack(rows)).to(device)
    real = torch.from_numpy(np.stack([w.owners >= 0 for w in windows])).to(device)
    moving = real | (how.word_score == "pieces")
    end = table[torch.from_numpy(np.stack([w.ids for w in windows])).to(device)]
    start = torch.where(moving[..., None], table[mask_id] * (how.baseline == "mask"), end)
    change = end - start

    def targets(points: Tensor) -> list[Tensor]:
        """For each column of `classes`, the target [points * windows]."""
        tiled = rows_tensor.repeat(len(points), 1), classes.repeat(len(points), 1)
        return _targets(network, points.flatten(0, 1), *tiled, how.target)

    slopes = torch.zeros(classes.shape[1], *change.shape, device=device)
    for positions, shares in quadrature(how.steps, max(1, at_once // real.numel())):
        along = torch.from_numpy(positions).to(device)[:, None, None, None]
        points = (start + along * change).requires_grad_()
        for total, target in zip(slopes, targets(points), strict=True):
            [gradient] = torch.autograd.grad(target.sum(), points, retain_graph=True)
            total += torch.tensordot(torch.from_numpy(shares).to(device), gradient, 1)
    with torch.no_grad():
        low, high = torch.stack(targets(torch.stack([start, end])), 1).chunk(2)
    by_piece, changes = (slopes * change).transpose(0, 1).cpu().numpy(), (high - low).tolist()
    return [
        [
            Attribution.of(of_type, window, difference, how.steps)
            for of_type, difference in zip(pieces, differences, strict=True)
        ]
        for window, pieces, differences in zip(windows, by_piece, changes, strict=True)
    ]


def _targets(
    network: Network, pieces: Tensor, rows: Tensor, classes: Tensor, target: str
) -> list[Tensor]:
    """log p(T); for "paper", Eq. 2's loss over all types against T alone."""
    if target != "paper":
        return [functional.logsigmoid(x) for x in chosen_logits(network, pieces, rows, classes)]
    logits = sentence_logits(network.tagger, pieces, rows)
    absent = functional.softplus(logits[:, FIRST_TYPE:]).sum(1, keepdim=True)
    losses = (absent - logits.gather(1, classes)) / (logits.shape[1] - FIRST_TYPE)
    return list(losses.unbind(1))
