"""The network: a tagger for triggers and, on its word vectors, a reader for each event."""

from typing import Any

import torch
from torch import Tensor, nn

from eventlens.detection.config import ModelConfig
from eventlens.detection.layout import OWNER, SALIENT, SEGMENT
from eventlens.detection.triggers import FIRST_TYPE
from eventlens.errors import UsageError
from eventlens.learning.reader import EventReader
from eventlens.learning.recurrent import RecurrentEncoder

# Encoders whose layers stand alone: each maps vectors and a mask to vectors.
BERT_FAMILY = ("bert", "roberta", "xlm-roberta", "camembert", "electra")


class Tagger(nn.Module):
    """Classifies each word from the vector of its first piece; DMBERT, from a pooled vector."""

    def __init__(self, encoder: Any, config: ModelConfig) -> None:
        super().__init__()
        self.encoder: Any = encoder
        classes = FIRST_TYPE + len(config.types)
        self.pools = bool(config.markers)
        self.masks_self = config.features is not None and config.features.masked_attention
        if self.masks_self and not self.is_bert:
            raise UsageError(
                f"--masked-attention cannot reach into a {self.encoder.config.model_type} encoder. "
                f"Drop the option, or use one of: {', '.join(BERT_FAMILY)}."
            )
        self.dropout = nn.Dropout(0.1)
        self.head = nn.Linear(self.encoder.config.hidden_size * (1 + self.pools), classes)
        # Two rows for the saliency bit and two for the segment. From zero, they do no harm.
        width = self.encoder.get_input_embeddings().embedding_dim
        marked = self.pools or config.features is not None
        self.marks = nn.Parameter(torch.zeros(2, 2, width)) if marked else None
        crf = config.architecture == "crf"
        self.transitions = nn.Parameter(torch.zeros(classes, classes)) if crf else None

    def encode(
        self,
        pieces: Tensor,
        rows: Tensor,
        attended: Tensor | None = None,
        marks: Tensor | None = None,
    ) -> Tensor:
        """Vectors [windows, rows, neurons] of the pieces that `rows` [windows, rows] picks.

        `pieces` holds ids [windows, pieces] or, for gradients, embeddings [windows, pieces, width].
        `marks` [windows, pieces, 3] is from the model's `Layout`.
        """
        if self.marks is None or marks is None:
            return self._vectors(pieces, rows, attended, None)
        if not pieces.is_floating_point():
            pieces = self.encoder.get_input_embeddings()(pieces)
        for column in (SALIENT, SEGMENT):
            pieces = pieces + nn.functional.embedding(marks[..., column], self.marks[column])
        if not self.pools:
            return self._vectors(pieces, rows, attended, marks[..., OWNER])
        vectors = self._vectors(pieces, None, attended, None)
        sides = [marks[..., SEGMENT] == segment for segment in (0, 1)]
        sides = sides if attended is None else [side & attended for side in sides]
        pooled = [torch.where(side[..., None], vectors, -1e4).amax(1) for side in sides]
        return torch.cat(pooled, -1)[:, None].expand(-1, rows.shape[1], -1)

    def classify(self, vectors: Tensor) -> Tensor:
        """Class logits [..., classes] of vectors [..., neurons]."""
        if self.pools and self.training:
            # Maxima share a large mean, along which each step would throw all logits about. This
            # gives the same logits, but the head's gradient comes from centred vectors.
            mean = vectors.detach().flatten(0, -2).mean(0)
            shift = self.head.weight.detach() @ mean
            return torch.add(self.head(self.dropout(vectors - mean)), shift)
        logits: Tensor = self.head(self.dropout(vectors))
        return logits

    @property
    def is_bert(self) -> bool:
        """Whether the last layer can be run apart from the others."""
        return self.encoder.config.model_type in BERT_FAMILY

    def below_last(self, pieces: Tensor, mask: Tensor | None = None) -> Tensor:
        """The input [windows, pieces, hidden] of a BERT's last layer."""
        vectors: Tensor = self.encoder.embeddings(**_named(pieces))
        if hasattr(self.encoder, "embeddings_project"):
            vectors = self.encoder.embeddings_project(vectors)
        for layer in list(self.encoder.encoder.layer)[:-1]:
            vectors = layer(vectors, mask)
        return vectors

    def last_layer(self, vectors: Tensor, rows: Tensor | None, mask: Tensor | None) -> Tensor:
        """After the last attention, pieces no longer mix: three quarters of that layer's work can
        be skipped for the rows that nobody asked for, which in an explanation is nearly all."""
        last = self.encoder.encoder.layer[-1]
        mixed = last.attention.self(vectors, attention_mask=mask)[0]
        attended = last.attention.output(pick(mixed, rows), pick(vectors, rows))
        picked: Tensor = last.feed_forward_chunk(attended)
        return picked

    def _vectors(
        self, pieces: Tensor, rows: Tensor | None, attended: Tensor | None, owners: Tensor | None
    ) -> Tensor:
        if not self.is_bert:
            output = self.encoder(**_named(pieces), attention_mask=attended)
            return pick(output.last_hidden_state, rows)
        mask = None if attended is None else attended[:, None, None, :]
        vectors = self.below_last(pieces, mask)
        if self.masks_self and owners is not None:
            others = ((owners[:, :, None] != owners[:, None]) | (owners[:, None] < 0))[:, None]
            mask = others if mask is None else others & mask
        return self.last_layer(vectors, rows, mask)


def pick(vectors: Tensor, rows: Tensor | None) -> Tensor:
    """Of vectors [windows, pieces, hidden], the `rows` [windows, rows]; without them, all."""
    if rows is None:
        return vectors
    return vectors[torch.arange(vectors.shape[0], device=vectors.device)[:, None], rows]


def _named(pieces: Tensor) -> dict[str, Tensor]:
    return {"inputs_embeds" if pieces.is_floating_point() else "input_ids": pieces}


class Network(nn.Module):
    """Everything that a model folder's weights fill."""

    def __init__(self, encoder: Any, config: ModelConfig) -> None:
        super().__init__()
        upper = _take_upper_layers(encoder, config.trigger_layers)
        if config.reader_neurons is not None:
            for layer in upper:
                _narrow(layer, config.reader_neurons)
        self.tagger = Tagger(encoder, config)
        self.pooling = config.pooling
        self.reader = (
            EventReader(
                upper, encoder.config.hidden_size, len(config.types), len(config.role_names)
            )
            if config.reads_events
            else None
        )
        self.pad_id: int = encoder.config.pad_token_id or 0

    def pretrained_parameters(self) -> list[nn.Parameter]:
        """The encoder's parameters, which learn more slowly than the heads'."""
        if isinstance(self.tagger.encoder, RecurrentEncoder):
            return list(self.tagger.encoder.pieces.parameters())
        upper = [] if self.reader is None else self.reader.layers.parameters()
        return [*self.tagger.encoder.parameters(), *upper]


def _take_upper_layers(encoder: Any, trigger_layers: int | None) -> nn.ModuleList:
    """Cut the encoder down to the tagger's layers, and return the others."""
    if trigger_layers is None:
        return nn.ModuleList()
    if encoder.config.model_type not in BERT_FAMILY:
        raise UsageError(
            f"--trigger-layers cannot cut a {encoder.config.model_type} encoder. "
            f"Drop the option, or use one of: {', '.join(BERT_FAMILY)}."
        )
    layers: Any = encoder.encoder.layer
    if trigger_layers > len(layers):
        raise UsageError(f"the encoder has {len(layers)} layers. Lower --trigger-layers.")
    encoder.encoder.layer = layers[:trigger_layers]
    return nn.ModuleList(layers[trigger_layers:])


def _narrow(layer: Any, neurons: int) -> None:
    hidden = layer.intermediate.dense.in_features
    layer.intermediate.dense = nn.Linear(hidden, neurons)
    layer.output.dense = nn.Linear(neurons, hidden)
