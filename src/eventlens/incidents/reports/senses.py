"""Triggers that tell of no happening: "riot police", "Robert Burns", "destroy the economy".

To lose a real incident is worse than to keep a false one, so each test takes only clear cases.
"""

import re

from eventlens.incidents.article import LETTERS, Article
from eventlens.incidents.counts import OUTCOME
from eventlens.incidents.kinds import is_physical, is_territorial, kind_of
from eventlens.incidents.lexicon import Usage, usage
from eventlens.incidents.names.participants import Participant
from eventlens.incidents.names.words import ARMED, AUXILIARIES, DETERMINERS, is_plural, listed
from eventlens.incidents.reports.claim import Claim
from eventlens.text.phrases import is_content

_NEXT_WORD = re.compile(r" ([^\W\d_]+)\b(?![-'’])")
_LAST_WORD = re.compile(r"([^\W\d_]+) $")
_NO_HAPPENINGS = listed(
    "warrant warrants penalty row sentence sentences order threat alert warning watchlist vote "
    "distance tactics style zone bill request"
)
_AGREEMENTS = listed("accord agreement deal treaty")  # "A peace deal" is the event itself.
_OFTEN_FIGURATIVE = re.compile(
    r"attack|battl|break|broke|combat|crush|damag|destr|fight|fought|hit|hurt|kill|str[iu]"
)
_AIMED = re.compile(r" (?:\w+ )?(?:at|on (?![a-z]+day)|upon|into|back|towards?)\b")


def is_aside(article: Article, claim: Claim) -> bool:
    """A person's label, which has no score, always stands."""
    if claim.event is None or claim.event.score is None or claim.toll:
        return False
    return (
        _is_in_a_name(article, claim)
        or _is_a_person(claim)
        or _describes_a_thing(article, claim)
        or _is_a_dismissal(article, claim)
        or _is_figurative(article, claim)
    )


def _is_in_a_name(article: Article, claim: Claim) -> bool:
    """But an incident can have a name: "Hurricane Gonzalo", "the Lockerbie Bombing"."""
    text, (start, end) = article.text, claim.trigger
    if article.in_capitals or not text[start].isupper():
        return False
    before, after = _LAST_WORD.search(text, max(0, start - 30), start), _NEXT_WORD.match(text, end)
    if after and after[1][0].isupper() and usage(after[1].lower()).organization > 0.2:
        return True  # "The Fire Department".
    if kind_of(claim.type) == "hazards" or usage(claim.word).event > 0.55:
        return False
    is_first = not article.before(start).strip("\"“'‘( ")
    has_neighbour = any(word and word[1][0].isupper() for word in (before, after))
    return has_neighbour and not is_first and not claim.word.endswith(("ed", "ing"))


def _is_a_person(claim: Claim) -> bool:
    """As "killer" is, and "hackers"."""
    return claim.word.endswith(("er", "ers", "or", "ors")) and usage(claim.word).person > 0.6


def _describes_a_thing(article: Article, claim: Claim) -> bool:
    """As in "an arrest warrant", and not "a bomb blast" or "police arrest lawyer"."""
    following = _NEXT_WORD.match(article.text, claim.trigger.end)
    if not (claim.is_noun and following and following[1].islower()) or claim.is_plural:
        return False
    word, use = following[1], usage(following[1])
    if word in _NO_HAPPENINGS or word in _AGREEMENTS:
        return word in _NO_HAPPENINGS
    is_verb = any(actor.span.end < claim.trigger.start for actor in claim.actors) or (
        word.endswith("s") and not (is_plural(word) and use.person > 0.5)
    )
    return not is_verb and is_content(word) and use.noun > use.verb and _concreteness(use) > 0.6


def _is_a_dismissal(article: Article, claim: Claim) -> bool:
    """People are fired from jobs. Guns and shots are fired, and people are fired at."""
    if claim.word != "fired" or kind_of(claim.type) != "violence":
        return False
    if _AIMED.match(article.lower, claim.trigger.end):
        return False
    before = LETTERS.findall(article.before(claim.trigger.start))
    subject = next((word for word in reversed(before) if word not in AUXILIARIES), "")
    is_passive = bool(before) and before[-1] in AUXILIARIES | DETERMINERS
    is_somebody = subject in ("who", "he", "she", *DETERMINERS) or usage(subject).person > 0.4
    return (is_passive and is_somebody) or any(
        target.is_person and (is_passive or target.span.start == claim.trigger.end + 1)
        for target in claim.targets
    )


def _is_figurative(article: Article, claim: Claim) -> bool:
    """Whether an act of force is done to nothing that force can reach."""
    if not claim.targets or claim.is_noun or not is_physical(claim.type):
        return False
    if any(target.is_name for target in claim.targets):
        return False
    uses = [use for target in claim.targets for use in _usages(target)]
    if is_territorial(claim.type):
        return not any(use.location > 0.3 or use.place > 0.3 for use in uses)
    outcomes = OUTCOME.finditer(article.lower, *article.around(*claim.trigger))
    is_literal = (
        claim.place is not None
        or any(match.start() != claim.trigger.start for match in outcomes)
        or any(word in ARMED for actor in claim.actors for word in actor.name.lower().split())
        or any(_concreteness(use) > 0.35 for use in uses)
    )
    return bool(uses and _OFTEN_FIGURATIVE.match(claim.word)) and not is_literal


def _usages(participant: Participant) -> list[Usage]:
    return [usage(word) for word in LETTERS.findall(participant.name.lower()) if is_content(word)]


def _concreteness(use: Usage) -> float:
    return use.person + use.organization + use.location + use.thing
