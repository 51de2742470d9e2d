"""Participants that the shape of a clause shows, for where the model has found none."""

import re

from eventlens.incidents.article import Article, Stretch
from eventlens.incidents.names.words import AUXILIARIES
from eventlens.incidents.numbers import NUMBER
from eventlens.incidents.reports.claim import Claim
from eventlens.text.phrases import PREPOSITIONS

_PASSIVE = re.compile(
    r",? (?:was|were|is|are|ha(?:s|ve|d) been)(?: (?:also|later|\w+ly))? "
    r"(?P<target>(?:the )?(?:target|victim|object)s? of (?:\w+ ){0,3})?$"
)
_OPENS_A_CLAUSE = re.compile(r"""[;:"“]|\b(?:that|when|after|but|while|because|said|says) """)
_BY = re.compile(
    r"(?:,? (?!(?:and|but|that|which|who|when|after|while|as|was|were|is|are|has|have|had|\w{3,}ed|"
    r"\w{3,}ing)\b)[\w.'’-]+){0,12}?,? by (?!the time)"
)
_FRONTED = PREPOSITIONS | {"meanwhile", "however", "today", "yesterday", "also", "according"}
_STARTS_A_PHRASE = re.compile(rf" (?:an?|the|his|her|their|several|at least|{NUMBER}) ")
_REACH = 150


def _subject(article: Article, claim: Claim) -> Stretch | None:
    """The subject in "X was shot" and "X was the target of an attack"."""
    before = article.before(claim.trigger.start, 300)
    passive = _PASSIVE.search(before)
    if not passive or claim.word.endswith("ing") or claim.is_noun != bool(passive["target"]):
        return None
    start = max((m.end() for m in _OPENS_A_CLAUSE.finditer(before, 0, passive.start())), default=0)
    subject = before[start : passive.start()]
    while subject.partition(" ")[0].rstrip(",") in _FRONTED:
        subject = subject.partition(", ")[2]
    words = subject.split()
    if not words or words[-1] in ("who", "which", "and") or not AUXILIARIES.isdisjoint(words):
        return None
    end = claim.trigger.start - len(before) + passive.start()
    return Stretch(end - len(subject), end)


def _object(article: Article, claim: Claim) -> Stretch | None:
    """The object of an active verb."""
    end = article.around(*claim.trigger).end
    if claim.is_noun or _PASSIVE.search(article.before(claim.trigger.start)):
        return None
    starts = _STARTS_A_PHRASE.match(article.text, claim.trigger.end, end)
    return starts and Stretch(claim.trigger.end + 1, min(end, claim.trigger.end + _REACH))


def _after_by(article: Article, claim: Claim) -> Stretch | None:
    """What follows "by" in the trigger's own clause."""
    sentence = article.around(*claim.trigger)
    if not (claim.is_noun or _PASSIVE.search(article.before(claim.trigger.start))):
        return None
    match = _BY.match(article.lower, claim.trigger.end, sentence.end)
    return match and Stretch(match.end(), min(sentence.end, match.end() + _REACH))


FINDERS = (
    ("target", _subject, "subject of the passive"),
    ("target", _object, "object of the verb"),
    ("actor", _after_by, 'after "by"'),
)
"""Each with the slot that it fills, and the rule that evidence names."""
