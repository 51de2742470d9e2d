"""Runs a model on the texts of a schema: its definitions, its roles' names and its examples."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from eventlens.errors import InputError
from eventlens.model.batches import alike
from eventlens.model.folder import ModelFolder
from eventlens.model.reader import span_terms
from eventlens.model.tagger import SingleTagger
from eventlens.schemas.descent import unit
from eventlens.schemas.notation import Example
from eventlens.schemas.schema import SchemaType
from eventlens.schemas.space import Space
from eventlens.text.windows import Floats, Window

_LONGEST_DESCRIPTION = 256  # Pieces: what the sentence encoder was made for.


class Encoded(NamedTuple):
    """An example as the tagger reads it. Without a trigger, `trigger` holds all of its words."""

    example: Example
    vectors: Floats  # [words + 2, hidden]
    trigger: range
    arguments: list[tuple[str, range]]

    @property
    def words(self) -> Floats:
        return self.vectors[1:-1]


class Entry(NamedTuple):
    """A schema's type, with its `members` among the model's types and its examples encoded."""

    written: SchemaType
    members: list[int]
    definition: str  # Its own, or one that is drawn from its members.
    examples: list[Encoded]
    counterexamples: list[Encoded]

    @property
    def description(self) -> str:
        return f"{spaced(self.written.name)}: {self.definition}"


class Encoder:
    def __init__(self, folder: ModelFolder) -> None:
        self.space, self._splitter = Space.of(folder), folder.splitter()
        self._tagger = SingleTagger(folder, "cpu")
        # A type's description serves both the head and the reader.
        self.description = cache(lambda text: self.descriptions([text])[0])
        # A project fits its verdicts again after each one, so only the last is new.
        self._encoded: dict[str, list[Encoded]] = {}

    def descriptions(self, texts: Sequence[str]) -> Floats:
        """[texts, width]"""
        pieces = [self._splitter.tokenizer.encode(text).ids for text in texts]
        pieces = [[*ids[:-1][:_LONGEST_DESCRIPTION], ids[-1]] for ids in pieces]
        vectors = np.zeros((len(texts), len(self.space.centre)), np.float32)
        for batch in alike(((len(ids),) for ids in pieces), 256):
            ids = np.array([pieces[number] for number in batch], np.int64)
            [vectors[batch]] = self._tagger.runtime.definitions.run(None, {"ids": ids})
        return unit(unit(vectors) - self.space.centre)

    def words(self, text: str) -> Floats:
        """The vectors [words, hidden] of all the words of a text."""
        windows = list(self._splitter.windows(text))
        tagged = zip(windows, self._tagger.tag(windows), strict=True)
        return np.vstack(
            [self.space.mean[None][:0], *(v[1:-1][w.owned, :] for w, (_, v) in tagged)]
        )

    def examples(self, examples: Sequence[Example]) -> list[Encoded]:
        """An example without a trigger gives one result for each of its sentences."""
        new = {e.written: e for e in examples if e.written not in self._encoded}
        placed = [item for example in new.values() for item in self._placed(example)]
        tagged = self._tagger.tag([window for _, window, _ in placed])
        found: dict[str, list[Encoded]] = {written: [] for written in new}
        for (example, window, trigger), (_, vectors) in zip(placed, tagged, strict=True):
            found[example.written].append(
                Encoded(example, vectors, trigger, _arguments(example, window))
            )
        self._encoded |= found
        return [encoded for example in examples for encoded in self._encoded[example.written]]

    def span_terms(self, encoded: Encoded, type_vector: Floats) -> tuple[Floats, Floats]:
        roles = np.zeros((1, self.space.slots.shape[1] + len(self.space.mean)), np.float32)
        return span_terms(
            self._tagger.runtime, encoded.vectors, encoded.trigger, type_vector, roles
        )

    def _placed(self, example: Example) -> list[tuple[Example, Window, range]]:
        windows, trigger = list(self._splitter.windows(example.text)), example.trigger
        if trigger is None and windows:
            return [(example, window, window.owned) for window in windows]
        for window in windows if trigger else ():
            assert trigger is not None
            if (
                words := window.words_in(trigger.start, trigger.end)
            ) and words.start in window.owned:
                return [(example, window, words)]
        raise InputError(f"{example.origin}: an example marks no word. Write it as in *laid off*.")


def _arguments(example: Example, window: Window) -> list[tuple[str, range]]:
    arguments = [(a.role, window.words_in(a.start, a.end)) for a in example.arguments]
    if example.trigger and (outside := [role for role, words in arguments if not words]):
        raise InputError(
            f"{example.origin}: the {outside[0]} is not in the trigger's sentence, and the model "
            "reads one at a time. Give one short sentence."
        )
    return arguments


def spaced(name: str) -> str:
    """`DataBreach` and `Data_breach` as "data breach"."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", name).lower().split())
