"""The built-in network while it learns, with the heads that tie its vectors to descriptions."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from eventlens.model.config import ModelConfig
from eventlens.model.triggers import FIRST_TYPE, NO_EVENT
from eventlens.networks.network import Network
from eventlens.networks.padding import padded
from eventlens.networks.reader import FEATURES, INPUT, WIDTH, EventReader
from recipes.inventory import MAVEN, ROLESETS, Inventory
from recipes.sentences import RoleTable

SHARPNESS = 20.0  # Turns a word's likeness to a description into a logit.
PROJECTED = 0.1  # The encoder's vectors are about ten long, and their targets one.
_FROM_DEFINITION = 10.0


class Described(nn.Module):
    """A table whose row is a learned base, shared by several rows, plus a map of a description."""

    def __init__(self, bases: Sequence[int], descriptions: Tensor, width: int) -> None:
        super().__init__()
        self.bases, self.descriptions = torch.tensor(bases), descriptions
        self.learned = nn.Embedding(max(bases) + 1, width)
        self.map = nn.Linear(descriptions.shape[-1], width, bias=False)
        nn.init.normal_(self.learned.weight, std=0.05)

    def forward(self, rows: Tensor) -> Tensor:
        vectors: Tensor = self.learned(self.bases[rows]) + self.map(self.descriptions[rows])
        return vectors


class Learner(nn.Module):
    """A `Network`, and three projections of each word's vector into the descriptions' space.

    `sense` matches the description of what the word means here, `word` the word on its own, and
    `context` the words around it.
    """

    def __init__(
        self,
        encoder: Any,
        config: ModelConfig,
        inventory: Inventory,
        descriptions: Tensor,
        roles: RoleTable,
        role_descriptions: Tensor,
    ) -> None:
        """`descriptions` is [2, senses, width], and `role_descriptions` [roles, width]."""
        super().__init__()
        self.config, self.ranges, self.descriptions = config, inventory.ranges, descriptions
        self.network = Network(encoder, config)
        hidden = encoder.config.hidden_size
        self.sense, self.word, self.context = (nn.Linear(hidden, hidden) for _ in range(3))
        self.kinds = nn.Linear(hidden, 3)
        for projection in (self.sense, self.word, self.context):
            nn.init.eye_(projection.weight)
            nn.init.zeros_(projection.bias)
        self.network.tagger.head.bias.data.zero_()[NO_EVENT] = 7.5
        encoder.get_input_embeddings().requires_grad_(False)

        # A built-in type has a base of its own. Frames share one, and so do the others.
        built_in = len(self.ranges[MAVEN])
        bases = [
            min(sense, built_in + (sense >= self.ranges[ROLESETS].start))
            for sense in range(descriptions.shape[1])
        ]
        names = {name: n for n, name in enumerate(dict.fromkeys(name for name, _ in roles.rows))}
        self.types = Described(bases, normalize(descriptions.sum(0)), INPUT + WIDTH)
        self.roles = Described([names[n] for n, _ in roles.rows], role_descriptions, 3 * FEATURES)
        self.reader.set_submodule("types", self.types)
        self.reader.set_submodule("roles", self.roles)

    @property
    def reader(self) -> EventReader:
        assert self.network.reader is not None
        return self.network.reader

    def encode(self, ids: Sequence[np.ndarray], rows: Sequence[np.ndarray]) -> Tensor:
        """Vectors [sentences, words, hidden], from each sentence's pieces and its words' first."""
        pieces = padded(ids)
        return self.network.tagger.encode(pieces, padded(rows), pieces > 0)

    def head(self) -> Tensor:
        """The weights [classes, hidden] of the built-in types: definitions, moved by labels."""
        definitions = self.descriptions[0, : len(self.ranges[MAVEN])]
        defined = definitions @ self.sense.weight * (PROJECTED * _FROM_DEFINITION)
        return self.network.tagger.head.weight + nn.functional.pad(defined, (0, 0, FIRST_TYPE, 0))

    def classify(self, vectors: Tensor) -> Tensor:
        tagger = self.network.tagger
        return nn.functional.linear(tagger.dropout(vectors), self.head(), tagger.head.bias).float()

    def project(self, projection: nn.Linear, vectors: Tensor) -> Tensor:
        projected: Tensor = projection(vectors).float() * PROJECTED
        return projected

    @torch.no_grad()
    def finished(self, role_rows: Sequence[int]) -> Network:
        """The plain network. `role_rows` are those of the config's `role_names`."""
        network = copy.deepcopy(self.network).eval()
        network.tagger.head.weight.copy_(self.head())
        tables = {
            "reader.types": self.types(torch.tensor(self.ranges[MAVEN])),
            "reader.roles": self.roles(torch.tensor(role_rows)),
        }
        for name, table in tables.items():
            network.set_submodule(name, nn.Embedding(len(table), table.shape[1], _weight=table))
        return network
