"""What a model stores so that it can make a type from a definition."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from eventlens.model import folder as files
from eventlens.model.folder import ModelFolder
from eventlens.text.windows import Floats

PREFIX = "space."


@dataclass(frozen=True)
class Space:
    """A *description* is the sentence encoder's vector of a text, less `centre`, at length 1.

    `sense`, `word` and `context` take a word's vector from the tagger to the description of what
    it means there, of the word alone, and of the words around it.
    """

    centre: Floats  # [width]
    sense: Floats  # [width, hidden]
    word: Floats  # [width, hidden]
    context: Floats  # [width, hidden]
    predicate: Floats  # [hidden + 1], the log-odds that a word can be a trigger; the bias is last
    background: Floats  # [words, hidden], a sample of news
    type_map: Floats  # [the reader's type width, width + 1], from a description
    role_map: Floats  # [role features, width + 1], from the description of a role's name
    slots: Floats  # [slots, role features]

    @classmethod
    def of(cls, folder: ModelFolder) -> Self:
        from safetensors import safe_open

        folder.check([files.DEFINITION_GRAPH, files.DEFINITION_WEIGHTS])
        with safe_open(folder.path / files.DEFINITION_WEIGHTS, "numpy") as stored:
            return cls(
                *(stored.get_tensor(PREFIX + f.name).astype(np.float32) for f in fields(cls))
            )

    @cached_property
    def mean(self) -> Floats:
        mean: Floats = self.background.mean(0)
        return mean

    @cached_property
    def spread(self) -> Floats:
        spread: Floats = self.background.std(0)
        return spread

    def as_predicate(self, vectors: Floats) -> Floats:
        return affine(self.predicate, vectors)


def affine(matrix: Floats, vectors: Floats) -> Floats:
    """The last column of `matrix` is a bias."""
    result: Floats = vectors @ matrix[..., :-1].T + matrix[..., -1]
    return result


def reads_definitions(folder: ModelFolder) -> bool:
    return files.DEFINITION_GRAPH in folder.config.checksums
