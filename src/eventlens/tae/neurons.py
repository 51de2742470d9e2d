"""A model's linear head, as a function of which neurons are open.

A neuron is one coordinate of the vector that the head reads for a trigger. A closed one takes its
mean over events.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from eventlens.explanation.method import Query
from eventlens.explanation.probe import Predict
from eventlens.model.folder import ModelFolder
from eventlens.model.triggers import softmax
from eventlens.model.types import Grouping
from eventlens.text.windows import Bools, Floats


@dataclass(frozen=True)
class Head:
    weight: Floats  # [rows, neurons]; a row is a class, unless there is a `grouping`
    bias: Floats  # [rows]
    mean: Floats  # [neurons]
    grouping: Grouping | None = None

    @classmethod
    def of(cls, folder: ModelFolder, mean: Floats) -> Head:
        return cls(folder.types.head_weight, folder.types.head_bias, mean, folder.types.grouping)

    def __call__(self, vectors: Floats) -> Floats:
        """Class probabilities [..., classes] of vectors [..., neurons]."""
        return self._classes(product(vectors, self.by_neuron) + self.bias)

    def given(self, changes: Floats) -> Floats:
        """The same, from how far the logits [..., rows] are from those of the mean vector."""
        return self._classes(self._logits_at_mean + changes)

    def slopes(self, vector: Floats) -> Floats:
        """How each class's logit moves with each neuron [classes, neurons], near a vector."""
        if self.grouping is None:
            return self.weight
        logits = product(vector, self.by_neuron) + self.bias
        return self.grouping.slopes(self.weight, softmax(logits))

    @cached_property
    def at_mean(self) -> Floats:
        return self(self.mean)

    @cached_property
    def by_neuron(self) -> Floats:
        """The weights [neurons, rows]."""
        return np.ascontiguousarray(self.weight.T)

    def probe(self, vector: Floats) -> Predict:
        def predict(variants: Bools) -> Floats:
            return self(np.where(variants, vector, self.mean))

        return predict

    def contributions(self, vectors: Floats, labels: np.ndarray) -> Floats:
        """[2, events, neurons]: what each neuron adds, exactly, to its label's logit.

        The first is against the runner-up's, the second against those that the mean vector favours.
        """
        if self.grouping is not None:
            parts = (
                self._linear_near(vector).contributions(vector[None], label[None])
                for vector, label in zip(vectors, labels, strict=True)
            )
            return np.concatenate(list(parts), 1)
        logits = product(vectors, self.by_neuron) + self.bias
        logits[np.arange(len(labels)), labels] = -np.inf
        chosen, change = self.weight[labels], vectors - self.mean
        slopes: Floats = np.stack([chosen - self.weight[logits.argmax(1)], chosen - self._usual])
        return slopes * change

    def _linear_near(self, vector: Floats) -> Head:
        slopes = self.slopes(vector)
        return Head(slopes, np.log(self(vector) + 1e-35) - slopes @ vector, self.mean)

    def _classes(self, logits: Floats) -> Floats:
        rows = softmax(logits)
        return rows if self.grouping is None else self.grouping(rows)

    @cached_property
    def _usual(self) -> Floats:
        return np.asarray(self.at_mean @ self.weight)

    @cached_property
    def _logits_at_mean(self) -> Floats:
        return np.asarray(self.weight @ self.mean + self.bias)


def product(rows: Floats, matrix: Floats) -> Floats:
    """`rows @ matrix`. For a few rows BLAS would start threads, which fight with ours."""
    few = rows.size <= 2 * len(matrix)
    result: Floats = np.einsum("...i,ij->...j", rows, matrix) if few else rows @ matrix
    return result


class NeuronSubject(NamedTuple):
    """The vector that the head reads for a trigger, and the trigger's class."""

    head: Head
    vector: Floats
    label: int

    def query(self) -> Query:
        predict, everything = self.head.probe(self.vector), np.ones(len(self.vector), bool)
        return Query(lambda variants: predict(variants)[:, self.label], everything, self)

    def contributions(self) -> Floats:
        return self.head.contributions(self.vector[None], np.array([self.label]))[:, 0]
