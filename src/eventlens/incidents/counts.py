"""How many were killed, injured, arrested and the like."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from eventlens.incidents.article import LETTERS, Article, Stretch
from eventlens.incidents.lexicon import usage
from eventlens.incidents.names.segments import Segment, segments
from eventlens.incidents.names.words import WEAPONS, is_plural, listed
from eventlens.incidents.numbers import NUMBER, value_of

_WORDS = {
    "killed": (
        r"kill(?:s|ed|ing|ings)?|die[ds]?|dead|deaths?|murder(?:s|ed|ing)?|fatalities|slain|"
        r"assassinat(?:e[ds]|ion)|massacred?|executed|drown(?:s|ed)?|perish(?:ed)?|lives|"
        r"(?:shot|gunned) down"
    ),
    "injured": r"wound(?:s|ed|ing)|injur(?:e[ds]?|ing|ies)|hurt",
    "missing": r"missing|unaccounted",
    "abducted": r"kidnap(?:s|ped|ping)?|abduct(?:s|ed|ion|ing)?",
    "arrested": r"arrest(?:s|ed|ing)?|detain(?:s|ed|ing)?",
    "displaced": r"displac(?:e[ds]|ing)|evacuat(?:e[ds]?|ion|ing)|homeless|fled|flee",
    "rescued": r"rescue[ds]?",
    "infected": r"infect(?:s|ed)|sickened",
    "dismissed": r"la(?:id|ys?|ying) off|layoffs|dismiss(?:e[ds])?|sack(?:s|ed)?|redundant",
    "recalled": r"recall(?:s|ed|ing)?",
}
KINDS = tuple(_WORDS)
_OF_THINGS = ("dismissed", "recalled")  # Jobs and cars. The others count people.
_BY_TYPE = {"layoff": "dismissed", "recall": "recalled", "arrest": "arrested", "killing": "killed",
            "abduction": "abducted", "kidnapping": "abducted", "injury": "injured"}  # fmt: skip
OUTCOME = re.compile(
    rf"\b(?:{'|'.join(f'(?P<{kind}>{words})' for kind, words in _WORDS.items())})\b"
)
ROUGHLY = (
    r"(?:(?:at least|more than|up to|as many as|over|about|around|some|nearly|almost|approximately|"
    r"roughly|an estimated|a total of|a group of|a further|another|the|all of|all|only|its) ){0,3}"
)
_LEADING = re.compile(rf"{ROUGHLY}(?P<number>{NUMBER})(?![-–/:]|\.\d| thirds?| quarters?)")
_NO_COUNT = (
    r"(?! ?%| (?:per ?cent|years?|months?|weeks?|days?|hours?|minutes?|km|kg|miles?|times|thirds?|"
    r"quarters?|[ap]\.?m)\b)"
)
_BEFORE = re.compile(
    rf"(?<![\w$£€.,:-])(?<!\bof )(?P<who>{ROUGHLY}{NUMBER}{_NO_COUNT}"
    r"(?: (?!(?:and|when|after|that|who|in|on|at|as|to|was|were|are|is|have|has|"
    r"had)\b)[\w.'-]+){0,4}?)"
    r"(?:, [^,]{3,60},)?(?: (?:were|was|are|is|have|has|had|been|being|left|found|shot|still|"
    r"remain|"
    r"reported|confirmed|also|lost their|\w+ly)){0,4} $"
)
_AFTER = re.compile(rf"(?: of)? (?P<who>{ROUGHLY}{NUMBER}{_NO_COUNT})")
_TOLL = re.compile(
    rf" toll\b[^.;\d]{{0,70}}? (?:to|at|of|reache[ds]|is(?: now)?|was|exceeds|"
    rf"passes) (?P<who>{ROUGHLY}{NUMBER}{_NO_COUNT})"
)
_FIRST_ITEM = re.compile(
    rf"(?:^|\b(?:left|leaves?|leaving) )"
    rf"(?P<item>{ROUGHLY}{NUMBER} (?:[\w-]+ ){{0,2}}[a-z]+(?:s|men|people) and )$"
)
_NAME_BEFORE = re.compile(r"\b[A-Z][a-z]+,? $")
_STATISTIC = re.compile(
    r"\b(?:annually|(?:each|every|per|a) year\b(?! ago| later| after)|per \d|on average|statistics)"
)
_BEFORE_A_COUNT = re.compile(r"(?:ing|ed|(?<!['’i])s|to|at) $")
_A_YEAR = re.compile(r"the (?:19|20)\d\d\b")
_IS_ONE = re.compile(r"(?:an?|another|his|her) ")
_COLLECTIVE = listed("group number family couple crowd team lot few patrol unit convoy crew total")
_ANYBODY = listed("people persons person others other victims more individuals")


class Toll(NamedTuple):
    """`whom` has the nouns that were counted, unless they are "people". A part may be of more."""

    kind: str
    number: int
    span: Stretch
    whom: frozenset[str]
    is_part: bool


def kind_counted(word: str, type_name: str) -> str | None:
    """What an event with this trigger, in lower case, counts."""
    match = OUTCOME.search(word)
    return match.lastgroup if match else _BY_TYPE.get(type_name.casefold())


def counted_near(article: Article, outcome: Stretch) -> Stretch | None:
    """The phrase with a number that goes with a word such as "dead"."""
    text, sentence = article.lower, article.around(*outcome)
    before = _BEFORE.search(text, max(sentence.start, outcome.start - 130), outcome.start)
    after = _TOLL.match(text, outcome.end, sentence.end) or _AFTER.match(
        text, outcome.end, sentence.end
    )
    is_passive = article.before(outcome.start).endswith(("were ", "was ", "been ", "are "))
    if (
        after
        and not is_passive
        and text[outcome.start : outcome.end] not in ("dead", "died", "lives", "missing")
    ):
        return Stretch(after.start("who"), min(sentence.end, after.end() + 70))
    return Stretch(*before.span("who")) if before and _is_a_toll(article, before) else None


def _is_a_toll(article: Article, counted: re.Match[str]) -> bool:
    """Not in "six of the dead", "Ortiz, 35, was killed" or "on Interstate 75"."""
    who, start = counted["who"], counted.start()
    if who.endswith((" of the", " of those")):
        return False
    follows_name = _NAME_BEFORE.search(article.text, max(0, start - 25), start)
    has_people = any(w in _ANYBODY or usage(w).person > 0.25 for w in LETTERS.findall(who))
    return has_people or not (follows_name and who[0].isdigit())


def toll_of(article: Article, kind: str, phrase: Stretch) -> Toll | None:
    """The items of a list are added up, but for those after "including"."""
    parts = list(_numbers(article, kind, _whole_list(article, phrase)))
    if not parts or _STATISTIC.search(article.lower, *article.around(*phrase)):
        return None
    if len(parts) > 2 and parts[1][1].joint == "," and parts[0][0] == sum(n for n, _ in parts[1:]):
        parts = parts[:1]  # "20 people, 15 civilians and five soldiers".
    heads = frozenset(segment.head.word for _, segment in parts)
    span = Stretch(parts[0][1].span.start, parts[-1][1].span.end)
    total = sum(number for number, _ in parts)
    is_part = total == 1 or bool(
        re.search(r"\b(?:another|other|more(?! than)|further|of)\b", article.lower[slice(*span)])
    )
    whom = frozenset(
        head for head in heads if head.isalpha() and is_plural(head) and head not in _ANYBODY
    )
    return Toll(kind, total, span, whom, is_part)


def _whole_list(article: Article, phrase: Stretch) -> Stretch:
    """The model can miss the first item in "left seven rebels and one soldier dead"."""
    before = article.before(phrase.start, 70)
    first = _FIRST_ITEM.search(before)
    return Stretch(phrase.start - len(first["item"]), phrase.end) if first else phrase


def _numbers(article: Article, kind: str, phrase: Stretch) -> Iterator[tuple[int, Segment]]:
    for place, segment in enumerate(segments(article, phrase)):
        text, head = article.lower[slice(*segment.span)], segment.head
        if segment.joint in ("including", "or") or (
            place and segment.joint == "," and not _LEADING.match(text)
        ):
            return
        use = usage(head.word)
        if match := _LEADING.match(text):
            is_bare = match.end() == len(text) or text[match.end() :].startswith(" of")
            is_people = is_bare or head.word in _ANYBODY or use.person + use.organization > 0.12
            is_people = is_people and head.word not in WEAPONS
            is_year = (
                is_bare
                and re.fullmatch(r"(?:the )?(?:19|20)\d\d", text)
                and not _BEFORE_A_COUNT.search(article.before(segment.span.start))
            )
            is_year = is_year or bool(_A_YEAR.match(article.lower, segment.span.start))
            is_age = place and segment.joint == "," and is_bare
            if (
                (is_people or kind in _OF_THINGS)
                and use.time < 0.6 + is_bare
                and not (is_age or is_year)
            ):
                yield from ((number, segment) for number in [value_of(match["number"])] if number)
        elif (
            _IS_ONE.match(text)
            and use.person > 0.25
            and not is_plural(head.word)
            and head.word not in _COLLECTIVE
        ):
            yield 1, segment
