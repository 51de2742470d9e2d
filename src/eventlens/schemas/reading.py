"""What the reader is told about each of a schema's types: its vector, its roles and their slots."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from eventlens.errors import InputError, unknown
from eventlens.model.folder import ModelFolder
from eventlens.model.types import IMPOSSIBLE
from eventlens.records import SLOTS
from eventlens.schemas.encoding import Encoder, Entry, spaced
from eventlens.schemas.roles import Role, RoleTuning, Spans, fit_roles, likely_slots
from eventlens.schemas.space import affine, reads_definitions
from eventlens.text.windows import Floats


class Reading(NamedTuple):
    vector: Floats | None  # None for a model without a reader.
    roles: dict[str, Role]


def reading_of(
    entry: Entry, folder: ModelFolder, encoder: Callable[[], Encoder], tuning: RoleTuning
) -> Reading:
    """A type that is one of the model's keeps its roles, and any other starts with the slots."""
    if len(entry.members) == 1 or not reads_definitions(folder):
        vector, roles = _stored(folder, entry.members)
    else:
        space = encoder().space
        vector = affine(space.type_map, encoder().description(entry.description))
        roles = {s.capitalize(): Role(v, s) for s, v in zip(SLOTS, space.slots, strict=True)}
    written = entry.written
    if foreign := [name for name in written.slots if name not in (*roles, *written.roles)]:
        cause = unknown("role", foreign[0], [*written.roles, *roles])
        raise InputError(f"{written.origin}: in slots, {cause}")
    given = {name: None if slot == "none" else slot for name, slot in written.slots.items()}
    if vector is not None and written.roles:
        usual = _usual_slots(folder)
        roles = _with_examples(entry, encoder(), vector, roles, usual, tuning)
    return Reading(vector, {n: r._replace(slot=given.get(n, r.slot)) for n, r in roles.items()})


def _with_examples(
    entry: Entry,
    encoder: Encoder,
    vector: Floats,
    roles: dict[str, Role],
    usual_slots: dict[str, str],
    tuning: RoleTuning,
) -> dict[str, Role]:
    """A role in the examples takes the place of those of `roles` that have its slot."""
    mean, written = encoder.space.mean, entry.written
    known = {name: _lengthened(role, len(mean)) for name, role in roles.items()}
    marked = (example for example in entry.examples if example.arguments)
    spans = [Spans(*encoder.span_terms(e, vector), e.arguments, mean) for e in marked]
    named = {name: name.lower() for name in written.roles if name.lower() in SLOTS}
    named |= {name: slot for name, slot in written.slots.items() if slot != "none"}
    slots = usual_slots | likely_slots(spans, known) | named
    priors = _priors(encoder, written.roles, slots, roles)
    shown = fit_roles(spans, {n: _lengthened(r, len(mean)) for n, r in priors.items()}, tuning)
    filled = {role.slot for role in shown.values()} - {None}
    rest = {name: role for name, role in roles.items() if role.slot not in filled}
    return shown | {name: rest[name] for name in rest if name not in shown}


def reader_arrays(readings: Sequence[Reading], folder: ModelFolder) -> dict[str, Floats]:
    """Those fields of a `TypeSet`."""
    if (stored := folder.types.role_vectors) is None:
        return {}
    most = max(1, *(len(roles) for _, roles in readings))
    lengths = (len(role.vector) for _, roles in readings for role in roles.values())
    vectors = np.zeros((len(readings), most, max(lengths, default=stored.shape[2])), np.float32)
    penalties = np.full((len(readings), most), IMPOSSIBLE, np.float32)
    for number, (_, roles) in enumerate(readings):
        for place, role in enumerate(roles.values()):
            vectors[number, place, : len(role.vector)] = role.vector
            penalties[number, place] = role.bias
    type_vectors = np.array([vector for vector, _ in readings], np.float32)
    return {"type_vectors": type_vectors, "role_vectors": vectors, "role_penalties": penalties}


def _stored(folder: ModelFolder, members: Sequence[int]) -> Reading:
    stored, types = folder.types, folder.config.types
    if stored.type_vectors is None or stored.role_vectors is None:
        return Reading(None, {})
    roles = {
        name: Role(stored.role_vectors[number, place], types[number].slot_of(name))
        for number in members
        for place, name in enumerate(types[number].roles)
    }
    return Reading(stored.type_vectors[list(members)].mean(0), roles)


def _usual_slots(folder: ModelFolder) -> dict[str, str]:
    """The slot of each role that has the same one in most of the model's types, as Victim has."""
    uses = Counter(role for each in folder.config.types for role in each.roles)
    slots = Counter(pair for each in folder.config.types for pair in each.slots.items())
    return {role: slot for (role, slot), count in slots.items() if 2 * count > uses[role]}


def _priors(
    encoder: Encoder,
    names: Sequence[str],
    slots: Mapping[str, str | None],
    known: Mapping[str, Role],
) -> dict[str, Role]:
    """A role starts from the one that it stands in for, or else from its name."""
    space = encoder.space
    of_slots = dict(zip(SLOTS, space.slots, strict=True))
    of_slots |= {role.slot: role.vector for role in reversed([*known.values()]) if role.slot}
    of_names = affine(space.role_map, encoder.descriptions([spaced(name) for name in names]))
    return {
        name: known.get(name) or Role(of_slots.get(slots.get(name) or "", vector), slots.get(name))
        for name, vector in zip(names, of_names, strict=True)
    }


def _lengthened(role: Role, more: int) -> Role:
    return role._replace(vector=np.pad(role.vector, (0, more)))
