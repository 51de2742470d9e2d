"""Which roles of each built-in type are its actor and its target."""

import tomllib
from collections.abc import Sequence
from pathlib import Path

import msgspec

from eventlens.model.config import EventType


def with_slots(types: Sequence[EventType]) -> tuple[EventType, ...]:
    listed = tomllib.loads(Path(__file__).with_name("slots.toml").read_text("utf-8"))
    result = []
    for each in types:
        actors, targets, *places = listed[each.name].split(";")
        slots = {
            role: slot
            for slot, roles in zip(
                ("actor", "target", "place"), (actors, targets, *places), strict=False
            )
            for role in roles.split()
        }
        if foreign := slots.keys() - set(each.roles):
            raise SystemExit(f"slots.toml: {each.name} has no role {foreign.pop()}.")
        result.append(msgspec.structs.replace(each, slots=slots))
    return tuple(result)
