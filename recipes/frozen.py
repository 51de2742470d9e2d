"""Vectors from the frozen sentence encoder: the targets that the tagger's words learn to match."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.functional import normalize

from eventlens.networks.padding import padded
from eventlens.networks.weights import load_pretrained
from eventlens.training.optimiser import mixed_precision
from eventlens.training.settings import DEFAULT_ENCODER

_LEAST_COUNT = 3
_RARE = 3e-4  # A word of this frequency has half the weight of a rare one.
_BATCH_PIECES, _LONGEST = 2048, 64


@torch.no_grad()
def encode(texts: Sequence[str], work: Path) -> Tensor:
    """Unit vectors [texts, width]. They are kept in the `work` folder, under a sum of the texts."""
    file = work / f"frozen-{zlib.crc32(repr(list(texts)).encode()):08x}.safetensors"
    if not file.exists():
        encoder, tokenizer, _ = load_pretrained(DEFAULT_ENCODER, None)
        tokenizer.no_padding()
        tokenizer.enable_truncation(_LONGEST)
        pieces = [np.array(encoded.ids) for encoded in tokenizer.encode_batch(list(texts))]
        waiting = sorted(range(len(texts)), key=lambda number: -len(pieces[number]))
        vectors = torch.zeros(len(texts), encoder.config.hidden_size)
        while waiting:
            size = _BATCH_PIECES // len(pieces[waiting[0]])
            batch, waiting = waiting[:size], waiting[size:]
            ids = padded([pieces[number] for number in batch])
            with mixed_precision(ids.device):
                states = encoder(ids, attention_mask=ids > 0).last_hidden_state
            vectors[batch] = normalize((states.float() * (ids > 0)[..., None]).sum(1))
        save_file({"vectors": vectors.half()}, file)
    return load_file(file)["vectors"].float()


class Vocabulary:
    """A vector for each word on its own, and a weight that is low for a common word.

    Row 0 stands for a word that is too rare, or is no word, and has no weight.
    """

    def __init__(self, words: Iterable[str], work: Path) -> None:
        counts = Counter(words)
        kept = sorted(w for w, count in counts.items() if count >= _LEAST_COUNT and w.isalpha())
        self.rows = {word: row for row, word in enumerate(kept, 1)}
        vectors = encode(["", *kept], work)
        self.vectors = normalize(vectors - vectors.mean(0))
        total = counts.total()
        self.weights = torch.tensor([0, *(_RARE / (_RARE + counts[w] / total) for w in kept)])
