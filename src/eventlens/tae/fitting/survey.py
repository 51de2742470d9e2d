"""A model's neurons beside the concepts of some events, from which `fit` and `atlas` start."""

import logging
from collections.abc import Sequence

import numpy as np

from eventlens.errors import InputError
from eventlens.pipeline.runner import Pipeline
from eventlens.tae.fitting import groups, roles
from eventlens.tae.fitting.concepts import FEWEST_INSTANCES, Concepts, structure_concepts
from eventlens.tae.fitting.instances import Instance, held_out
from eventlens.tae.fitting.matching import SIGNS, Matching
from eventlens.text.windows import Bools, Floats

# To be named for a type or a trigger, a neuron must fire on this share of its instances, and
# match it this many times better than chance on the held-out ones.
_COVERS, OVER_CHANCE = 0.25, 3.0
_log = logging.getLogger(__name__)


class NeuronMatches:
    def __init__(self, vectors: Floats, concepts: Concepts, held: Bools, hide: roles.Hider) -> None:
        if not concepts.names or not held.any():
            raise InputError(
                f"{len(vectors)} events are too few: some type needs {FEWEST_INSTANCES}, in "
                "several sentences. Give more text."
            )
        self.vectors, self.concepts, self.held_out = vectors, concepts, held
        self.matching = matching = Matching(vectors, concepts.holds, held)
        allowed = roles.allowed(concepts, vectors, held, hide)
        covered = matching.at_best(matching.fitting.both) >= _COVERS * matching.fitting.held
        is_role = np.array([concept.kind == "role" for concept in concepts.names])
        self.beats_chance = matching.iou > OVER_CHANCE * matching.chance
        self.named = allowed & (is_role | (covered & self.beats_chance))
        self.role_neurons = int(self.named[:, is_role].any(1).sum())
        self._ious = np.where(allowed, self.matching.fitting_iou, -1)
        self.neurons = np.arange(vectors.shape[1])
        self.best = self._ious.argmax(1)  # Each neuron's concept without grouping.
        signs = SIGNS[self.matching.firing[self.neurons, self.best]]
        self._profiles = groups.profiles(vectors[~held], signs)
        self.types = len({concept.type for concept in concepts.names})

    @classmethod
    def of(cls, pipeline: Pipeline, instances: Sequence[Instance]) -> NeuronMatches:
        def without(instance: Instance, role: str) -> Floats:
            window, words = instance.window, instance.trigger.words
            visible = ~instance.roles[role] | window.mask_of(words)
            vector: Floats = pipeline.vectors(window, visible[None], [words.start])[0, 0]
            return vector

        _log.info("Studying %d events; --limit sets the most.", len(instances))
        return cls(
            np.stack([instance.vector for instance in instances]),
            structure_concepts(instances),
            held_out(instances),
            lambda rows, role: np.stack([without(instances[row], role) for row in rows]),
        )

    def grouped(self, count: int) -> groups.Grouping:
        """There are never more groups than types."""
        return groups.group(self._profiles, self._ious, self.concepts.names, min(count, self.types))
