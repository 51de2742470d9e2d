"""The names in a text that stand for places, and not for people, firms or streets."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import regex

from eventlens.incidents.article import Article
from eventlens.incidents.lexicon import is_common, usage
from eventlens.incidents.names.words import listed
from eventlens.incidents.places.entries import Entry, Kind, Naming
from eventlens.incidents.places.gazetteer import look_up

Candidates = tuple[tuple[Entry, Naming], ...]
_UPPER = "A-ZÀ-ÖØ-Þ" + "".join(regex.findall(r"\p{Lu}", "".join(map(chr, range(0x100, 0x1F00)))))
_WORD = (
    rf"(?:[{_UPPER}]\.(?:[A-Z]\b\.?|Va\b)+|(?:St|Ft|Mt|[A-Z](?=\. [A-Z]))\.|[{_UPPER}](?:\w|"
    r"['’](?!s\b)\w)*)"
)
_JOINT = (
    r"(?:[ -](?:de|del|de la|de los|do|da|el|al|az|ez|of|of the|and the|and|upon|on|am|sur|"
    r"la))?[ -]"
)
_NO_WEEKDAY = r"(?!(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b)"
NAME = re.compile(rf"(?<![\w.]){_WORD}(?:{_JOINT}{_NO_WEEKDAY}{_WORD}){{0,7}}")
_WORDS = re.compile(rf"{_WORD}")
_TOWNS = (
    "town|village|city|hamlet|municipality|township|port|capital|suburb|community|resort|canton"
)
_DISTRICTS = "district|neighbou?rhood|area|settlement|camp|borough|island"
_REGIONS = "province|state|department|region|governorate|oblast|prefecture|county"
_SIDE = r"(?:(?:north|south|east|west|central|down|up|rural|suburban|nearby)\w*[ -]){0,2}"
_DESCRIBED = re.compile(rf"\b(?P<noun>{_TOWNS}|{_DISTRICTS}|{_REGIONS})s?(?: of|,|(?<=capital)) $")
_CLASSED = re.compile(rf" (?P<noun>{_TOWNS}|{_DISTRICTS}|{_REGIONS})s?\b")
_IS_REGION, _IS_SMALL = re.compile(_REGIONS), re.compile("village|hamlet|canton|neighbou?rhood")
_LOCATING = re.compile(
    rf"\b(?:in|near|outside|around|across|throughout|(?:north|south|east|west|skirts)\w* of) "
    rf"(?:the )?(?:[\w ]{{4,15}}['’]s )?{_SIDE}$"
)
_LEADING_TO = re.compile(
    rf"\b(?:at|from|to|of|into|towards?|between|on|off|over) (?:the )?{_SIDE}$"
)
_STREET = re.compile(
    r" (?:street|st|avenue|ave|road|rd|drive|lane|boulevard|blvd|highway|river|creek|jr|inc|corp)\b"
)
_INSTITUTION = re.compile(
    r" (?:police|city|town|fire|high school|school|sheriff|council|mayor|man|woman|residents?|"
    r"county|area|airport|hospital|officials?|authorities|state)\b"
)
_TITLE = re.compile(
    r"\b(?:mr|mrs|ms|dr|sen|rep|gov|sgt|lt|col|gen|president|said|says|[a-z](?=\.))\.? $"
)
_SPEAKS = re.compile(r",? (?:said|says|told|added|who|\d\d,)")
_IN_A_COMPOUND = re.compile(r"\w-(?:e|i)-$")
_FAMOUS = 300_000
_NO_PLACES = listed(
    "north south east west central northeast northwest southeast southwest eastern western "
    "northern southern capital centre center national federal union university police january "
    "february march april may june july august september october november december monday "
    "tuesday wednesday thursday friday saturday sunday europe asia africa lake river bay gulf "
    "atlantic pacific mediterranean caribbean arctic"
) | {"middle east", "white house", "the city"}


class Toponym(NamedTuple):
    """The text may call it a place (`is_sure`), a region or a town, or a village (`is_small`)."""

    start: int
    end: int
    candidates: Candidates
    is_sure: bool = False
    is_region: bool | None = None
    is_small: bool = False


def toponym_at(article: Article, start: int, end: int) -> Toponym:
    """The span, read as the name of a place."""
    before = article.before(start, 40)
    called = _DESCRIBED.search(before) or _CLASSED.match(article.lower, end)
    noun = called["noun"] if called else ""
    return Toponym(
        start,
        end,
        look_up(article.text[start:end]),
        is_sure=bool(called or _LOCATING.search(before)),
        is_region=bool(_IS_REGION.match(noun)) if noun else None,
        is_small=bool(_IS_SMALL.match(noun)),
    )


def find_toponyms(article: Article) -> list[Toponym]:
    """In order. A name that is a place once is one wherever it stands alone."""
    found, doubtful = [], []
    written = list(NAME.finditer(article.text))
    surnames = {name[0].rpartition(" ")[2] for name in written if _is_a_persons(name[0])}
    for name in written:
        for start, end, is_whole in _known_parts(article, *name.span()):
            toponym = toponym_at(article, start, end)
            if article.text[start:end] in surnames and not _is_called_a_place(article, toponym):
                continue
            if _is_place(article, toponym, is_whole):
                found.append(toponym)
            elif is_whole or _INSTITUTION.match(article.lower, end):
                doubtful.append(toponym)
    names = {article.lower[start:end] for start, end, *_ in found}
    ends = {end for _, end, *_ in found}
    for toponym in doubtful:
        start, end, *_ = toponym
        follows_place = start - 2 in ends and article.text[start - 2] == ","
        if article.lower[start:end] in names or (follows_place and toponym.candidates):
            found.append(toponym)
    return sorted(found, key=lambda toponym: toponym.start)


def _is_a_persons(name: str) -> bool:
    """A first name, and a last that is seldom a place's."""
    first, *rest = map(usage, name.lower().split())
    if len(rest) not in (1, 2) or look_up(name):
        return False
    is_first_name = first.person > 0.45 and first.capital > 0.8 and first.place < 0.08
    return is_first_name and first.person + rest[-1].person > 0.8 and rest[-1].place < 0.25


def _is_called_a_place(article: Article, toponym: Toponym) -> bool:
    return toponym.is_sure and not article.lower.startswith(("'s", "’s"), toponym.end)


def _known_parts(article: Article, start: int, end: int) -> Iterator[tuple[int, int, bool]]:
    """The longest stretches of a name that the gazetteer has, and whether each stands alone.

    A name of which it has no part is given whole: the text may still call it a village.
    """
    text = article.text
    if article.in_capitals:  # "SANTA ANA" may have become "Santa Ana", but "LONG BEACH" has not.
        start, end = _widened(article, start, end)
    if look_up(text[start:end]):
        yield start, end, True
        return
    words = [word.span() for word in _WORDS.finditer(text, start, end)]
    first, is_unknown = 0, True
    while first < len(words) > 1:
        lasts = range(min(len(words), first + 4) - 1, first - 1, -1)
        last = next((n for n in lasts if look_up(text[words[first][0] : words[n][1]])), None)
        if last is not None:
            left = not first or words[first][0] - words[first - 1][1] > 1
            right = last + 1 == len(words) or words[last + 1][0] - words[last][1] > 1
            yield words[first][0], words[last][1], left and right
            is_unknown = False
        first = 1 + (first if last is None else last)
    if is_unknown or toponym_at(article, start, end).is_region is not None:
        yield start, end, True


def _widened(article: Article, start: int, end: int) -> tuple[int, int]:
    text = article.text
    left = text.rfind(" ", max(0, start - 20), max(0, start - 1)) + 1
    right = end + len(after[0]) if (after := re.match(r" [a-z]+", text[end : end + 20])) else end
    for wider in ((left, end), (start, right)):
        is_wider = wider != (start, end) and wider[1] - wider[0] < 60
        if is_wider and any(naming == Naming.OWN for _, naming in look_up(text[slice(*wider)])):
            return wider
    return start, end


def _is_place(article: Article, toponym: Toponym, is_whole: bool) -> bool:
    start, end, candidates, is_sure, is_region, _ = toponym
    name, before = article.lower[start:end], article.before(start, 40)
    if name in _NO_PLACES or _STREET.match(article.lower, end):
        return False
    if not candidates:
        is_named = not is_common(name.split()[-1]) or " " in name
        if _CLASSED.match(article.lower, end) and usage(name).place < 0.1:
            return False  # An adjective, as in "a Tamil village".
        is_named = is_named and usage(name.split()[0]).person < 0.7
        return is_whole and is_named and is_region is not None and not before.endswith(", ")
    entry, naming = max(candidates, key=lambda pair: pair[0].kind == Kind.COUNTRY)
    if any(naming == Naming.SHORT for _, naming in candidates):
        return before.endswith((", ", "-")) and article.text[start : end + 1].count(".") > 0
    in_lexicon, follows_name = usage(name), article.text[max(0, start - 30) : start].split()[-1:]
    if entry.kind == Kind.COUNTRY:
        is_surname = naming == Naming.OWN and not is_whole and in_lexicon.place < 0.1
        return not is_surname and (len(name) > 2 or article.text[start:end].isupper())
    if not is_whole and follows_name and follows_name[0].istitle() and follows_name[0].isalpha():
        is_sure = is_sure or follows_name[0].lower().startswith(("north", "south", "east", "west"))
        if not is_sure and in_lexicon.place < 0.2:
            return False
    is_state = any(e.kind == Kind.REGION and e.country in ("US", "CA") for e, _ in candidates[:1])
    if is_state and in_lexicon.place > 0.2 and not _TITLE.search(before):
        return True
    if entry.kind == Kind.COUNTY or _is_before_its_region(article, toponym):
        return True
    if not is_whole and _IN_A_COMPOUND.search(before) and entry.population < _FAMOUS:
        return False
    following = None if is_whole else _WORDS.match(article.text, end + 1)
    if following and len(name) < 6 and usage(following[0].lower()).rarity > 0.75:
        return False  # The start of a name that the gazetteer lacks, as in "Ain Issa".
    is_word = " " not in name and is_common(name)
    is_own = any(naming == Naming.OWN for _, naming in candidates)
    is_everyday = is_word or (in_lexicon.rarity < 0.55 and in_lexicon.place < 0.1)
    if (is_everyday and not is_own) or (in_lexicon.acronym > 0.5 and not article.in_capitals):
        return False
    if is_sure:
        return (is_whole or is_region is not None or entry.population > _FAMOUS) and (
            not is_word or not article.in_capitals
        )
    if is_word or _TITLE.search(before) or _SPEAKS.match(article.lower, end):
        return False
    is_famous = entry.population > _FAMOUS and naming == Naming.OWN
    if is_famous and (in_lexicon.place > 0.12 or " " in name):
        return True
    if in_lexicon.place > 0.1 and _INSTITUTION.match(article.lower, end):
        return True
    return is_whole and bool(_LEADING_TO.search(before)) and in_lexicon.place > 0.15


def _is_before_its_region(article: Article, toponym: Toponym) -> bool:
    """As in "Dayton, Ohio"."""
    if article.text[toponym.end : toponym.end + 2] != ", ":
        return False
    following = NAME.match(article.text, toponym.end + 2)
    regions = [entry for entry, _ in look_up(following[0])[:3]] if following else []
    return any(region.holds(entry) for region in regions for entry, _ in toponym.candidates)
