"""A model with a schema's types in place of its own. The rest of the package cannot tell."""

import os
from itertools import count
from zlib import crc32

import msgspec
import numpy as np

from eventlens.errors import UsageError
from eventlens.model.folder import ModelFolder
from eventlens.model.triggers import FIRST_TYPE, Trigger
from eventlens.model.types import Grouping, TypeSet
from eventlens.records import NearExample
from eventlens.schemas.cache import compiled
from eventlens.schemas.compiler import Compiled
from eventlens.schemas.descent import unit
from eventlens.schemas.schema import Schema, SchemaSource, read_schema
from eventlens.text.windows import Floats, Window

_NEAR_EXAMPLES = 3
_BETWEEN = frozenset({"a", "an", "the", "-"})  # Between two words of one trigger.


def open_model(model: str | os.PathLike[str] | None, schema: SchemaSource | None) -> ModelFolder:
    if schema is None:
        return ModelFolder(model)
    read, folder = read_schema(schema), ModelFolder(model)
    check_takes_schema(folder)
    return SchemaFolder(folder, read, compiled(read, folder))


def check_takes_schema(folder: ModelFolder) -> None:
    if folder.config.architecture != "tagger" or folder.config.format_version < 3:
        raise UsageError(
            f"{folder.path}: only a plain tagger from release 0.4 or later takes a schema. "
            "Choose or rename its types with --type or --type-map."
        )


class SchemaFolder(ModelFolder):
    def __init__(self, folder: ModelFolder, schema: Schema, result: Compiled) -> None:
        self._stored, self.schema, self._arrays = folder, schema, result.arrays
        self.path, self.name, self.members = folder.path, folder.name, []
        # Whatever keeps results by a model's checksums must tell one schema from another.
        checksums = folder.config.checksums | {
            "schema": crc32(msgspec.json.encode(schema.meaning()))
        }
        self.config = msgspec.structs.replace(
            folder.config, types=result.types, checksums=checksums
        )
        grouping = Grouping(result.arrays["of_stored"], result.arrays["of_defined"])
        names = "head_weight", "head_bias", "type_vectors", "role_vectors", "role_penalties"
        self.types = TypeSet(
            **{n: result.arrays[n] for n in names if n in result.arrays}, grouping=grouping
        )
        self._defined = set(np.flatnonzero(grouping.of_defined[:, FIRST_TYPE:].any(0)).tolist())
        rows = count()
        self._examples = [
            [
                (next(rows), example.written, counter)
                for counter, part in ((False, entry.examples), (True, entry.counterexamples))
                for example in part
                if example.trigger is not None
            ]
            for entry in schema.types
        ]

    @property
    def stored(self) -> ModelFolder:
        return self._stored

    def near_examples(self, trigger: Trigger, vectors: Floats) -> tuple[NearExample, ...]:
        if not (examples := self._examples[trigger.type]):
            return ()
        matrix, shown = self._arrays["likeness"], self._arrays["examples"]
        projected = unit(
            np.einsum("ij,j->i", matrix, np.append(vectors[trigger.words.start + 1], np.float32(1)))
        )
        near = [
            NearExample(
                text=text, likeness=round(float(shown[row] @ projected), 2), counter=counter
            )
            for row, text, counter in examples
        ]
        return tuple(sorted(near, key=lambda example: -example.likeness)[:_NEAR_EXAMPLES])

    def joined(self, window: Window, triggers: list[Trigger]) -> list[Trigger]:
        """Each word of "data breach" is like the definition, and the two are one event."""
        joined: list[Trigger] = []
        for trigger in triggers:
            if joined and (last := joined[-1]).type == trigger.type and last.type in self._defined:
                between = range(last.words.stop, trigger.words.start)
                if all(window.word(word).lower() in _BETWEEN for word in between):
                    joined[-1] = last._replace(words=range(last.words.start, trigger.words.stop))
                    continue
            joined.append(trigger)
        return joined
