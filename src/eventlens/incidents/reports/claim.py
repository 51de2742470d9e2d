"""What one event says: its date, its place, who took part, and how many."""

from dataclasses import dataclass, field

from eventlens.incidents.article import Stretch
from eventlens.incidents.counts import Toll
from eventlens.incidents.dates.expressions import DateMention
from eventlens.incidents.names.participants import Participant
from eventlens.incidents.names.words import listed
from eventlens.incidents.places.choosing import PlaceMention
from eventlens.records import Event

_GOES_ON = listed("conflict war violence terrorism terrorist terrorists struggle combat terror")


@dataclass(slots=True)
class Claim:
    """`event` is None for a count that no event has, as in "leaving 12 dead"."""

    event: Event | None
    type: str
    trigger: Stretch
    word: str
    sentence: int
    is_fact: bool = True
    is_noun: bool = False
    is_definite: bool = False  # A noun for a known event, as in "the attack".
    is_another: bool = False  # The text sets it apart, as in "a second attack".
    is_old: bool = False  # Its date is long before the document's.
    is_aside: bool = False  # It tells of no happening, as in "riot police".
    date: DateMention | None = None
    place: PlaceMention | None = None
    actors: list[Participant] = field(default_factory=list)
    targets: list[Participant] = field(default_factory=list)
    causes: list[Stretch] = field(default_factory=list)  # Its actors as written: "a U.S. strike".
    toll: Toll | None = None
    rule: str = "first mention"  # Why it is in its group.

    @property
    def is_plural(self) -> bool:
        return self.is_noun and self.word.endswith("s")

    @property
    def is_specific(self) -> bool:
        """Whether it tells of one particular happening."""
        if self.toll or self.is_aside or self.word in _GOES_ON:
            return bool(self.toll)
        if self.date or any(target.is_name for target in self.targets):
            return True
        if not self.is_noun:
            return bool(self.targets or self.place or (self.actors and self.word.endswith("ed")))
        is_news = (
            not (self.sentence or self.is_definite or self.is_plural) and self.trigger.start < 60
        )
        return (
            is_news
            or bool(self.place and self.is_definite)
            or (not self.is_plural and bool(self.targets or self.place))
        )
