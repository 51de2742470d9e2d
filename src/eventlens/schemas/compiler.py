"""Turns a schema into the arrays that a model's graphs take."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from eventlens.errors import InputError, unknown
from eventlens.executor import available_cores, ordered_map
from eventlens.model.config import EventType
from eventlens.model.folder import ModelFolder
from eventlens.model.triggers import FIRST_TYPE, INSIDE, NO_EVENT, softmax
from eventlens.model.types import Grouping
from eventlens.schemas.corrections import OTHER_TYPE, correction
from eventlens.schemas.descent import unit
from eventlens.schemas.encoding import Encoder, Entry, spaced
from eventlens.schemas.reading import Reading, reader_arrays, reading_of
from eventlens.schemas.roles import RoleTuning
from eventlens.schemas.schema import Schema, SchemaType
from eventlens.schemas.space import Space, affine, reads_definitions
from eventlens.schemas.triggers import RowLabels, Tuning, fit_rows, likeness_map
from eventlens.text.windows import Floats

_MOST_OF_OTHERS = 100
_TAKEN = 0.05  # The least score at which built-in types count as taking a word.
_VETO_WEIGHT = 5  # A veto has no definition to start from, so its examples count so many times.


class Compiled(NamedTuple):
    """`arrays` are the fields of a `TypeSet` and its `Grouping`, and these two:

    - `examples` [examples and counterexamples that have a trigger, width]
    - `likeness` [width, hidden + 1], the map under which a trigger is compared with those
    """

    types: tuple[EventType, ...]
    arrays: dict[str, Floats]


class Compiler:
    """A schema of only the model's own types never loads the sentence encoder."""

    def __init__(
        self, folder: ModelFolder, tuning: Tuning | None = None, roles: RoleTuning | None = None
    ) -> None:
        self._folder, self._encoder = folder, cache(partial(Encoder, folder))
        self._tuning, self._role_tuning = tuning or Tuning(), roles or RoleTuning()

    def __call__(self, schema: Schema) -> Compiled:
        entries, readings = zip(*self._prepared(schema.types), strict=True)
        arrays = self._head(entries) | self._examples(entries)
        types = tuple(map(_event_type, entries, readings, strict=True))
        plain = Compiled(types, arrays | reader_arrays(readings, self._folder))
        return corrected(plain, self.corrections(schema, plain))

    @property
    def space(self) -> Space:
        return self._encoder().space

    def corrections(self, schema: Schema, plain: Compiled) -> Floats:
        """[types, hidden + 1]: what its verdicts add to the log-odds of the schema without them."""
        moves = np.zeros((len(schema.types), 1 + plain.arrays["head_weight"].shape[1]), np.float32)
        judged = [
            (number, holds, example)
            for number, written in enumerate(schema.types)
            for holds, part in ((True, written.accepted), (False, written.rejected))
            for example in part
        ]
        if not judged:
            return moves
        self._check_can_learn(schema.types[judged[0][0]])
        encoded = self._encoder().examples([example for *_, example in judged])
        types, holds = (np.array([verdict[n] for verdict in judged]) for n in (0, 1))
        # Of a phrase, the word that is likeliest to be of the type is the one that was judged.
        phrases = [each.words[each.trigger, :] for each in encoded]
        chances = np.split(
            type_scores(plain, np.vstack(phrases)), np.cumsum(list(map(len, phrases)))
        )
        best = [int(own[:, number].argmax()) for own, number in zip(chances, types, strict=False)]
        vectors, scores = (
            np.stack([rows[n] for rows, n in zip(part, best, strict=False)])
            for part in (phrases, chances)
        )
        for number in np.unique(types):
            own = np.flatnonzero(types == number)
            rows = np.r_[own, np.flatnonzero(holds & (types != number))[-_MOST_OF_OTHERS:]]
            truth, weights = (
                holds[rows] & (types[rows] == number),
                np.where(types[rows] == number, 1, OTHER_TYPE),
            )
            moves[number] = correction(
                self.space,
                vectors[rows],
                scores[rows, number],
                truth.astype("f"),
                weights.astype("f"),
            )
        return moves

    def _prepared(self, types: Sequence[SchemaType]) -> list[tuple[Entry, Reading]]:
        """Side by side, after the first type, so that the threads mostly find the encoder open."""
        from threadpoolctl import threadpool_limits

        def prepared(written: SchemaType) -> tuple[Entry, Reading]:
            entry = self._entry(written)
            return entry, reading_of(entry, self._folder, self._encoder, self._role_tuning)

        with threadpool_limits(1, "blas"):  # Its threads would fight with ours.
            first = prepared(types[0])
            return [first, *ordered_map(prepared, types[1:], threads=available_cores(), chunk=1)]

    def _check_can_learn(self, written: SchemaType) -> None:
        if not reads_definitions(self._folder):
            raise InputError(
                f"{written.origin}: {self._folder.path} was not taught to read definitions and "
                "examples. Drop --model, or list only that model's types and `includes`."
            )

    def _entry(self, written: SchemaType) -> Entry:
        members, shown = self._members(written), (written.examples, written.counterexamples)
        if written.definition or any(shown):
            self._check_can_learn(written)
        types = [self._folder.config.types[number] for number in members]
        drawn = "".join(each.definition for each in types)
        if len(types) > 1:
            drawn = f"Any of {', '.join(each.name for each in types)}."
        examples, counter = (self._encoder().examples(part) if part else [] for part in shown)
        return Entry(written, members, written.definition or drawn, examples, counter)

    def _members(self, written: SchemaType) -> list[int]:
        """The model's types that this one includes. Without a definition, its name may be one."""
        known = self._folder.config.type_names
        index = {key: n for spell in (spaced, str) for n, key in enumerate(map(spell, known))}
        is_named, members = not written.includes and not written.definition, []
        for name in [written.name] if is_named else written.includes:
            if (number := index.get(name, index.get(spaced(name)))) is not None:
                members.append(number)
            elif not (is_named and written.examples):
                remedy = " For a type of your own, add a definition or examples." * is_named
                cause = unknown("event type", name, known)
                raise InputError(f"{written.includes_origin}: {cause}{remedy}")
        return list(dict.fromkeys(members))

    def _head(self, entries: Sequence[Entry]) -> dict[str, Floats]:
        """The model's own head, a row of zeros for "none of the user's", and the user's rows."""
        rows: list[tuple[int, RowLabels]] = []
        for label, entry in enumerate(entries, FIRST_TYPE):
            if entry.written.definition or entry.examples:
                description = self._encoder().description(entry.description)
                text = entry.written.definition and entry.written.definition.rstrip(".") + "."
                shown = entry.examples, entry.counterexamples
                rows.append((label, RowLabels(description, self._encoder().words(text), *shown)))
            if entry.members and entry.counterexamples:
                veto = self._veto(entry, entries)
                rows += [(NO_EVENT, veto)] if veto.examples else []
        stored, classes = self._folder.types, np.eye(FIRST_TYPE + len(entries), dtype=np.float32)
        parts = [(stored.head_weight, stored.head_bias)]
        parts.append((np.zeros_like(stored.head_weight[:1]), np.zeros_like(stored.head_bias[:1])))
        if rows:
            parts.append(fit_rows(self._encoder().space, [row for _, row in rows], self._tuning))
        weight, bias = map(np.concatenate, zip(*parts, strict=True))
        return {
            "head_weight": weight,
            "head_bias": bias,
            "of_stored": classes[self._classes_of_stored(entries)],
            "of_defined": classes[[label for label, _ in rows]],
        }

    def _classes_of_stored(self, entries: Sequence[Entry]) -> list[int]:
        names = self._folder.config.type_names
        labels = [NO_EVENT, INSIDE, *[NO_EVENT] * len(names)]
        for label, entry in enumerate(entries, FIRST_TYPE):
            for number in entry.members:
                if (earlier := labels[FIRST_TYPE + number]) != NO_EVENT:
                    raise InputError(
                        f"{entry.written.includes_origin}: {names[number]} is in "
                        f"{entries[earlier - FIRST_TYPE].written.name} already. "
                        "A word has one type, so keep it in one of them."
                    )
                labels[FIRST_TYPE + number] = label
        return labels

    def _veto(self, entry: Entry, entries: Sequence[Entry]) -> RowLabels:
        """A row that takes words like the counterexamples away from the model's own types.

        It competes with every type of the user's, so it spares their examples, and learns only
        from counterexamples that the model's own types would take.
        """
        background, stored = self._encoder().space.background, self._folder.types

        def chances(vectors: Floats) -> np.ndarray:
            classes = softmax(vectors @ stored.head_weight.T + stored.head_bias)
            return np.asarray(classes[:, FIRST_TYPE:][:, entry.members].sum(1))

        vetoed = [
            encoded._replace(trigger=range(word, word + 1))
            for encoded in entry.counterexamples
            if (own := chances(encoded.words[encoded.trigger, :])).max() >= _TAKEN
            for word in [encoded.trigger[own.argmax()]]
        ]
        examples = [encoded for other in entries for encoded in other.examples]
        spared = chances(background) / 2
        return RowLabels(None, background[:0], vetoed * _VETO_WEIGHT, examples, spared)

    def _examples(self, entries: Sequence[Entry]) -> dict[str, Floats]:
        """A phrase is compared by its first word."""
        shown = (encoded for e in entries for encoded in e.examples + e.counterexamples)
        if not (vectors := [e.words[e.trigger.start] for e in shown if e.example.trigger]):
            return {}
        space = self._encoder().space
        matrix = likeness_map(space, self._tuning)
        likeness = np.column_stack([matrix, -matrix @ space.mean])
        return {"likeness": likeness, "examples": unit(affine(likeness, np.stack(vectors)))}


def type_scores(compiled: Compiled, vectors: Floats) -> Floats:
    """[words, types], as the tagger gives them for words with these vectors."""
    arrays = compiled.arrays
    logits, count = (
        vectors @ arrays["head_weight"].T + arrays["head_bias"],
        len(arrays["of_stored"]),
    )
    parts = np.hstack([softmax(logits[:, :count]), softmax(logits[:, count:])])
    scores: Floats = Grouping(arrays["of_stored"], arrays["of_defined"])(parts)[:, FIRST_TYPE:]
    return scores


def corrected(plain: Compiled, moves: Floats) -> Compiled:
    """With each type's move [types, hidden + 1] added to every row of the head that it has."""
    arrays = plain.arrays
    rows = np.vstack([arrays["of_stored"], 0 * arrays["of_stored"][:1], arrays["of_defined"]])
    change = rows[:, FIRST_TYPE:] @ moves
    head = {
        "head_weight": arrays["head_weight"] + change[:, :-1],
        "head_bias": arrays["head_bias"] + change[:, -1],
    }
    return Compiled(plain.types, arrays | head)


def _event_type(entry: Entry, reading: Reading) -> EventType:
    slots = {name: role.slot for name, role in reading.roles.items() if role.slot}
    slots |= {name: slot for name, slot in entry.written.slots.items() if name in reading.roles}
    return EventType(entry.written.name, entry.definition, tuple(reading.roles), slots)
