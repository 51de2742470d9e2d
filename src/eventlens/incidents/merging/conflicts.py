"""What forbids two reports to be of one incident."""

import math

from eventlens.incidents.kinds import Relation, are_wide, is_harmful, kind_of, relation
from eventlens.incidents.merging.likeness import is_same_toll
from eventlens.incidents.reports.grouping import are_apart
from eventlens.incidents.reports.profiles import cosine
from eventlens.incidents.reports.report import Profile

# Days after which a report of a like event is taken for one of another.
_NEWS_CYCLE, _DISASTER_CYCLE = 4, 12
# Two documents are on one story from this cosine, and this many telling words in common.
_STORY, _STORY_TERMS, _LATER_TERMS = 0.35, 7, 10
_CAUSES = {"violence", "hazards", "unrest"}


def may_be_one(one: Profile, other: Profile, *, consequences: bool = True) -> bool:
    if one.is_fact != other.is_fact:
        return False
    causes = [{kind_of(name) for name in p.types} & _CAUSES for p in (one, other)]
    if all(causes) and causes[0].isdisjoint(causes[1]):
        return False  # A crash and an air strike, which have only deaths in common.
    relations = {relation(a, b) for a in one.types for b in other.types}
    is_related = Relation.SAME in relations or (consequences and Relation.CONSEQUENCE in relations)
    is_related = is_related or not one.stems.isdisjoint(other.stems)
    return is_related and not are_set_apart(one, other)


def _are_on_one_story(one: Profile, other: Profile) -> bool:
    """Short reports of a war are alike from day to day, so later ones must share more."""
    shared = len(one.topic.keys() & other.topic.keys())
    if one.document == other.document or shared < _STORY_TERMS:
        return False
    days = abs((one.day - other.day).days) if one.day and other.day else 0
    is_timely = days <= 1 or (days <= _NEWS_CYCLE and shared >= _LATER_TERMS)
    has_person = not one.people.isdisjoint(other.people)
    return (is_timely or has_person) and cosine(one.topic, other.topic) > _STORY


def _conflict_surely(one: Profile, other: Profile, *, is_wide: bool) -> bool:
    """In a long story, a date or a place that was only near the event is too often another's."""
    days = [p.period for p in (one, other) if p.period and p.is_date_sure]
    if len(days) == 2 and days[0].gap(days[1]) > (3 if is_wide else 1):
        return True
    if not (one.place and other.place):
        return False
    is_abroad = len({one.place.country, other.place.country} - {""}) == 2
    is_sure = is_abroad or (one.is_place_sure and other.is_place_sure)
    return is_sure and are_apart(one.place, other.place, is_wide=is_wide)


def are_set_apart(one: Profile, other: Profile) -> bool:
    """By their dates, their places or their victims."""
    is_wide = are_wide(one.types | other.types)
    if _are_on_one_story(one, other):
        return _conflict_surely(one, other, is_wide=is_wide)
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
    if is_wide or is_same_toll(one, other):
        return apart > _DISASTER_CYCLE
    # A toll seldom falls, and in a war each day brings a like event.
    falls = apart and 2 * later.tolls.get("killed", math.inf) < earlier.tolls.get("killed", 0)
    is_violent = any(map(is_harmful, later.types))
    return bool(falls) or apart > (1 if is_violent and not later.looks_back else _NEWS_CYCLE)
