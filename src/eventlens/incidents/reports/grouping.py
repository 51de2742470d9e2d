"""Sorts one document's claims into incidents.

News returns to an incident many times, so a claim joins the group that it fits best, unless
something in the text sets it apart: another day, another place, other participants.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from eventlens.incidents.dates.expressions import DateMention
from eventlens.incidents.kinds import (
    Relation,
    are_wide,
    is_consequence,
    is_harmful,
    kind_of,
    relation,
)
from eventlens.incidents.lexicon import usage
from eventlens.incidents.names.participants import Participant
from eventlens.incidents.places.choosing import PlaceMention
from eventlens.incidents.places.entries import Entry, Kind
from eventlens.incidents.reports.claim import Claim

_RECENT = 25  # Groups, and claims of a group, that a claim is compared with.
_SAME_TOWN, _SAME_DISASTER = 20, 500  # Kilometres.
# Sentences within which a claim joins a group with which it shares nothing: any, and "the attack".
_NEAR, _FAR_BACK = 3, 40
_CAUSED = 20.0  # The fit of "kills" to "an airstrike", which is above any other.


@dataclass(slots=True)
class Group:
    claims: list[Claim] = field(default_factory=list)
    types: set[str] = field(default_factory=set)
    date: DateMention | None = None
    place: PlaceMention | None = None

    @classmethod
    def of(cls, claim: Claim) -> Group:
        (group := cls()).add(claim)
        return group

    def add(self, claim: Claim) -> None:
        self.claims.append(claim)
        self.types.add(claim.type)
        if claim.date and (self.date is None or claim.date.period.days < self.date.period.days):
            self.date = claim.date
        if claim.place and (
            self.place is None or is_more_exact(claim.place.entry, self.place.entry)
        ):
            self.place = claim.place

    @property
    def is_vague(self) -> bool:
        """Whether it speaks of such events in general, or says too little to make a row."""
        return not any(claim.is_specific for claim in self.claims)

    @property
    def compared(self) -> list[Claim]:
        return (
            self.claims
            if len(self.claims) <= _RECENT
            else [*self.claims[:5], *self.claims[5 - _RECENT :]]
        )


def is_more_exact(place: Entry, other: Entry) -> bool:
    return place.latitude is not None and (other.latitude is None or other.holds(place))


def are_apart(place: Entry, other: Entry, *, is_wide: bool) -> bool:
    """Whether one incident cannot be in both. A storm or an earthquake is `is_wide`."""
    if place.holds(other) or other.holds(place) or place.name.casefold() == other.name.casefold():
        return False
    if place.latitude is None or other.latitude is None:
        is_named_town = place.latitude is None and other.latitude is None
        is_abroad = len({place.country, other.country} - {""}) == 2
        return is_abroad or (is_named_town and not is_wide)
    reach = (
        _SAME_DISASTER if is_wide else _SAME_TOWN if place.kind == other.kind else 5 * _SAME_TOWN
    )
    return place.kilometres(other) > reach or (
        place.kind == other.kind == Kind.COUNTRY and not is_wide
    )


def group_claims(claims: Iterable[Claim], *, consequences: bool = True) -> list[Group]:
    """Without `consequences`, an attack and the deaths that it caused stay apart."""
    groups: list[Group] = []
    waiting: list[Claim] = []
    asides: list[Group] = []
    for claim in claims:
        if claim.is_aside:
            asides.append(Group.of(claim))
        elif claim.event is None:  # It may come before its cause, and makes no group by itself.
            waiting += [claim] * consequences
        elif not _joins(claim, groups[:1] + groups[max(1, len(groups) - _RECENT) :], consequences):
            groups.append(Group.of(claim))
    groups, at = _rejoined(groups, consequences), 0
    for claim in waiting:
        while at < len(groups) and groups[at].claims[0].sentence <= claim.sentence + 1:
            at += 1
        _joins(claim, groups[:1] + groups[max(1, at - _RECENT) : at], consequences)
    return groups + asides


def _rejoined(groups: Sequence[Group], consequences: bool) -> list[Group]:
    """Two groups that came to share a victim or a toll only with their later claims are one."""
    kept: list[Group] = []
    for group in groups:
        rivals = kept[:1] + kept[max(1, len(kept) - _RECENT) :]
        if earlier := next((g for g in rivals if _are_one(g, group, consequences)), None):
            group.claims[0].rule = "same target"
            for claim in group.claims:
                earlier.add(claim)
        else:
            kept.append(group)
    return kept


def _are_one(earlier: Group, later: Group, consequences: bool) -> bool:
    first, others = later.claims[0], earlier.compared
    relations = {relation(a, b) for a in earlier.types for b in later.types}
    is_related = Relation.SAME in relations or (consequences and Relation.CONSEQUENCE in relations)
    if not is_related or first.is_another or first.is_fact != others[0].is_fact:
        return False
    if not any(_has_target_of(claim, others, closely=True) for claim in later.compared):
        return False
    return not any(
        _differs_in_setting(claim, earlier, False) or _differs_in_names(claim, others)
        for claim in later.compared
    )


def _has_target_of(claim: Claim, others: Sequence[Claim], *, closely: bool = False) -> bool:
    """Or the same toll. `closely` asks for a name, or a word that is rarer than "soldiers"."""
    toll, theirs = claim.toll, (other.toll[:2] for other in others if other.toll)
    if toll and toll.number > 2 and toll[:2] in theirs:
        return True
    own = [
        t
        for t in claim.targets
        if not closely or t.is_name or any(usage(term).rarity > 0.7 for term in t.terms)
    ]
    return _share(own, [target for other in others for target in other.targets])


def _joins(claim: Claim, groups: Sequence[Group], consequences: bool) -> bool:
    fits = [(fit, n) for n, group in enumerate(groups) if (fit := _fit(claim, group, consequences))]
    if fits:
        (_, claim.rule), number = max(fits)
        groups[number].add(claim)
    return bool(fits)


def _fit(claim: Claim, group: Group, consequences: bool) -> tuple[float, str] | None:
    """How well a claim fits a group, and the chief reason; None if it cannot be in it."""
    if claim.is_fact != group.claims[0].is_fact:
        return None
    relations = {relation(claim.type, other) for other in group.types}
    if relations == {Relation.NONE} or not (consequences or Relation.SAME in relations):
        return None
    others = group.compared
    apart = min(abs(claim.sentence - other.sentence) for other in others)
    if apart and (claim.is_another or relations <= {Relation.IN_ONE_SENTENCE, Relation.NONE}):
        return None
    if claim.is_another and claim.is_noun:
        return None
    if is_consequence(claim.type) and any(
        cause.holds(*other.trigger) for cause in claim.causes for other in others
    ):
        return _CAUSED, "consequence, its cause is the event"
    has_target = _has_target_of(claim, others)
    if _differs_in_setting(claim, group, has_target) or _differs_in_names(claim, others):
        return None
    is_set_alike = bool(claim.place and group.place and claim.place.entry == group.place.entry)
    if not has_target and _is_a_new_deed(claim, others, apart, is_set_alike):
        return None
    is_consequent = is_consequence(claim.type) or all(map(is_consequence, group.types))
    reasons = {
        "same target": 3.0 * has_target,
        "same sentence": 2.5 * (not apart),
        "same date": 2.0 * bool(claim.date and group.date),
        "same place": 2.0 * bool(claim.place and group.place),
        "same actor": 1.0
        * _share(claim.actors, [actor for other in others for actor in other.actors]),
        "same word": 0.8 * any(claim.word[:4] == other.word[:4] for other in others),
    }
    reason, weight = max(reasons.items(), key=lambda pair: pair[1])
    if kind_of(claim.type) == "minor" and not (reasons["same word"] or has_target):
        return None  # One such type covers many different acts.
    is_general = claim.is_plural and not claim.toll
    reach = (
        _FAR_BACK
        if claim.is_definite or claim.toll or reasons["same word"]
        else 0
        if is_general
        else _NEAR
    )
    if weight < 2 and apart > reach:
        return None
    # What happened long ago is background, and seldom what the sentences round it are about.
    is_old = (
        any(c.is_old for c in others) if claim.date is None else claim.is_old and not group.date
    )
    if is_old and apart > claim.is_definite and not has_target:
        return None
    if is_consequent and Relation.CONSEQUENCE in relations:
        reason = f"consequence, {reason}" if weight else "consequence"
    size = 0.15 * min(len(group.claims), 6)
    return sum(reasons.values()) + size - 0.2 * min(
        apart, 8
    ), reason if weight or is_consequent else "nothing sets it apart"


def _share(some: Sequence[Participant], others: Sequence[Participant]) -> bool:
    return any(one.is_like(other) for one in some for other in others)


def _differs_in_setting(claim: Claim, group: Group, has_target: bool) -> bool:
    is_wide = are_wide((claim.type, *group.types))
    if claim.date and group.date:
        # A victim may die days later, and a storm goes on.
        is_revised = claim.toll is not None and claim.word == "death"
        allowed = (
            7 if is_wide or is_revised or (has_target and kind_of(claim.type) == "harm") else 0
        )
        if claim.date.period.gap(group.date.period) > allowed:
            return True
    is_named = has_target and any(target.is_name and target.is_person for target in claim.targets)
    return bool(
        claim.place
        and group.place
        and not is_named
        and are_apart(claim.place.entry, group.place.entry, is_wide=is_wide)
    )


def _differs_in_names(claim: Claim, others: Sequence[Claim]) -> bool:
    """Whether other named people act or suffer. One sentence may still list several victims."""
    rivals = [
        other
        for other in others
        if other.sentence != claim.sentence
        or other.word[:4] == claim.word[:4]
        or other.is_noun != claim.is_noun
    ]
    everybody = [p for other in others for p in (*other.actors, *other.targets)]
    is_harm = is_harmful(claim.type)
    for slot in ("actors", "targets"):
        # Of an attack's targets only people count: it may hit a named hotel and its guests.
        own, theirs = (
            [
                p
                for c in claims
                for p in getattr(c, slot)
                if p.is_name and (p.is_person or slot == "actors" or not is_harm)
            ]
            for claims in ([claim], rivals)
        )
        if own and theirs and not _share(own, everybody):
            return True
    return False


def _is_a_new_deed(claim: Claim, others: Sequence[Claim], apart: int, is_set_alike: bool) -> bool:
    """Whether something is done to a new target. Casualties alone are no new deed."""
    if not claim.targets or (is_consequence(claim.type) and not claim.actors and not claim.is_noun):
        return False
    earlier = [other for other in others if other.targets]
    if not apart:
        return not is_consequence(claim.type) and any(
            other.type == claim.type
            and other.is_noun == claim.is_noun
            and other.sentence == claim.sentence
            for other in earlier
        )
    if claim.is_definite and not claim.targets[0].is_name:
        return False
    deeds = [
        other
        for other in earlier
        if other.actors or other.is_noun or not is_consequence(other.type)
    ]
    # A description and a name may be of one person.
    own, theirs = claim.targets, [target for other in deeds for target in other.targets]
    may_be_one = any(
        a.is_person and b.is_person and (a.is_name != b.is_name or not a.is_new)
        for a in own
        for b in theirs
    )
    is_casualty = is_consequence(claim.type) and (
        is_set_alike or (apart == 1 and not any(p.is_person for p in theirs))
    )
    return bool(deeds) and not may_be_one and not is_casualty
