"""Who acts and who suffers in an incident, from all that one document says of it."""

import re

from eventlens.incidents.counts import ROUGHLY
from eventlens.incidents.kinds import is_consequence, is_fight, kind_of
from eventlens.incidents.names.aliases import name_key
from eventlens.incidents.names.participants import Participant
from eventlens.incidents.numbers import NUMBER
from eventlens.incidents.reports.claim import Claim
from eventlens.incidents.reports.grouping import Group

Side = list[tuple[Participant, Claim]]
_ONLY_A_NUMBER = re.compile(
    rf"{ROUGHLY}(?:{NUMBER}|(?:several |a few )?(?:dozens?|scores|hundreds|thousands))"
    r"(?: (?:of )?(?:others|more|more people|other people))?"
)


def sides(group: Group) -> tuple[Side, Side]:
    """The actors and the targets. Whoever is mentioned as both is what most mentions say."""
    claims = group.compared
    if any(claim.actors and not is_fight(claim.type) for claim in claims):
        claims = [claim for claim in claims if not is_fight(claim.type)]
    if any(kind_of(claim.type) == "unrest" for claim in claims):
        claims = [claim for claim in claims if kind_of(claim.type) != "custody"]
    acting: dict[str, float] = {}
    for claim in claims:
        for participants, vote in ((claim.targets, -1), (claim.actors, 1)):
            for key in {name_key(participant.name) for participant in participants}:
                acting[key] = acting.get(key, vote / 2) + vote  # The first mention breaks a tie.
    has_cause = not all(is_consequence(claim.type) for claim in claims)
    actors: dict[str, tuple[Participant, Claim]] = {}
    targets: dict[str, tuple[Participant, Claim]] = {}
    for claim in claims:
        # The police who shoot an attacker are no actors of his attack, nor rescuers of a flood.
        is_answer = any(acting[name_key(target.name)] > 0 for target in claim.targets)
        is_answer = is_answer or (has_cause and kind_of(claim.type) == "aftermath")
        for found, side in ((() if is_answer else claim.actors, actors), (claim.targets, targets)):
            for participant in found:
                key = name_key(participant.name)
                is_on_it = (acting[key] > 0) == (side is actors)
                if is_on_it and not _adds_nothing(participant, bool(side), group):
                    side.setdefault(key, (participant, claim))
    return list(actors.values()), list(targets.values())


def _adds_nothing(participant: Participant, is_further: bool, group: Group) -> bool:
    """A bare number, which the counts have; or after another, the place where it happened."""
    if _ONLY_A_NUMBER.fullmatch(participant.name.lower()):
        return True
    is_the_place = group.place and participant.span.holds(group.place.start, group.place.end)
    return bool(is_further and is_the_place and participant.is_name)
