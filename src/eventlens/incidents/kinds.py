"""Which event types may be parts of one incident. `kinds.toml` has the lists."""

import tomllib
from collections.abc import Iterable
from enum import Enum, auto
from functools import cache
from pathlib import Path

_LISTS = {
    kind: {name.casefold() for name in names}
    for kind, names in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items()
}
_KINDS = "violence", "hazards", "unrest", "harm", "aftermath", "custody", "peaceful", "minor"
_CAUSES = {
    "harm": ("violence", "hazards", "unrest", "other"),
    "aftermath": ("hazards",),
    "custody": ("unrest",),
}


class Relation(Enum):
    """What one type's event may be to another's."""

    NONE = auto()
    SAME = auto()
    CONSEQUENCE = auto()  # Either way round.
    IN_ONE_SENTENCE = auto()


@cache
def kind_of(type_name: str) -> str:
    return next((kind for kind in _KINDS if type_name.casefold() in _LISTS[kind]), "other")


def is_consequence(type_name: str) -> bool:
    return kind_of(type_name) in _CAUSES


def is_general(type_name: str) -> bool:
    return type_name.casefold() in _LISTS["general"]


def is_injury(type_name: str) -> bool:
    return type_name.casefold() in _LISTS["injuries"]


def is_territorial(type_name: str) -> bool:
    return type_name.casefold() in _LISTS["territory"]


def is_harmful(type_name: str) -> bool:
    return kind_of(type_name) in ("violence", "harm")


def is_physical(type_name: str) -> bool:
    return is_harmful(type_name) or is_territorial(type_name)


def are_wide(type_names: Iterable[str]) -> bool:
    return any(name.casefold() in _LISTS["wide"] for name in type_names)


def is_fight(type_name: str) -> bool:
    return type_name.casefold() in _LISTS["fights"]


@cache
def relation(one: str, other: str) -> Relation:
    kinds = kind_of(one), kind_of(other)
    if one == other or kinds in (("violence", "violence"), ("unrest", "unrest")):
        return Relation.SAME
    if kinds == ("harm", "harm") or any(b in _CAUSES.get(a, ()) for a, b in (kinds, kinds[::-1])):
        return Relation.CONSEQUENCE
    if kinds == ("hazards", "hazards") and (is_general(one) or is_general(other)):
        return Relation.SAME
    if set(kinds) in ({"hazards"}, {"violence", "unrest"}, {"violence", "hazards"}, {"aftermath"}):
        return Relation.IN_ONE_SENTENCE
    return Relation.NONE
