"""Triggers that tell of no happening: "riot police", "Robert Burns", "destroy the economy"."""

import re
from collections.abc import Collection

from eventlens.incidents.article import LETTERS, Article
from eventlens.incidents.kinds import is_physical, is_territorial, kind_of
from eventlens.incidents.lexicon import usage
from eventlens.incidents.names.participants import Participant
from eventlens.incidents.names.words import AUXILIARIES, DETERMINERS, WEAPONS, is_plural
from eventlens.incidents.reports.claim import Claim
from eventlens.text.phrases import is_content

_NEXT_WORD = re.compile(r" ([^\W\d_]+)\b(?![-'’])")
_LAST_WORD = re.compile(r"([^\W\d_]+) $")
_AIMED = re.compile(r" (?:\w+ )?(?:at|on (?![a-z]+day)|upon|into|back|towards?)\b")
_ARMS = WEAPONS | {"weapon", "pistol", "rifle", "shotgun", "handgun", "gas", "artillery", "shell"}
_NEAR = 4  # Words.


def is_aside(article: Article, claim: Claim, triggers: Collection[int]) -> bool:
    """`triggers` has the start of each. A person's label, which has no score, always stands."""
    if claim.event is None or claim.event.score is None or claim.toll:
        return False
    return (
        _is_in_a_name(article, claim)
        or _is_a_person(claim)
        or _describes_a_thing(article, claim, triggers)
        or _is_a_dismissal(article, claim)
        or _is_figurative(claim)
    )


def _is_in_a_name(article: Article, claim: Claim) -> bool:
    """But a storm has a name: "Hurricane Gonzalo"."""
    text, (start, end) = article.text, claim.trigger
    if article.in_capitals or not text[start].isupper():
        return False
    before, after = _LAST_WORD.search(text, max(0, start - 30), start), _NEXT_WORD.match(text, end)
    if kind_of(claim.type) == "hazards":
        return (
            after is not None
            and after[1][0].isupper()
            and usage(after[1].lower()).organization > 0.2
        )
    is_first = not article.before(start).strip("\"“'‘( ")
    return not is_first and any(word and word[1][0].isupper() for word in (before, after))


def _is_a_person(claim: Claim) -> bool:
    """As "killer" is, and "hackers"."""
    return claim.word.endswith(("er", "ers", "or", "ors")) and usage(claim.word).person > 0.6


def _describes_a_thing(article: Article, claim: Claim, triggers: Collection[int]) -> bool:
    """As in "an arrest warrant", and not "a bomb blast" or "the attack leaves"."""
    following = _NEXT_WORD.match(article.text, claim.trigger.end)
    if not claim.is_noun or claim.is_plural or not following or following.start(1) in triggers:
        return False
    word = following[1]
    use = usage(word)
    if not word.islower() or not is_content(word) or word.endswith(("ed", "ing", "ly")):
        return False
    is_noun = use.noun > max(0.1, use.verb) and (not word.endswith("s") or is_plural(word))
    return is_noun and use.last > 0.25 and use.event < 0.35 and use.time < 0.3


def _is_a_dismissal(article: Article, claim: Claim) -> bool:
    """People are fired from jobs. Guns and shots are fired, and people are fired at."""
    if claim.word != "fired" or kind_of(claim.type) != "violence":
        return False
    end = article.around(*claim.trigger).end
    before = LETTERS.findall(article.before(claim.trigger.start))[-_NEAR:]
    after = LETTERS.findall(article.lower, claim.trigger.end, end)[:_NEAR]
    is_passive = bool(before) and before[-1] in AUXILIARIES | DETERMINERS
    is_aimed = _AIMED.match(article.lower, claim.trigger.end)
    has_object = bool(claim.targets) or after[:1] == ["from"]
    near = before if is_passive else before + after
    return (is_passive or has_object) and not is_aimed and _ARMS.isdisjoint(near)


def _is_figurative(claim: Claim) -> bool:
    """Whether an act of force is done to nothing that force can reach."""
    if not claim.targets or claim.is_noun or not is_physical(claim.type):
        return False
    return not any(_can_be_reached(target, claim.type) for target in claim.targets)


def _can_be_reached(target: Participant, type_name: str) -> bool:
    if target.is_name:
        return True
    uses = [usage(word) for word in LETTERS.findall(target.name.lower()) if is_content(word)]
    if is_territorial(type_name):
        return any(use.location > 0.3 or use.place > 0.3 for use in uses)
    return not uses or any(u.person + u.organization + u.location + u.thing > 0.35 for u in uses)
