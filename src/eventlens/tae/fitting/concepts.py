"""Concepts: things that are true of some instances, as the columns of a sparse matrix."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from eventlens.tae.fitted import Concept
from eventlens.tae.fitting.instances import Instance, Tag, tags_of

FEWEST_INSTANCES = 20
_COMMON_WORDS = 500


class Concepts(NamedTuple):
    names: list[Concept]
    holds: Any  # Sparse [instances, concepts], of ones.

    def only(self, *kinds: str) -> Concepts:
        kept = [number for number, concept in enumerate(self.names) if concept.kind in kinds]
        return Concepts([self.names[number] for number in kept], self.holds[:, kept])


def structure_concepts(instances: Sequence[Instance]) -> Concepts:
    """The paper's: types, triggers and roles. A trigger belongs to the type that it has most."""
    words = [i.window.span(i.trigger.words).text.lower() for i in instances]
    types: dict[str, Counter[str]] = defaultdict(Counter)
    for word, instance in zip(words, instances, strict=True):
        types[word][instance.type] += 1
    home = {word: counts.most_common(1)[0][0] for word, counts in types.items()}
    return _frequent(
        [
            {
                Concept("type", instance.type),
                Concept("trigger", home[word], word),
                *(Concept("role", instance.type, role) for role in instance.roles),
            }
            for word, instance in zip(words, instances, strict=True)
        ]
    )


def surface_concepts(instances: Sequence[Instance]) -> Concepts:
    """Those of section 5.6: the commonest words in the sentence, and the documents' `tags`."""
    words = [{i.window.word(n).lower() for n in range(len(i.window))} for i in instances]
    counts = Counter(word for present in words for word in sorted(present) if word.isalpha())
    common = {word: Concept("word", name=word) for word, _ in counts.most_common(_COMMON_WORDS)}
    documents = {id(instance.document): instance.document for instance in instances}
    tags = {key: tags_of(document) for key, document in documents.items()}
    return _frequent(
        [
            {
                *(common[word] for word in present if word in common),
                *_tagged(i, tags[id(i.document)]),
            }
            for present, i in zip(words, instances, strict=True)
        ]
    )


def _tagged(instance: Instance, tags: Sequence[Tag]) -> Iterator[Concept]:
    for tag in tags:
        if words := instance.window.words_in(tag.start, tag.end):
            where = "the trigger" if instance.trigger.words.start in words else "the context"
            yield Concept("tag", name=f"{tag.label} in {where}")


def _frequent(held: Sequence[set[Concept]]) -> Concepts:
    counts = Counter(concept for present in held for concept in present)
    names = [concept for concept, count in counts.items() if count >= FEWEST_INSTANCES]
    names.sort(
        key=lambda concept: (concept.type, concept.kind != "type", concept.kind, concept.name)
    )
    index = {concept: number for number, concept in enumerate(names)}
    cells = [(row, index[c]) for row, present in enumerate(held) for c in present if c in index]
    rows, columns = np.array(cells, np.int64).reshape(-1, 2).T
    ones = np.ones(len(cells), np.float32)
    return Concepts(names, sparse.csr_array((ones, (rows, columns)), (len(held), len(names))))
