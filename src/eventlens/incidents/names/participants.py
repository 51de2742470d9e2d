"""Who or what an argument stands for, under the fullest name that its document has."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from eventlens.incidents.article import LETTERS, Article, Stretch
from eventlens.incidents.lexicon import is_common, usage
from eventlens.incidents.names import words
from eventlens.incidents.names.aliases import Aliases, is_place_name, name_key, without_titles
from eventlens.incidents.names.phrases import is_verb, tokens_in
from eventlens.incidents.names.pronouns import Pronouns
from eventlens.incidents.names.segments import Segment, segments
from eventlens.incidents.numbers import NUMBER
from eventlens.incidents.places.finding import NAME
from eventlens.text.phrases import ARTICLES

AS_WRITTEN = "argument"
_POINTING = ARTICLES | {"this", "these", "those"}
_NOBODY = words.EMPTY | words.DETERMINERS | set(words.PRONOUNS) | {"of"}
_MEMBERS = words.ARMED | words.listed(
    "member members fighters unit units column forces troops soldiers group cell squad men "
    "combatants elements"
)
_BODIES = words.listed(
    "company firm group bank airline retailer carmaker automaker maker manufacturer organization "
    "organisation corporation chain"
)
_AREAS = words.listed(
    "department departments province state municipality district county region governorate"
)
_NOT_TAKING_PART = words.WEAPONS | words.listed(
    "body head chest leg legs arm arms back life lives hearing face wounds injuries"
)
_REST_OF_A_NAME = re.compile(
    r"(?: (?:front|army|movement|forces|party|path|union|brigades?|cartel|group))+\b|"
    r"(?: (?!of)[a-z]+){1,2}$"
)
_COUNTED = re.compile(rf"\b{NUMBER} $")
_ORDINAL = re.compile(r"\d(?:st|nd|rd|th) $")


class Participant(NamedTuple):
    """`span` is where the text refers to it. `terms` are the words that tell it from others."""

    name: str
    span: Stretch
    head: Stretch
    rule: str
    is_name: bool
    is_person: bool
    is_new: bool  # The text introduces it: "a farm", and not "the farm".
    terms: frozenset[str]

    def is_like(self, other: Participant) -> bool:
        return not self.terms.isdisjoint(other.terms)


class Participants:
    """Of one article."""

    def __init__(self, article: Article) -> None:
        self._article, self.aliases, self._pronouns = article, Aliases(article), Pronouns(article)

    def __call__(self, argument: Stretch, *, acting: bool) -> list[Participant]:
        """An actor is somebody, and not a blast or a weapon; a group's members are the group."""
        found: list[Participant] = []
        is_described = False
        for segment in segments(self._article, argument):
            new, follows_comma = self._participant(segment, acting), segment.joint == ","
            if follows_comma and not found:
                break  # It describes something that takes no part.
            if new is None or (follows_comma and _says_where(new, segment)):
                continue
            if (
                segment.follows_place
                and not new.is_person
                and not words.is_plural(segment.head.word)
            ):
                continue  # "Blasts at the airport and a station".
            if is_described and segment.joint == "and" and _is_a_title(segment, new):
                continue  # "Ana Ruiz, a suspect and leader of the gang".
            is_described = False
            if (
                follows_comma
                and found[-1].is_name != new.is_name
                and not words.is_plural(segment.head.word)
            ):
                found[-1] = found[-1] if found[-1].is_name else new  # One describes the other.
                is_described = not new.is_name
            else:
                found.append(new)
        return found

    def _participant(self, segment: Segment, acting: bool) -> Participant | None:
        tokens, head = segment.tokens, segment.head
        if len(tokens) == 1 and head.word in words.PRONOUNS:
            antecedent = self._pronouns.antecedent(head.start)
            return self._referred_to(segment, antecedent, "pronoun", acting)
        if len(tokens) == 2 and tokens[0].word == "the" and head.word in _BODIES:
            body = self.aliases.main_body(head.start)
            if named := self._referred_to(segment, body, "the body that is named most", acting):
                return named
        is_country = head.word == "us" and head.is_capital and not self._article.in_capitals
        if all(t.word in _NOBODY or not t.word[0].isalpha() for t in tokens) and not is_country:
            return None
        if head.word.endswith(("night", "day")) and usage(head.word).time > 0.2:
            return None
        if name := self._defined_name(segment, acting) or self._name_in(segment, acting):
            full, rule = self.aliases.fullest(name) or (name, AS_WRITTEN)
            return self._made(full, segment, rule, is_name=True)
        if not _takes_part(segment, acting):
            return None
        start = tokens[tokens[0].word in _POINTING and len(tokens) > 1].start
        return self._made(Stretch(start, tokens[-1].end), segment, AS_WRITTEN, is_name=False)

    def _referred_to(
        self, segment: Segment, phrase: Stretch | None, rule: str, acting: bool
    ) -> Participant | None:
        tokens = tokens_in(self._article, phrase) if phrase else []
        found = self._participant(Segment(tokens, ""), acting) if tokens else None
        return found and found._replace(span=segment.span, rule=rule, is_new=False)

    def _defined_name(self, segment: Segment, acting: bool) -> Stretch | None:
        """A name that the document gives an acronym, if the phrase comes down to that."""
        if not (acronyms := self.aliases.acronyms):
            return None
        lower, is_group = self._article.lower, acting and segment.head.word in _MEMBERS
        phrase = " " + name_key(re.split(r" [(\[]", lower[slice(*segment.span)])[0])
        for short, full in acronyms.items():
            for key in (f" {name_key(lower[full.start : full.end])}", f" {short}"):
                lead, is_there, rest = f"{phrase} ".partition(f"{key} ")
                if is_there and (is_group or (lead and not rest and " of" not in lead)):
                    return full
                if is_there and not (lead or rest) and key != f" {short}":
                    return full
        return None

    def _name_in(self, segment: Segment, acting: bool) -> Stretch | None:
        """The name that the phrase comes down to, if any."""
        article, head, span = self._article, segment.head, segment.span
        for match in NAME.finditer(article.text, *span):
            name, text = Stretch(*match.span()), match[0]
            if name.holds(head.start, head.end):
                own = without_titles(article, name)
                is_title = head.word in words.TITLES and own.end == head.end
                if not (is_title or self._is_a_description(name, segment)):
                    return self._whole(own, span)
            elif acting and head.word in _MEMBERS:
                is_proper = not is_place_name(text) and not all(map(is_common, text.split()))
                if is_proper and (name.start > head.start or text.isupper() or " " in text):
                    return (
                        self._whole(name, span)
                        if name.start > head.start
                        else self._whole(name, Stretch(span.start, head.start))
                    )
        return None

    def _is_a_description(self, name: Stretch, segment: Segment) -> bool:
        """In spite of its capitals: "the Palace", "the 13th Division", "12 Israelis"."""
        text, head = self._article.text[slice(*name)], segment.head.word
        lead = self._article.lower[segment.span.start : name.start]
        if head in words.WEAPONS:
            return True
        if words.is_plural(head) and (is_place_name(text) or _COUNTED.search(lead)):
            return True
        is_word = is_common(text) and usage(text.lower()).rarity < 0.6
        return " " not in text and (is_word or bool(_ORDINAL.search(lead)))

    def _whole(self, name: Stretch, phrase: Stretch) -> Stretch:
        """In capitals, a name's last words may have been taken for ordinary ones."""
        rest = self._article.in_capitals and _REST_OF_A_NAME.match(
            self._article.text, name.end, phrase.end
        )
        return Stretch(name.start, rest.end()) if rest else name

    def _made(self, name: Stretch, segment: Segment, rule: str, *, is_name: bool) -> Participant:
        head, first = segment.head, segment.tokens[0].word
        own = LETTERS.findall(self._article.lower, *name) or [head.word]
        if is_name:
            is_person, terms = max(usage(own[0]).person, usage(own[-1]).person) > 0.3, _telling(own)
        else:
            is_person = usage(head.word).person > 0.25
            terms = {head.word} | _telling(t.word for t in segment.tokens if t.is_capital)
        return Participant(
            self._article.written[name.start : name.end],
            segment.span,
            Stretch(head.start, head.end),
            rule,
            is_name,
            is_person,
            first in ("a", "an", "another") or first not in words.DETERMINERS,
            frozenset(term.removesuffix("s") for term in terms or own),
        )


def _takes_part(segment: Segment, acting: bool) -> bool:
    """Of a description. "Israeli warplanes" says who acted, and "a grenade" does not."""
    tokens, head = segment.tokens, segment.head
    use = usage(head.word)
    if acting:
        owner = tokens[tokens[0].word in ARTICLES and len(tokens) > 1]
        is_somebody = use.person + use.organization > 0.1 or head.word in words.ARMED
        if use.event > 0.4 or tokens[-1].word in words.WEAPONS:
            return False
        if not (is_somebody or (owner.is_capital and is_place_name(owner.word))):
            return False
    is_adjective = len(tokens) == 1 and use.last < 0.23 and head.word not in words.ARMED
    is_no_noun = is_adjective or (is_verb(head) and use.last < 0.75 and use.person < 0.5)
    is_nobody = tokens[0].word in ("no", "how") or head.word in _NOT_TAKING_PART
    return not (is_no_noun or is_nobody or use.time > 0.6)


def _is_a_title(segment: Segment, participant: Participant) -> bool:
    first = segment.tokens[0].word
    is_counted = first in words.DETERMINERS or re.fullmatch(NUMBER, first)
    return not (participant.is_name or is_counted or words.is_plural(segment.head.word))


def _says_where(participant: Participant, segment: Segment) -> bool:
    return segment.head.word in _AREAS or is_place_name(participant.name)


def _telling(own: Iterable[str]) -> set[str]:
    return {w for w in own if len(w) > 2 and usage(w).rarity > 0.52 and w not in words.TITLES}
