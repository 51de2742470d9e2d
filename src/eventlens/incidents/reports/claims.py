"""Makes a claim of each of an article's events, and of each count that no event has."""

import re
from collections.abc import Iterator, Sequence

from eventlens.incidents import counts
from eventlens.incidents.article import Article, Stretch
from eventlens.incidents.counts import Toll
from eventlens.incidents.kinds import kind_of
from eventlens.incidents.lexicon import usage
from eventlens.incidents.names.participants import Participants
from eventlens.incidents.names.words import AUXILIARIES, DETERMINERS
from eventlens.incidents.numbers import NUMBER
from eventlens.incidents.reports.claim import Claim
from eventlens.incidents.reports.parties import Parties
from eventlens.incidents.reports.senses import is_aside
from eventlens.incidents.reports.setting import Setting
from eventlens.incidents.reports.slots import Slots, no_slots, slots_of
from eventlens.records import Event, is_fact
from eventlens.text.phrases import PREPOSITIONS

_ANOTHER = re.compile(
    r"\b(?:another|separate|second|third|similar|previous|earlier|unrelated|new) (?:\w+ ){0,2}$"
)
_ELSEWHERE = re.compile(
    r"\W*(?:meanwhile|separately|elsewhere|in (?:another|other|a separate|an unrelated|a second)|"
    r"also (?:in|on|today|yesterday)|previously)\b"
)
_SEVERAL = re.compile(rf"\b(?:{NUMBER}|in) separate (?:\w+ )?$")
_AGAIN = re.compile(r"(?: \w+){0,3} again\b")
_DEFINITE = re.compile(r"(?:\b(?:the|this|that|his|her|their)|['’]s) (?:(?!of |in )\S+ ){0,3}$")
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


class ClaimReader:
    def __init__(self, article: Article, setting: Setting, participants: Participants) -> None:
        self._article, self._setting, self._participants = article, setting, participants

    def claims(self, events: Sequence[Event]) -> list[Claim]:
        """In the order of the text."""
        claims = [c for c in map(self._begun, events) if not self._setting.is_in_a_date(c.trigger)]
        nouns = {claim.trigger.end for claim in claims if claim.is_noun}
        parties = Parties(self._article, self._participants, nouns)
        for claim in claims:
            self._fill(claim, parties)
            claim.is_aside = is_aside(self._article, claim)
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
            (claim.is_noun and _ANOTHER.search(before) and not _SEVERAL.search(before))
            or _ELSEWHERE.match(text, article.sentences[claim.sentence].start)
            or _AGAIN.match(text, end)
        )
        return claim

    def _fill(self, claim: Claim, parties: Parties) -> None:
        slots = slots_of(self._article, claim)
        parties.fill(claim, slots)
        claim.causes = slots["actor"]
        if counted := counts.kind_counted(claim.word, claim.type):
            phrases = [*slots["target"], *(slots["actor"] if counted == "displaced" else ())]
            tolls = (counts.toll_of(self._article, counted, phrase) for phrase in phrases)
            claim.toll = next(filter(None, tolls), None) or self._toll_near(counted, claim.trigger)
        self._set(claim, slots)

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
                self._set(claim, no_slots())
                yield claim

    def _set(self, claim: Claim, slots: Slots) -> None:
        setting = self._setting
        claim.date = setting.date_of(claim, slots["time"], [*slots["actor"], *slots["target"]])
        claim.is_old = claim.date is not None and setting.is_old(claim.date)
        claim.place = setting.place_of(claim, slots["place"])

    def _toll_near(self, kind: str, trigger: Stretch) -> Toll | None:
        phrase = counts.counted_near(self._article, trigger)
        return phrase and counts.toll_of(self._article, kind, phrase)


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
