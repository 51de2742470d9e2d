"""How likely two reports are to tell of one incident, by a few fitted weights."""

import math
from functools import cache
from operator import mul

from eventlens.incidents.lexicon import synonymy
from eventlens.incidents.places.entries import Kind
from eventlens.incidents.reports.profiles import cosine
from eventlens.incidents.reports.report import Profile
from eventlens.incidents.weights import fitted

# Added to the fitted logit. ECB+ has too few dates, places and tolls to fit these on.
_SAME_TOWN, _SAME_DAY, _SAME_TOLL = 0.7, 1.3, 1.5


def features(one: Profile, other: Profile) -> list[float]:
    topic, words = cosine(one.topic, other.topic), cosine(one.words, other.words)
    has_stem = not one.stems.isdisjoint(other.stems)
    has_type = not one.types.isdisjoint(other.types)
    is_lead = one.is_lead and other.is_lead
    meaning = _meaning(one, other)
    return [
        1,
        topic,
        math.sqrt(topic),
        words,
        math.sqrt(words),
        cosine(one.near, other.near),
        has_stem,
        has_stem * math.sqrt(topic),
        has_type,
        has_type * math.sqrt(topic),
        is_lead,
        meaning,
        meaning * math.sqrt(topic),
        *_agreement(one.actors, other.actors),
        *_agreement(one.targets, other.targets),
    ]


def _meaning(one: Profile, other: Profile) -> float:
    return max((synonymy(a, b) for a in one.triggers for b in other.triggers), default=0)


def _agreement(one: frozenset[str], other: frozenset[str]) -> tuple[bool, bool]:
    shares = not one.isdisjoint(other)
    return shares, bool(one and other) and not shares


@cache
def _weights() -> list[float]:
    return [float(weight) for weight in fitted("links")]


def likeness(one: Profile, other: Profile) -> float:
    """The probability that they are one, if nothing forbids it."""
    logit = sum(map(mul, _weights(), features(one, other), strict=True))
    if is_same_town := _is_same_town(one, other):
        logit += _SAME_TOWN
    if is_same_toll(one, other):
        logit += _SAME_TOLL
    days = [p.period.first if p.period and p.period.days == 1 else p.day for p in (one, other)]
    if is_same_town and days[0] and days[0] == days[1]:
        logit += _SAME_DAY
    return 1 / (1 + math.exp(-logit))


def _is_same_town(one: Profile, other: Profile) -> bool:
    return one.place is not None and one.place == other.place and one.place.kind == Kind.TOWN


def is_same_toll(one: Profile, other: Profile) -> bool:
    """Any day has several reports of "20 injured", so such a number tells nothing."""
    shared = one.tolls.items() & other.tolls.items()
    return any(number > 3 and (kind == "killed" or number % 10) for kind, number in shared)
