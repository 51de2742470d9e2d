"""The tagger in PyTorch. An architecture that differs from it overrides some of its methods."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from eventlens.model.config import ModelConfig
from eventlens.model.layout import FLAG, SEGMENT
from eventlens.model.triggers import FIRST_TYPE, IGNORED
from eventlens.model.types import Grouping, TypeSet
from eventlens.records import Document
from eventlens.text.windows import Floats, Ints, Window

# Encoders whose layers stand alone: each maps vectors and a mask to vectors.
BERT_FAMILY = ("bert", "roberta", "xlm-roberta", "camembert", "electra")


class Tagger(nn.Module):
    """Classifies each word from the vector of its first piece."""

    HEAD_INPUTS: ClassVar[int] = 1  # In vectors of the encoder's.
    NO_EVENT_ODDS: ClassVar[float] = 10.0  # About one word in ten is a trigger.
    CAN_CALIBRATE: ClassVar[bool] = True  # Whether a score is a softmax of the head's logits.
    BY_CLASS: ClassVar[tuple[str, ...]] = ()  # Weights that serve only a model of the same types.

    def __init__(self, encoder: Any, config: ModelConfig) -> None:
        super().__init__()
        self.encoder: Any = encoder
        self.dropout = nn.Dropout(0.1)
        inputs = self.encoder.config.hidden_size * self.HEAD_INPUTS
        self.head = nn.Linear(inputs, FIRST_TYPE + len(config.types))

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
        return self.vectors(pieces, rows, attended)

    def classify(self, vectors: Tensor) -> Tensor:
        """Class logits [..., classes] of vectors [..., neurons]."""
        logits: Tensor = self.head(self.dropout(vectors))
        return logits

    def run(
        self, ids: Tensor, rows: Tensor, attended: Tensor, marks: Tensor | None, lengths: Tensor
    ) -> tuple[Tensor, Tensor | None]:
        """A padded batch's logits [windows, words, classes], and its vectors for the reader."""
        vectors = self.encode(ids, rows, attended, marks)
        return self.classify(vectors[:, 1:-1]).float(), vectors

    def loss(self, logits: Tensor, classes: Tensor, lengths: Tensor, weights: Tensor) -> Tensor:
        """The sum over the words' gold `classes` [windows, words], with `weights` [classes]."""
        return functional.cross_entropy(
            logits.flatten(0, 1), classes.flatten(), weights, ignore_index=IGNORED, reduction="sum"
        )

    def probabilities(self, logits: Tensor, words: int) -> Floats:
        """One window's probabilities [words, classes], from its padded logits."""
        return logits.softmax(-1)[:words].cpu().numpy().copy()

    def rows_for(self, window: Window, trigger: range) -> Ints:
        """The rows on which a trigger's score depends."""
        return window.firsts[[trigger.start]]

    def log_probability(
        self, logits: Tensor, asked: Tensor, firsts: Tensor, lengths: Tensor
    ) -> Tensor:
        """Of the class `asked` [windows, 1] at the words `firsts`, from those rows' logits."""
        return logits[:, 0].log_softmax(-1).gather(1, asked)[:, 0]

    def start(self, config: ModelConfig, documents: Sequence[Document]) -> None:
        """Set weights from the training data, after those of a starting model are copied."""

    def select(
        self, config: ModelConfig, examples: Sequence[Any], dev: Sequence[Any], seed: int
    ) -> tuple[ModelConfig, Sequence[Any], Sequence[Any], dict[str, float]]:
        """The config, the training and dev examples to use, and scores for the model's card."""
        return config, examples, dev, {}

    def dev_score(self, outputs: Sequence[tuple[Any, Floats]]) -> tuple[str, float, float] | None:
        """The task's name, its F1 and the best threshold, if the task is not finding triggers."""
        return None

    @property
    def is_bert(self) -> bool:
        """Whether the last layer can be run apart from the others."""
        return self.encoder.config.model_type in BERT_FAMILY

    def vectors(
        self,
        pieces: Tensor,
        rows: Tensor | None,
        attended: Tensor | None,
        allowed: Tensor | None = None,
    ) -> Tensor:
        """`allowed` [windows, 1, pieces, pieces] limits the attention of a BERT's last layer."""
        if not self.is_bert:
            output = self.encoder(**_named(pieces), attention_mask=attended)
            return pick(output.last_hidden_state, rows)
        mask = None if attended is None else attended[:, None, None, :]
        vectors = self.below_last(pieces, mask)
        if allowed is not None:
            mask = allowed if mask is None else allowed & mask
        return self.last_layer(vectors, rows, mask)

    def below_last(self, pieces: Tensor, mask: Tensor | None = None) -> Tensor:
        """The input [windows, pieces, hidden] of a BERT's last layer."""
        vectors: Tensor = self.encoder.embeddings(**_named(pieces))
        if hasattr(self.encoder, "embeddings_project"):
            vectors = self.encoder.embeddings_project(vectors)
        for layer in list(self.encoder.encoder.layer)[:-1]:
            vectors = layer(vectors, mask)
        return vectors

    def last_layer(self, vectors: Tensor, rows: Tensor | None, mask: Tensor | None) -> Tensor:
        """A BERT's last layer, for the `rows` that are asked for.

        After the last attention, pieces no longer mix. So three quarters of that layer's work can
        be skipped for the other rows, which in an explanation is nearly all of them.
        """
        last = self.encoder.encoder.layer[-1]
        mixed = last.attention.self(vectors, attention_mask=mask)[0]
        attended = last.attention.output(pick(mixed, rows), pick(vectors, rows))
        picked: Tensor = last.feed_forward_chunk(attended)
        return picked


class MarkedTagger(Tagger):
    """A tagger that adds an embedding for each of the two bits in a `Layout`'s marks."""

    def __init__(self, encoder: Any, config: ModelConfig) -> None:
        super().__init__(encoder, config)
        width = self.encoder.get_input_embeddings().embedding_dim
        self.marks = nn.Parameter(torch.zeros(2, 2, width))  # From zero, they do no harm.

    def marked(self, pieces: Tensor, marks: Tensor) -> Tensor:
        """Embeddings [windows, pieces, width]."""
        if not pieces.is_floating_point():
            pieces = self.encoder.get_input_embeddings()(pieces)
        for column in (FLAG, SEGMENT):
            pieces = pieces + functional.embedding(marks[..., column], self.marks[column])
        return pieces


class GroupedHead(nn.Module):
    """A schema's head. Its logits are the classes' log-probabilities."""

    def __init__(self, types: TypeSet) -> None:
        super().__init__()
        assert types.grouping is not None
        self._weight, self._bias = map(torch.tensor, (types.head_weight, types.head_bias))
        self._grouping = Grouping(*map(torch.tensor, astuple(types.grouping)))

    def forward(self, vectors: Tensor) -> Tensor:
        rows = functional.linear(vectors, self._weight, self._bias).softmax(-1)
        classes: Tensor = self._grouping(rows)
        return classes.clamp(min=1e-35).log()


def pick(vectors: Tensor, rows: Tensor | None) -> Tensor:
    """Of vectors [windows, pieces, hidden], the `rows` [windows, rows]; without them, all."""
    if rows is None:
        return vectors
    return vectors[torch.arange(vectors.shape[0], device=vectors.device)[:, None], rows]


def _named(pieces: Tensor) -> dict[str, Tensor]:
    return {"inputs_embeds" if pieces.is_floating_point() else "input_ids": pieces}
