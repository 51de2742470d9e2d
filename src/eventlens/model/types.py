"""A model's event types as data. The graphs take these arrays as inputs, and hold none of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from eventlens.model.arguments import NO_ROLE, Queries
from eventlens.model.config import ModelConfig
from eventlens.model.triggers import Trigger
from eventlens.text.windows import Floats

IMPOSSIBLE = -1e4
"""The logit of a role that a type lacks, or of a span that ends before it begins."""

HEAD_WEIGHT, HEAD_BIAS = "tagger.head.weight", "tagger.head.bias"
TYPE_VECTORS, ROLE_VECTORS = "reader.types.weight", "reader.roles.weight"
_TINY = 1e-35


@dataclass(frozen=True)
class TypeSet:
    """A row more in each array is a type more. A model without a reader has only the head."""

    head_weight: Floats  # [rows, hidden]; a row is a class, unless there is a `grouping`
    head_bias: Floats  # [rows]
    type_vectors: Floats | None = None  # [types, width]
    role_vectors: Floats | None = None  # [types, most roles, features]
    role_penalties: Floats | None = None  # [types, most roles]; `IMPOSSIBLE` past a type's last
    grouping: Grouping | None = None

    @classmethod
    def stored(cls, config: ModelConfig, tensor: Callable[[str], Floats]) -> TypeSet:
        """The types that a model was trained on, from its weights."""
        head = tensor(HEAD_WEIGHT), tensor(HEAD_BIAS)
        if not config.reads_events:
            return cls(*head)
        _, roles = Queries(config)([Trigger(range(1), n) for n in range(len(config.types))])
        penalties = np.where(roles == NO_ROLE, IMPOSSIBLE, 0).astype(np.float32)
        vectors = tensor(TYPE_VECTORS), tensor(ROLE_VECTORS)[roles.clip(min=0)]
        return cls(*head, *vectors, penalties)


@dataclass(frozen=True)
class Grouping:
    """How a schema's classes come from the rows of a head that has two parts.

    The first part is the model's own head. The second has a row for "none of the user's types",
    and then theirs. They have the first claim on a word; what they leave is shared as the model's
    own head shares it. So a built-in type that no user's type contests keeps its exact score.
    """

    of_stored: Any  # [the model's classes, classes], 1 where a row counts for a class
    of_defined: Any  # [the user's rows, classes]

    def __call__(self, probabilities: Any) -> Any:
        """[..., rows] to [..., classes], for arrays and tensors alike."""
        stored, defined = self._parts(probabilities)
        return defined[..., :1] * (stored @ self.of_stored) + defined[..., 1:] @ self.of_defined

    def slopes(self, weight: Floats, probabilities: Floats) -> Floats:
        """The linear head [classes, hidden] that acts as this one does near one word's vector."""
        stored, defined = self._parts(probabilities.astype(np.float64))
        first, second = np.split(weight, [len(stored)])
        rows = np.vstack([first - stored @ first + second[0], second[1:]])
        members = np.vstack([self.of_stored, self.of_defined])
        shares = members.T * (np.concatenate([defined[0] * stored, defined[1:]]) + _TINY)
        slopes: Floats = (shares @ rows / shares.sum(1, keepdims=True)).astype(np.float32)
        return slopes

    def _parts(self, probabilities: Any) -> list[Any]:
        count = len(self.of_stored)
        parts = probabilities[..., :count] + _TINY, probabilities[..., count:] + _TINY
        return [part / part.sum(-1, keepdims=True) for part in parts]
