"""The few dozen steps of gradient descent that move a schema's vectors. NumPy is enough."""

from collections.abc import Callable
from typing import Any

import numpy as np

from eventlens.text.windows import Floats

_MOMENTUM, _MEMORY = 0.8, 0.9


def descend(
    gradient: Callable[[Floats], Floats], start: Floats, *, steps: int, rate: float
) -> Floats:
    """The moves [features, columns] that minimise a loss plus half of their squared length.

    `gradient` is the loss's. This is Adam with one step size a column, falling evenly to zero.
    """
    mean: Any = 0.0
    square: Any = 0.0
    moves = start.copy()
    for step in range(1, steps + 1):
        slope = gradient(moves) + moves
        mean = _MOMENTUM * mean + (1 - _MOMENTUM) * slope
        square = _MEMORY * square + (1 - _MEMORY) * np.square(slope).mean(0)
        size = rate * (1 - step / (steps + 1)) / (1 - _MOMENTUM**step)
        moves -= size * mean / np.sqrt(square / (1 - _MEMORY**step) + 1e-9)
    return moves


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2), np.float32)


def unit(vectors: Floats) -> Floats:
    result: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
    return result
