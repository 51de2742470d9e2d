"""Renames a model's event types to those of another inventory."""

import logging
import os
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import msgspec

from eventlens.errors import InputError, unknown
from eventlens.records import Document

BUILT_IN_MAPS = {"maven-ace": Path(__file__).with_name("maven-ace.toml")}
TypeMapSource = str | os.PathLike[str] | Mapping[str, str]
_log = logging.getLogger(__name__)


class TypeMap:
    """From the model's names to the new ones. An event of a type that it lacks is left out."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self.names = names

    @classmethod
    def load(cls, source: TypeMapSource, types: Collection[str]) -> TypeMap:
        """From a mapping, a built-in map's name, or a JSON or TOML file."""
        names = source if isinstance(source, Mapping) else _read(source)
        foreign = [name for name in names if name not in types]
        # A built-in map may serve a model that has only some of its types.
        if not names or (foreign and (str(source) not in BUILT_IN_MAPS or foreign == list(names))):
            raise unknown("event type in the type map", foreign[0] if foreign else "", types)
        if unmapped := [name for name in types if name not in names]:
            _log.warning(
                "The type map leaves out the events of %d of the model's %d types, such as %s.",
                len(unmapped),
                len(types),
                unmapped[0],
            )
        return cls({name: names[name] for name in names if name in types})

    def __call__(self, document: Document) -> Document:
        return document.with_events(
            msgspec.structs.replace(event, type=self.names[event.type])
            for event in document.events
            if event.type in self.names
        )

    def spelled_as(self, gold: Iterable[str]) -> TypeMap:
        """Toolkits write one ACE type as Life:Be-Born, Life.Be-Born or be-born."""
        known = set(gold)
        spellings = {_plain(name): name for name in sorted(known)}
        unique = len(spellings) == len(known)
        return TypeMap(
            {
                model_name: spellings.get(_plain(name), name)
                if unique and name not in known
                else name
                for model_name, name in self.names.items()
            }
        )


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", re.split("[:.]", name)[-1]).lower()


def _read(source: str | os.PathLike[str]) -> dict[str, str]:
    import tomllib

    path = BUILT_IN_MAPS.get(str(source), Path(source))
    if not path.is_file():
        raise InputError(f"{path}: no such type map. Name a file, or: {', '.join(BUILT_IN_MAPS)}.")
    try:
        text = path.read_text("utf-8-sig")
        data = tomllib.loads(text) if path.suffix.lower() == ".toml" else msgspec.json.decode(text)
        return msgspec.convert(data, dict[str, str])
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InputError(
            f'{path}: not a type map ({error}). Write JSON in UTF-8: {{"Model_type": "New_type"}}.'
        ) from None
