"""Sorts an event's arguments into actor, target, time and place, without the doubtful ones."""

import re

from eventlens.incidents.article import Article, Stretch
from eventlens.incidents.kinds import kind_of
from eventlens.incidents.lexicon import usage
from eventlens.incidents.names.aliases import is_place_name, is_state_name
from eventlens.incidents.names.words import ARMED, PRONOUNS, is_plural
from eventlens.incidents.reports.claim import Claim
from eventlens.records import SLOTS, Argument
from eventlens.text.phrases import PREPOSITIONS

Slots = dict[str, list[Stretch]]
"""Each slot's arguments, the likeliest first."""

# The least score of an actor without "by", and how far any may be behind the likeliest in its slot.
_LEAST, _BEHIND = 0.5, 0.25
_LOCATING = re.compile(
    r"(?:in|near|through|across|outside|inside|during|along|around|(?:close|next) to) "
)
_SUFFERED = "die", "died", "dies", "perished", "drowned", "drown", "drowns"
_COMMENTS = re.compile(
    r"\b(?:(?:confirm|condemn|report|regret|prevent|thwart|foil|repell?)(?:s|t?ed)|"
    r"(?:denounc|announc|investigat)e[ds]|den(?:ies|ied))\b"
)


def no_slots() -> Slots:
    return {slot: [] for slot in SLOTS}


def slots_of(article: Article, claim: Claim) -> Slots:
    assert claim.event is not None
    slots, best = no_slots(), dict[str, float]()
    for argument in sorted(claim.event.arguments, key=_score, reverse=True):
        span = Stretch(*article.clean.to_clean(argument.start, argument.end))
        if argument.slot not in slots or span.holds(*claim.trigger):
            continue
        if (slot := _slot(article, claim, span, argument.slot)) is None:
            continue
        least = best.setdefault(slot, _score(argument)) - _BEHIND
        if slot == "actor" and not article.lower.startswith("by ", span.start):
            least = max(least, _LEAST)
        if slot in ("time", "place") or _score(argument) >= least:
            slots[slot].append(span)
    return slots


def modifies(article: Article, claim: Claim, argument: Stretch) -> bool:
    """As "bomb" does in "bomb attack", and "case" in "murder case"."""
    gaps = claim.trigger.start - argument.end, argument.start - claim.trigger.end
    if not claim.is_noun or 1 not in gaps:
        return False
    words = article.lower[slice(*argument)].split() or [""]
    is_bare = words[0] not in PREPOSITIONS and words[0] not in PRONOUNS and len(words) < 4
    return is_bare and not words[-1].endswith(("'s", "’s", "'")) and not _are_people(words[-1])


def _are_people(word: str) -> bool:
    return is_plural(word) and usage(word).person > 0.5


def is_a_force(name: str) -> bool:
    word = name.lower().rpartition(" ")[2]
    return word in ARMED or usage(word).organization > 0.4


def _score(argument: Argument) -> float:
    return 1 if argument.score is None else argument.score


def _slot(article: Article, claim: Claim, span: Stretch, given: str) -> str | None:
    """In "the Brussels bombings" the name is a place, and in "a U.S. strike" an actor."""
    words, precedes = article.text[slice(*span)], span.end <= claim.trigger.start
    if given == "target" and _LOCATING.match(article.lower, span.start):
        return "place"
    if given == "actor" and precedes and claim.word in _SUFFERED:
        return "target"
    if kind_of(claim.type) != "violence":
        return given
    if given == "target" and words.startswith(("from ", "to death")):
        return None
    between = article.lower[span.end : claim.trigger.start]
    if given == "target" and " behind " in between:
        return "actor"
    if given == "actor" and claim.is_noun and _COMMENTS.search(between):
        return None  # Whoever "confirmed the raid" need not have made it.
    if not modifies(article, claim, span):
        return given
    if is_place_name(words):
        return "actor" if given != "place" and is_state_name(words) else "place"
    return "actor" if given == "target" and precedes and is_a_force(words) else given
