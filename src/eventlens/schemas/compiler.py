"""Turns a schema into the arrays that a model's graphs take."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from eventlens.errors import InputError, unknown
from eventlens.model.config import EventType
from eventlens.model.folder import ModelFolder
from eventlens.model.triggers import FIRST_TYPE, INSIDE, NO_EVENT
from eventlens.model.types import IMPOSSIBLE
from eventlens.records import SLOTS
from eventlens.schemas.descent import unit
from eventlens.schemas.encoding import Encoded, Encoder, spaced
from eventlens.schemas.roles import Role, RoleTuning, Spans, fit_roles, likely_slots
from eventlens.schemas.schema import Schema, SchemaType
from eventlens.schemas.space import affine, reads_definitions
from eventlens.schemas.triggers import Labelled, Tuning, fit_rows
from eventlens.text.windows import Floats


class Compiled(NamedTuple):
    """`arrays` are the fields of a `TypeSet` and its `Grouping`, and these two:

    - `examples` [examples and counterexamples, hidden], each trigger's vector
    - `likeness` [width, hidden + 1], the map under which a trigger is compared with those
    """

    types: tuple[EventType, ...]
    arrays: dict[str, Floats]


class Compiler:
    def __init__(
        self, folder: ModelFolder, tuning: Tuning | None = None, roles: RoleTuning | None = None
    ) -> None:
        self._folder, self._tuning = folder, tuning or Tuning()
        self._role_tuning = roles or RoleTuning()

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self._folder)

    def __call__(self, schema: Schema) -> Compiled:
        members = [self._members(entry) for entry in schema.types]
        examples = [self._encoded(entry) for entry in schema.types]
        rows = zip(schema.types, members, examples, strict=True)
        read = [self._reading(entry, of_entry, shown) for entry, of_entry, (shown, _) in rows]
        types = tuple(
            EventType(
                entry.name,
                entry.definition or self._definition(of_entry),
                tuple(roles),
                {
                    name: role.slot or "none"
                    for name, role in roles.items()
                    if role.slot or name in entry.slots
                },
            )
            for entry, of_entry, (_, roles) in zip(schema.types, members, read, strict=True)
        )
        arrays = self._head(schema.types, members, examples) | self._examples(examples)
        return Compiled(types, arrays | _reader(read, self._folder.types.role_vectors))

    def _members(self, entry: SchemaType) -> list[int]:
        """The model's types that this one includes. One with no definition may be named for one."""
        known = self._folder.config.type_names
        index = {spaced(name): n for n, name in enumerate(known)} | {
            k: n for n, k in enumerate(known)
        }
        is_named = not entry.includes and not entry.definition
        members = []
        for name in [entry.name] if is_named else entry.includes:
            if (number := index.get(name, index.get(spaced(name)))) is not None:
                members.append(number)
            elif not (is_named and entry.examples):
                remedy = " For a type of your own, add a definition or examples." * is_named
                raise InputError(
                    f"{entry.includes_origin}: {unknown('event type', name, known)}{remedy}"
                )
        if not reads_definitions(self._folder) and (entry.definition or _all_examples(entry)):
            raise InputError(
                f"{entry.origin}: {self._folder.path} was not taught to read definitions and "
                "examples. Drop --model, or list only that model's types and `includes`."
            )
        return list(dict.fromkeys(members))

    def _encoded(self, entry: SchemaType) -> tuple[list[Encoded], list[Encoded]]:
        if not _all_examples(entry):
            return [], []
        return self.encoder.examples(entry.examples), self.encoder.examples(entry.counterexamples)

    def _definition(self, members: Sequence[int]) -> str:
        types = [self._folder.config.types[number] for number in members]
        if len(types) > 1:
            return f"Any of {', '.join(each.name for each in types)}."
        return "".join(each.definition for each in types)

    def _head(
        self,
        entries: Sequence[SchemaType],
        members: Sequence[list[int]],
        examples: Sequence[tuple[list[Encoded], list[Encoded]]],
    ) -> dict[str, Floats]:
        stored, classes = self._folder.types, np.eye(FIRST_TYPE + len(entries), dtype=np.float32)
        labels = np.full(len(stored.head_bias), NO_EVENT)
        labels[INSIDE] = INSIDE
        rows: list[tuple[int, Labelled]] = []
        for label, (entry, of_entry, (shown, counter)) in enumerate(
            zip(entries, members, examples, strict=True), FIRST_TYPE
        ):
            included = np.array(of_entry, int) + FIRST_TYPE
            if taken := [n for n in included if labels[n] != NO_EVENT]:
                raise InputError(
                    f"{entry.includes_origin}: {self._folder.config.types[taken[0] - FIRST_TYPE].name} "
                    f"is in {entries[labels[taken[0]] - FIRST_TYPE].name} already. A word has one "
                    "type, so keep it in one of them."
                )
            labels[included] = label
            if entry.definition or shown:
                words = self.encoder.words(
                    entry.definition.rstrip(".") + "." * bool(entry.definition)
                )
                rows.append(
                    (label, Labelled(self._description(entry, of_entry), words, shown, counter))
                )
            if of_entry and counter:
                rows.append((NO_EVENT, self._veto(included, shown, counter)))
        weight, bias = [stored.head_weight, 0 * stored.head_weight[:1]], [stored.head_bias, [0]]
        if rows:
            fitted = fit_rows(self.encoder.space, [labelled for _, labelled in rows], self._tuning)
            weight.append(fitted[0])
            bias.append(fitted[1])
        return {
            "head_weight": np.vstack(weight),
            "head_bias": np.concatenate(bias, dtype=np.float32, casting="unsafe"),
            "of_stored": classes[labels],
            "of_defined": classes[[label for label, _ in rows]],
        }

    def _veto(self, included: np.ndarray, shown: list[Encoded], counter: list[Encoded]) -> Labelled:
        """A row that takes words like the counterexamples away from some of the model's types."""
        background, stored = self.encoder.space.background, self._folder.types

        def chance(vectors: Floats) -> Floats:
            logits = vectors @ stored.head_weight.T + stored.head_bias
            sizes = np.exp(logits - logits.max(1, keepdims=True))
            chances: Floats = sizes[:, included].sum(1) / sizes.sum(1)
            return chances

        likeliest = [e.trigger[chance(e.words[e.trigger, :]).argmax()] for e in counter]
        vetoed = [
            e._replace(trigger=range(w, w + 1)) for e, w in zip(counter, likeliest, strict=True)
        ]
        return Labelled(None, background[:0], vetoed * 3, shown, chance(background) / 2)

    def _description(self, entry: SchemaType, members: Sequence[int]) -> Floats:
        definition = entry.definition or self._definition(members)
        description: Floats = self.encoder.descriptions([f"{spaced(entry.name)}: {definition}"])[0]
        return description

    def _reading(
        self, entry: SchemaType, members: Sequence[int], examples: Sequence[Encoded]
    ) -> tuple[Floats | None, dict[str, Role]]:
        """The reader's vector for the type, and its roles."""
        if len(members) == 1 or not reads_definitions(self._folder):
            vector, roles = self._stored_reading(members)
        else:
            space = self.encoder.space
            vector = affine(space.type_map, self._description(entry, members))
            roles = {s.capitalize(): Role(v, s) for s, v in zip(SLOTS, space.slots, strict=True)}
        if foreign := [name for name in entry.slots if name not in (*roles, *entry.roles)]:
            raise InputError(
                f"{entry.origin}: in slots, {unknown('role', foreign[0], [*entry.roles, *roles])}"
            )
        given = {name: None if slot == "none" else slot for name, slot in entry.slots.items()}
        roles |= {
            name: role._replace(slot=given[name]) for name, role in roles.items() if name in given
        }
        if entry.roles:
            assert vector is not None
            marked = [e for e in examples if e.arguments]
            spans = [Spans(*self.encoder.span_terms(e, vector), e.arguments) for e in marked]
            slots = (
                likely_slots(spans, roles)
                | {n: n.lower() for n in entry.roles if n.lower() in SLOTS}
                | given
            )
            shown = fit_roles(spans, self._priors(entry.roles, slots, roles), self._role_tuning)
            filled = {role.slot for role in shown.values()} - {None}
            roles = shown | {
                n: r for n, r in roles.items() if r.slot not in filled and n not in shown
            }
        return vector, roles

    def _stored_reading(self, members: Sequence[int]) -> tuple[Floats | None, dict[str, Role]]:
        stored, types = self._folder.types, self._folder.config.types
        if stored.type_vectors is None or stored.role_vectors is None:
            return None, {}
        return stored.type_vectors[members].mean(0), {
            name: Role(stored.role_vectors[number, place], types[number].slot_of(name))
            for number in members
            for place, name in enumerate(types[number].roles)
        }

    def _priors(
        self, names: Sequence[str], slots: dict[str, str | None], known: dict[str, Role]
    ) -> dict[str, Role]:
        """A role starts from the one that it stands in for, or else from its name."""
        space, priors = self.encoder.space, {}
        for name, description in zip(
            names, self.encoder.descriptions([*map(spaced, names)]), strict=True
        ):
            slot = slots.get(name)
            if name in known:
                priors[name] = known[name]
            elif slot is None:
                priors[name] = Role(affine(space.role_map, description), None)
            else:
                priors[name] = Role(
                    next(
                        (r.vector for r in known.values() if r.slot == slot),
                        space.slots[SLOTS.index(slot)],
                    ),
                    slot,
                )
        return priors

    def _examples(
        self, examples: Sequence[tuple[list[Encoded], list[Encoded]]]
    ) -> dict[str, Floats]:
        """A phrase is compared by its first word, and a counterexample without a trigger is not."""
        marked = [e for shown, counter in examples for e in shown + counter if e.example.trigger]
        if not marked:
            return {}
        space = self.encoder.space
        matrix = space.sense + self._tuning.word * space.word + self._tuning.context * space.context
        likeness = np.hstack([matrix, -(matrix @ space.mean)[:, None]])
        vectors = np.stack([e.words[e.trigger.start] for e in marked])
        return {"likeness": likeness, "examples": unit(affine(likeness, vectors))}


def _all_examples(entry: SchemaType) -> int:
    return len(entry.examples) + len(entry.counterexamples)


def _reader(
    read: Sequence[tuple[Floats | None, dict[str, Role]]], stored_roles: Floats | None
) -> dict[str, Floats]:
    if stored_roles is None:  # The model has no reader.
        return {}
    most = max(1, *(len(roles) for _, roles in read))
    vectors = np.zeros((len(read), most, stored_roles.shape[-1]), np.float32)
    penalties = np.full((len(read), most), IMPOSSIBLE, np.float32)
    for number, (_, roles) in enumerate(read):
        for place, role in enumerate(roles.values()):
            vectors[number, place], penalties[number, place] = role.vector, role.bias
    type_vectors = np.array([vector for vector, _ in read], np.float32)
    return {"type_vectors": type_vectors, "role_vectors": vectors, "role_penalties": penalties}
