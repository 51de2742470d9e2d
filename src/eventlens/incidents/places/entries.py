"""A place in the gazetteer."""

import math
import re
import unicodedata
from enum import IntEnum
from typing import NamedTuple

from eventlens.incidents.records import Place

_EARTH = 6371.0  # Kilometres.
_NOT_IN_A_KEY = re.compile(r"[\u0300-\u036f.'’‘`ʻʿ]")
_SHORTENED = {"saint": "st", "mount": "mt", "fort": "ft"}


class Kind(IntEnum):
    """From the smallest."""

    TOWN = 0
    COUNTY = 1
    REGION = 2
    COUNTRY = 3


class Naming(IntEnum):
    """What a name is to its place: its own, another spelling, "Calif." or "Peruvian"."""

    OWN = 0
    OTHER = 1
    SHORT = 2
    PEOPLE = 3


class Entry(NamedTuple):
    """`region` is GeoNames' code within the country. A place with no `country` is unknown."""

    name: str
    kind: int
    country: str
    region: str
    latitude: float | None
    longitude: float | None
    population: int
    is_capital: bool = False

    def kilometres(self, other: Entry) -> float:
        """Infinite, if either has no coordinates."""
        if self.latitude is None or other.latitude is None:
            return math.inf
        assert self.longitude is not None
        assert other.longitude is not None
        north, other_north = math.radians(self.latitude), math.radians(other.latitude)
        east = math.radians(self.longitude - other.longitude)
        share = math.sin((north - other_north) / 2) ** 2
        share += math.cos(north) * math.cos(other_north) * math.sin(east / 2) ** 2
        return 2 * _EARTH * math.asin(min(1, math.sqrt(share)))

    def holds(self, other: Entry) -> bool:
        """Whether the other is in it, as far as the gazetteer tells."""
        if self.kind <= other.kind or self.country != other.country:
            return False
        if self.kind == Kind.COUNTRY:
            return True
        return self.region == other.region if self.region else self.kilometres(other) < 400

    @property
    def place(self) -> Place:
        return Place(
            name=self.name,
            country=self.country or None,
            latitude=self.latitude,
            longitude=self.longitude,
            kind=Kind(self.kind).name.lower(),
        )


def key_of(name: str) -> str:
    """What all spellings of a name share that differ in case, accents, full stops or hyphens."""
    plain = name if name.isascii() else unicodedata.normalize("NFKD", name)
    words = _NOT_IN_A_KEY.sub("", plain).casefold().replace("-", " ").split()
    return " ".join(_SHORTENED.get(word, word) for word in words)
