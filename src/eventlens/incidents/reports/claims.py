"""Makes a claim of each of an article's events, and of each count that no event has."""

import re
from collections.abc import Iterator, Sequence

from eventlens.incidents import counts
from eventlens.incidents.article import Article, Stretch
from eventlens.incidents.counts import Toll
from eventlens.incidents.kinds import kind_of
from eventlens.incidents.lexicon import usage
from eventlens.incidents.names.aliases import is_place_name, is_state_name
from eventlens.incidents.names.participants import Participant, Participants
from eventlens.incidents.names.words import ARMED, AUXILIARIES, DETERMINERS, PRONOUNS
from eventlens.incidents.reports.claim import Claim
from eventlens.incidents.reports.setting import Setting
from eventlens.records import SLOTS, Event, is_fact
from eventlens.text.phrases import PREPOSITIONS

_ANOTHER = re.compile(
    r"\b(?:another|separate|second|third|similar|previous|earlier|unrelated|new) (?:\w+ ){0,2}$"
)
_ELSEWHERE = re.compile(
    r"\W*(?:meanwhile|separately|elsewhere|in (?:another|other|a separate|an unrelated|a second)|"
    r"also (?:in|on|today|yesterday)|previously)\b"
)
_AGAIN = re.compile(r"(?: \w+){0,3} again\b")
_DEFINITE = re.compile(r"(?:\b(?:the|this|that|his|her|their)|['’]s) (?:(?!of |in )\S+ ){0,3}$")
_LOCATING = re.compile(r"(?:in|near|through|across|outside|inside|during|along|around) ")
_DOUBT = re.compile(
    r"\b(?:no|not|never|nobody|could|would|will|may|might|if|feared?|fears|den(?:y|ied|ies))\b|n't"
)
_TYPE_OF_COUNT = {
    "killed": "Death",
    "injured": "Injury",
    "missing": "Injury",
    "arrested": "Arrest",
    "displaced": "Displacement",
    "rescued": "Rescue",
}
_SUFFERED = "die", "died", "dies", "perished", "drowned", "drown", "drowns"
_HARMFUL = "violence", "harm"
_Slots = dict[str, list[Stretch]]


class ClaimReader:
    def __init__(self, article: Article, setting: Setting, participants: Participants) -> None:
        self._article, self._setting, self._participants = article, setting, participants

    def claims(self, events: Sequence[Event]) -> list[Claim]:
        """In the order of the text."""
        claims = [c for c in map(self._begun, events) if not self._setting.is_in_a_date(c.trigger)]
        nouns = {claim.trigger.end for claim in claims if claim.is_noun}
        for claim in claims:
            self._fill(claim, nouns)
        if any(kind_of(claim.type) not in ("minor", "peaceful") for claim in claims):
            claims += self._of_counts({at for claim in claims for at in range(*claim.trigger)})
        return sorted(claims, key=lambda claim: (claim.trigger, claim.type))

    def _begun(self, event: Event) -> Claim:
        """With what the trigger and the words next to it tell."""
        article, text = self._article, self._article.lower
        start, end = trigger = Stretch(*article.clean.to_clean(event.start, event.end))
        claim = Claim(event, event.type, trigger, text[start:end], article.number_at(start))
        before = article.before(start)
        claim.is_fact = event.happened is None or is_fact(event.happened)
        claim.is_noun = _is_noun(claim.word, before.split())
        claim.is_definite = claim.is_noun and bool(_DEFINITE.search(before))
        claim.is_another = bool(
            (claim.is_noun and _ANOTHER.search(before))
            or _ELSEWHERE.match(text, article.sentences[claim.sentence].start)
            or _AGAIN.match(text, end)
        )
        return claim

    def _fill(self, claim: Claim, nouns: set[int]) -> None:
        """`nouns` has the end of each noun that is a trigger. "The blast" is no participant."""
        slots, is_harmful = self._slots(claim), kind_of(claim.type) in _HARMFUL
        for slot, own in (("target", claim.targets), ("actor", claim.actors)):
            for argument in slots[slot]:
                found = self._participants(argument, acting=slot == "actor")
                if self._modifies(claim, argument):
                    found = [p for p in found if p.is_name or (slot == "actor" and _is_a_force(p))]
                if is_harmful:
                    found = [
                        p for p in found if p.head.end not in nouns or p.is_person or _is_a_force(p)
                    ]
                own += found
        suffering = {target.span for target in claim.targets}
        claim.actors[:] = [
            actor
            for actor in claim.actors
            if actor.span not in suffering
            and not (is_harmful and is_place_name(actor.name) and not is_state_name(actor.name))
        ]
        self._set(claim, slots)
        if kind := counts.kind_counted(claim.word, claim.type):
            phrases = [*slots["target"], *(slots["actor"] if kind == "displaced" else ())]
            tolls = (counts.toll_of(self._article, kind, phrase) for phrase in phrases)
            claim.toll = next(filter(None, tolls), None) or self._toll_near(kind, claim.trigger)

    def _slots(self, claim: Claim) -> _Slots:
        """In "the Brussels bombings" the name is a place, and in "a U.S. strike" an actor."""
        assert claim.event is not None
        article, slots = self._article, _Slots({slot: [] for slot in SLOTS})
        for argument in claim.event.arguments:
            span, slot = (
                Stretch(*article.clean.to_clean(argument.start, argument.end)),
                argument.slot,
            )
            if slot not in slots or span.holds(*claim.trigger):
                continue
            if slot == "target" and _LOCATING.match(article.lower, span.start):
                slot = "place"
            elif slot == "actor" and claim.word in _SUFFERED and span.end <= claim.trigger.start:
                slot = "target"
            elif self._names_a_place(claim, span):
                is_actor = slot != "place" and is_state_name(article.text[span.start : span.end])
                slot = "actor" if is_actor else "place"
            slots[slot].append(span)
        return slots

    def _names_a_place(self, claim: Claim, argument: Stretch) -> bool:
        modifies = kind_of(claim.type) == "violence" and self._modifies(claim, argument)
        return modifies and is_place_name(self._article.text[argument.start : argument.end])

    def _modifies(self, claim: Claim, argument: Stretch) -> bool:
        """As "bomb" does in "bomb attack", and "case" in "murder case"."""
        if not claim.is_noun or 1 not in (
            claim.trigger.start - argument.end,
            argument.start - claim.trigger.end,
        ):
            return False
        words = self._article.lower[argument.start : argument.end].split() or [""]
        is_bare = words[0] not in PREPOSITIONS and words[0] not in PRONOUNS and len(words) < 3
        return is_bare and not words[-1].endswith(("'s", "’s", "'"))

    def _of_counts(self, taken: set[int]) -> Iterator[Claim]:
        article = self._article
        for outcome in counts.OUTCOME.finditer(article.lower):
            trigger, kind = Stretch(*outcome.span()), str(outcome.lastgroup)
            if trigger.start in taken or kind not in _TYPE_OF_COUNT:
                continue
            toll = self._toll_near(kind, trigger)
            if toll and not _DOUBT.search(article.before(trigger.start, 80)):
                sentence = article.number_at(trigger.start)
                claim = Claim(None, _TYPE_OF_COUNT[kind], trigger, outcome[0], sentence, toll=toll)
                if kind in ("killed", "injured"):
                    claim.targets = self._participants(toll.span, acting=False)
                self._set(claim, {slot: [] for slot in SLOTS})
                yield claim

    def _set(self, claim: Claim, slots: _Slots) -> None:
        setting = self._setting
        claim.date = setting.date_of(claim, slots["time"], [*slots["actor"], *slots["target"]])
        claim.is_old = claim.date is not None and setting.is_old(claim.date)
        claim.place = setting.place_of(claim, slots["place"])

    def _toll_near(self, kind: str, trigger: Stretch) -> Toll | None:
        phrase = counts.counted_near(self._article, trigger)
        return phrase and counts.toll_of(self._article, kind, phrase)


def _is_a_force(participant: Participant) -> bool:
    word = participant.name.lower().rpartition(" ")[2]
    return word in ARMED or usage(word).organization > 0.4


def _is_noun(word: str, before: list[str]) -> bool:
    first, previous = word.partition(" ")[0], before[-1] if before else ""
    if word.endswith("ed") or previous in AUXILIARIES or previous == "to":
        return False
    if previous in DETERMINERS or previous.endswith(("'s", "’s")):
        return True
    use = usage(first)
    if first.endswith("ing"):
        return use.noun > 0.2
    may_be_subject = (
        previous.isalpha() and previous not in PREPOSITIONS and usage(previous).last > 0.35
    )
    return use.noun > max(0.08, use.verb - 0.02) and not (may_be_subject and use.verb > 0.02)
