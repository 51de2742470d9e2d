"""Gives a claim its actors and targets: those in its slots that can take part in such an event."""

from collections.abc import Collection

from eventlens.incidents.article import Article, Stretch
from eventlens.incidents.counts import kind_counted
from eventlens.incidents.kinds import is_harmful
from eventlens.incidents.lexicon import usage
from eventlens.incidents.names.aliases import is_place_name, is_state_name
from eventlens.incidents.names.participants import AS_WRITTEN, Participant, Participants
from eventlens.incidents.names.words import is_plural
from eventlens.incidents.reports import clauses
from eventlens.incidents.reports.claim import Claim
from eventlens.incidents.reports.slots import Slots, is_a_force, modifies

_FLEES = "flee", "flees", "fled", "fleeing"  # Whoever does that is an incident's target.
_OF_THE_LIVING = "killed", "injured", "missing", "arrested", "infected"


class Parties:
    """`nouns` has the end of each noun that is a trigger. "The blast" is no participant."""

    def __init__(
        self, article: Article, participants: Participants, nouns: Collection[int]
    ) -> None:
        self._article, self._participants, self._nouns = article, participants, nouns

    def fill(self, claim: Claim, slots: Slots) -> None:
        """A phrase that stands in for a missing argument is added to `slots`."""
        sides = {"target": claim.targets, "actor": claim.actors}
        for slot, own in sides.items():
            own += (p for span in slots[slot] for p in self._taking_part(claim, slot, span))
        for slot, find, rule in clauses.FINDERS if is_harmful(claim.type) else ():
            if not sides[slot] and (span := find(self._article, claim)):
                slots[slot].append(span)
                found = self._taking_part(claim, slot, span)
                sides[slot] += (p._replace(rule=rule) if p.rule == AS_WRITTEN else p for p in found)
        suffering = {target.span for target in claim.targets}
        claim.actors = [
            actor
            for actor in claim.actors
            if actor.span not in suffering and not (is_harmful(claim.type) and _is_a_town(actor))
        ]
        if claim.word in _FLEES and not any(target.is_person for target in claim.targets):
            claim.actors, claim.targets = [], claim.actors

    def _taking_part(self, claim: Claim, slot: str, argument: Stretch) -> list[Participant]:
        found = self._participants(argument, acting=slot == "actor")
        if modifies(self._article, claim, argument):
            found = [p for p in found if p.is_name or (slot == "actor" and is_a_force(p.name))]
        if is_harmful(claim.type):
            found = [p for p in found if not self._is_an_event(p)]
            found = [p for p in found if slot == "target" or not self._is_a_site(p)]
        if slot == "target" and kind_counted(claim.word, claim.type) in _OF_THE_LIVING:
            found = list(filter(self._may_be_alive, found))
        return found

    def _is_an_event(self, participant: Participant) -> bool:
        is_somebody = participant.is_person or is_a_force(participant.name)
        return participant.head.end in self._nouns and not is_somebody

    def _is_a_site(self, participant: Participant) -> bool:
        return not participant.is_name and usage(self._head(participant)).location > 0.55

    def _may_be_alive(self, participant: Participant) -> bool:
        head = self._head(participant)
        if participant.is_name:
            return participant.is_person or is_plural(head) or not is_place_name(participant.name)
        use = usage(head)
        return use.person > 0.15 or max(use.location, use.event, use.thing) < 0.4

    def _head(self, participant: Participant) -> str:
        return self._article.lower[slice(*participant.head)]


def _is_a_town(participant: Participant) -> bool:
    """Or a region. A country can attack, and those cannot."""
    return is_place_name(participant.name) and not is_state_name(participant.name)
