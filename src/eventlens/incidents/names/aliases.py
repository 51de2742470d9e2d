"""The names that one document uses, and the fullest form of each."""

import re
from collections import Counter, defaultdict
from functools import cached_property

from eventlens.incidents.article import LETTERS, Article, Stretch
from eventlens.incidents.lexicon import is_common, usage
from eventlens.incidents.names.words import DETERMINERS, PRONOUNS, TITLES, listed
from eventlens.incidents.places.entries import Kind, key_of
from eventlens.incidents.places.finding import NAME
from eventlens.incidents.places.gazetteer import look_up
from eventlens.text.phrases import is_content

_BRACKETS = re.compile(r" [(\[]([^\n()\[\]]{2,90})[)\]]")
_ACRONYM = re.compile(r"[A-Z][A-Z&.-]{1,8}\d{0,2}")
_WORD = re.compile(r"\S+")
_INSIDE_A_NAME = listed("of and for de del la the in")
_LEGAL_FORM = re.compile(
    r"(?:,? (?:inc|corp|corporation|co|ltd|limited|plc|llc|ag|sa|nv|gmbh|pty|holdings))+$"
)
_LONGEST = 9  # Words.


def name_key(name: str) -> str:
    """What the spellings of one name share. "Acme Corp." is "acme"."""
    key = key_of(re.sub(r"""["“”]""", "", name)).removeprefix("the ")
    return _LEGAL_FORM.sub("", key) or key


def is_state_name(name: str) -> bool:
    """Whether it is a country, or its people."""
    return any(entry.kind == Kind.COUNTRY for entry, _ in look_up(name))


def is_place_name(name: str) -> bool:
    """Whether it is that, or some other place that nobody would take for a person."""
    is_used_so = usage(name.lower().rpartition(" ")[2]).place > 0.25
    return is_state_name(name) or (is_used_so and bool(look_up(name)))


def without_titles(article: Article, name: Stretch) -> Stretch:
    """ "Police Commander Col. Ana Ruiz" without its first three words."""
    start = name.start
    for word in _WORD.finditer(article.lower, *name):
        if word[0].rstrip(".") in TITLES and word.end() < name.end:
            rest = article.lower[word.end() + 1 : name.end]
            if not rest.startswith(("of ", "and ")):
                start = word.end() + 1
    return Stretch(start, name.end)


class Aliases:
    def __init__(self, article: Article) -> None:
        self._article = article

    @cached_property
    def acronyms(self) -> dict[str, Stretch]:
        """By `name_key`, the name that each stands for: "X (ABC)" and "ABC (X)" define one."""
        article, found = self._article, dict[str, Stretch]()
        for match in _BRACKETS.finditer(article.written):
            start = max(article.around(match.start(), match.start()).start, match.start() - 120)
            before = list(_WORD.finditer(article.written, start, match.start()))
            inside = match[1].partition(",")[0]
            if _ACRONYM.fullmatch(inside):
                short, full = inside, _name_ending(article, before, inside)
            elif before and _ACRONYM.fullmatch(short := before[-1][0].strip('"')) and " " in inside:
                full = Stretch(match.start(1), match.start(1) + len(inside))
            else:
                continue
            if full and _may_abbreviate(short, article.lower[full.start : full.end]):
                found.setdefault(name_key(short), full)
        return found

    def fullest(self, name: Stretch) -> tuple[Stretch, str] | None:
        """A longer name of the same person or body, and the rule, if the document has just one."""
        text = self._article.text[name.start : name.end]
        if full := self.acronyms.get(name_key(text)):
            return full, "acronym"
        own = LETTERS.findall(text.lower())
        if not own or is_place_name(text):
            return None
        longer = {
            words: span
            for words, span in self._by_word.get(own[-1], {}).items()
            if len(words) > len(own) and _is_short_for(own, words)
        }
        longest = max(longer, key=len, default=())
        if longest and all(set(words) <= set(longest) for words in longer):
            return longer[longest], "short form"
        return None

    def main_body(self, before: int) -> Stretch | None:
        """What "the company" stands for: the organisation that is named most before an offset."""
        counts = Counter[str]()
        first: dict[str, Stretch] = {}
        for name in (name for name in self._bodies if name.end <= before):
            key = self._article.lower[name.start : name.end].partition(" ")[0]
            counts[key] += 1 + (name.start < 5)
            first.setdefault(key, name)
        ranked = counts.most_common(2)
        is_clear = len(ranked) == 1 or (ranked and ranked[0][1] > ranked[1][1])
        return first[ranked[0][0]] if is_clear else None

    @cached_property
    def _names(self) -> list[Stretch]:
        """Runs of words with capitals, cut where "of" or "and" may join two names."""
        article, found = self._article, []
        for match in NAME.finditer(article.text):
            start = match.start()
            for part in re.split(r"( (?:and the|and|of the|of|on) )", match[0]):
                if part[0] != " " and part.lower() not in PRONOUNS:
                    found.append(without_titles(article, Stretch(start, start + len(part))))
                start += len(part)
        return found

    @cached_property
    def _by_word(self) -> dict[str, dict[tuple[str, ...], Stretch]]:
        index: dict[str, dict[tuple[str, ...], Stretch]] = defaultdict(dict)
        for name in self._names:
            words = tuple(LETTERS.findall(self._article.lower, *name))
            for word in words if 1 < len(words) < 6 else ():
                if len(index[word]) < 20:
                    index[word].setdefault(words, name)
        return index

    @cached_property
    def _bodies(self) -> list[Stretch]:
        def is_body(name: Stretch) -> bool:
            words = LETTERS.findall(self._article.lower, *name)
            uses = list(map(usage, words))
            is_other = max(uses[0].person, uses[-1].person, uses[0].time) > 0.5
            return not is_other and not is_place_name(self._article.text[name.start : name.end])

        return list(filter(is_body, self._names[:60]))


def _is_short_for(short: list[str], full: tuple[str, ...]) -> bool:
    """A surname, a name without a middle one, or the first words of a body's name."""
    rest = iter(full)
    if not all(word in rest for word in short) or all(map(is_common, short)):
        return False
    is_person = usage(full[0]).person > 0.3 and not is_place_name(full[0])
    return (is_person and not any(map(is_common, full[-1:]))) or (
        not is_person and list(full[: len(short)]) == short and usage(full[-1]).organization > 0.3
    )


def _name_ending(article: Article, before: list[re.Match[str]], acronym: str) -> Stretch | None:
    """The words before a bracket, back to where the name begins."""
    start = None
    for word in reversed(before[-_LONGEST:]):
        lower = word[0].lower()
        if not lower[-1].isalnum() or lower.endswith(("'s", "’s")):
            break
        if lower in _INSIDE_A_NAME and (lower not in DETERMINERS or not article.in_capitals):
            continue
        if not is_content(lower.lstrip('"“')) or not word[0].lstrip('"“')[:1].isupper():
            break
        if lower[0].upper() in acronym or not is_common(lower):
            start = word.start()
        elif article.in_capitals and start is not None and article.text[word.start()].islower():
            break
    return None if start is None else Stretch(start, before[-1].end())


def _may_abbreviate(acronym: str, name: str) -> bool:
    """Its letters may come in the order of another language, and some may be missing."""
    letters = set(re.sub(r"\W|\d", "", acronym.lower()))
    initials = {word[0] for word in LETTERS.findall(name)}
    return " " in name and 2 * len(letters & initials) >= len(letters)
