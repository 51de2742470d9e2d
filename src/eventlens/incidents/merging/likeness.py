"""Whether two reports tell of one incident. Rules can forbid it, and weights judge the rest."""

import math
from functools import cache
from operator import mul

from eventlens.incidents.kinds import Relation, kind_of, relation
from eventlens.incidents.lexicon import synonymy
from eventlens.incidents.places.entries import Kind
from eventlens.incidents.reports.grouping import are_apart
from eventlens.incidents.reports.profiles import cosine
from eventlens.incidents.reports.report import Profile
from eventlens.incidents.weights import fitted

# Days after which a report of a like event is taken for one of another.
_NEWS_CYCLE, _DISASTER_CYCLE = 4, 12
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
    logit = sum(map(mul, _weights(), features(one, other)))
    if is_same_town := _is_same_town(one, other):
        logit += _SAME_TOWN
    if _is_same_toll(one, other):
        logit += _SAME_TOLL
    days = [p.period.first if p.period and p.period.days == 1 else p.day for p in (one, other)]
    if is_same_town and days[0] and days[0] == days[1]:
        logit += _SAME_DAY
    return 1 / (1 + math.exp(-logit))


def _is_same_town(one: Profile, other: Profile) -> bool:
    return one.place is not None and one.place == other.place and one.place.kind == Kind.TOWN


def _is_same_toll(one: Profile, other: Profile) -> bool:
    return any(number > 3 and other.tolls.get(kind) == number for kind, number in one.tolls.items())


def may_be_one(one: Profile, other: Profile, *, consequences: bool = True) -> bool:
    if one.is_fact != other.is_fact:
        return False
    relations = {relation(a, b) for a in one.types for b in other.types}
    is_related = Relation.SAME in relations or (consequences and Relation.CONSEQUENCE in relations)
    is_related = is_related or not one.stems.isdisjoint(other.stems)
    return is_related and not are_set_apart(one, other)


def are_set_apart(one: Profile, other: Profile) -> bool:
    """By their dates, their places or their victims."""
    is_wide = any(kind_of(name) == "hazards" for name in one.types | other.types)
    has_person = not one.people.isdisjoint(other.people)
    if one.people and other.people and not has_person and one.people.isdisjoint(other.actors):
        return True
    if one.place and other.place and are_apart(one.place, other.place, is_wide=is_wide):
        return True
    if one.period and other.period:
        if one.period.gap(other.period) > (3 if is_wide else has_person):
            return True
        if one.period.days == other.period.days == 1:
            return False
    for dated, early in ((one, other), (other, one)):
        if one.is_fact and dated.period and early.day and (dated.period.first - early.day).days > 1:
            return True  # It had not happened yet.
    if not (one.day and other.day) or has_person:
        return False
    earlier, later = (one, other) if one.day <= other.day else (other, one)
    apart = abs((one.day - other.day).days)
    if is_wide or _is_same_toll(one, other):
        return apart > _DISASTER_CYCLE
    # A toll seldom falls, and in a war each day brings a like event.
    falls = apart and 2 * later.tolls.get("killed", math.inf) < earlier.tolls.get("killed", 0)
    is_violent = any(kind_of(name) in ("violence", "harm") for name in later.types)
    return bool(falls) or apart > (1 if is_violent and not later.looks_back else _NEWS_CYCLE)
