"""The network: a tagger for triggers and, on its word vectors, a reader for each event."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from eventlens.detection.folder import ModelConfig
from eventlens.detection.triggers import FIRST_TYPE
from eventlens.errors import UsageError
from eventlens.learning.reader import EventReader

# Encoders whose layers stand alone: each maps vectors and a mask to vectors.
BERT_FAMILY = ("bert", "roberta", "xlm-roberta", "camembert", "electra")


class Tagger(nn.Module):
    """Classifies each word from the vector of its first piece."""

    def __init__(self, encoder: PreTrainedModel, classes: int) -> None:
        super().__init__()
        self.encoder: Any = encoder
        self.dropout = nn.Dropout(0.1)
        self.head = nn.Linear(encoder.config.hidden_size, classes)

    def encode(self, pieces: Tensor, rows: Tensor, attended: Tensor | None = None) -> Tensor:
        """Vectors [windows, rows, hidden] of the pieces that `rows` [windows, rows] picks.

        `pieces` holds ids [windows, pieces] or, for gradients, embeddings [windows, pieces, width].
        """
        inputs = {"inputs_embeds" if pieces.is_floating_point() else "input_ids": pieces}

        def pick(vectors: Tensor) -> Tensor:
            return vectors[torch.arange(vectors.shape[0], device=vectors.device)[:, None], rows]

        if self.encoder.config.model_type not in BERT_FAMILY:
            return pick(self.encoder(**inputs, attention_mask=attended).last_hidden_state)
        # After the last attention, pieces no longer mix: three quarters of that layer's work can
        # be skipped for the rows that nobody asked for, which in an explanation is nearly all.
        *lower, last = self.encoder.encoder.layer
        mask = None if attended is None else attended[:, None, None, :]
        vectors = self.encoder.embeddings(**inputs)
        if hasattr(self.encoder, "embeddings_project"):
            vectors = self.encoder.embeddings_project(vectors)
        for layer in lower:
            vectors = layer(vectors, mask)
        mixed = last.attention.self(vectors, attention_mask=mask)[0]
        picked: Tensor = last.feed_forward_chunk(last.attention.output(pick(mixed), pick(vectors)))
        return picked

    def classify(self, vectors: Tensor) -> Tensor:
        """Class logits [..., classes] of vectors [..., hidden]."""
        logits: Tensor = self.head(self.dropout(vectors))
        return logits


class Network(nn.Module):
    """Everything that a model folder's weights fill."""

    def __init__(self, encoder: PreTrainedModel, config: ModelConfig) -> None:
        super().__init__()
        upper = _take_upper_layers(encoder, config.trigger_layers)
        if config.reader_neurons is not None:
            for layer in upper:
                _narrow(layer, config.reader_neurons)
        self.tagger = Tagger(encoder, FIRST_TYPE + len(config.types))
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
