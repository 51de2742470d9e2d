"""When and where an event took place, from its arguments or else from the words round it."""

import datetime
import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from eventlens.incidents.article import Article, Stretch
from eventlens.incidents.dateline import Dateline
from eventlens.incidents.dates.expressions import DateMention, Dates
from eventlens.incidents.kinds import is_physical, kind_of
from eventlens.incidents.places.choosing import PlaceMention, choose_places
from eventlens.incidents.places.entries import Kind
from eventlens.incidents.places.finding import find_toponyms
from eventlens.incidents.reports.claim import Claim

_SPEECH = (
    r"(?:sa(?:id|ys?)|told|report(?:ed|s)|announc(?:ed|es)|confirm(?:ed|s)|stat(?:ed|es)|claim(?:ed|s)|"
    r"den(?:ied|ies)|condemn(?:ed|s)|accus(?:ed|es)|reveal(?:ed|s)|disclosed|declared|added|noted|"
    r"warned|learned|charged|published|issued|released|admitted|blamed|expressed|asked|called)"
)
_SPEAKS = re.compile(rf"\b{_SPEECH}\b")
_SPOKEN_BEFORE = re.compile(rf"\b{_SPEECH}(?: (?!that\b)\w+){{0,3}} $")
_SPOKEN_AFTER = re.compile(rf"(?:'s \w+)? {_SPEECH}\b")
_A_BOUND = re.compile(
    r"\b(?:since|until|till|by|before|after|for|to|than|born(?: \w+){0,5}) (?:the |early |late )?$"
)
_ANOTHER_CLAUSE = re.compile(
    r"\b(?:after|before|since|following|until|but|while|whereas|because|although)\b|;"
)
_ANOTHER_VERB = re.compile(r"\b(?:was|were|is|are|has|have|had|will|would|\w{2,}ed)\b")
_TOOK_PLACE = re.compile(
    r"\b(?:(?:was|were|had|has|have) )?(?:occurr?ed|took place|taken place|happened|began|"
    r"perpetrated|carried out|committed|staged|launched|struck|hit|exploded|went off|broke out)\b"
)
_LOCATES = re.compile(
    r"\b(?:in|near|at|outside|across|around|throughout|off|on|inside|through|"
    r"(?:north|south|east|west|skirts|cent(?:er|re)|coast|city|town|village|port|province)\w* of|"
    r"strikes?|struck|hits?) "
    r"(?:(?!(?:and|with|by|from|to|against|for|that|who)\b)[\w'.-]+ ){0,6}$"
)
_LEADS_TO_A_YEAR = re.compile(r"\b(?:in|during|throughout|around|early|late|mid|from|end of)[ -]$")
_AFTERMATH = re.compile(
    r"\b(?:accused|charged|charges|convicted|sentenced|arraigned|indicted|acquitted|guilty|trial|"
    r"jury|jurors|hearing|autopsy|funeral|vigil|anniversary)\b"
)
_OLD = 200  # Days.
_DETERMINED = re.compile(r"(?:\b(?:the|an?|his|her|its|their)|['’]s) $")
_A_NOUN = re.compile(r" (?!(?:in|at|on|by|and|when|after|that|to|as|with|was|were|of|for)\b)[a-z]")
_FURTHER_VERB = re.compile(
    r"(?<!and) (?:\w{3,}(?:ed|ing)|that|which|who|to [a-z]+ (?:the|a|their|his))\b"
)
_HERE = re.compile(r"\b(?:here|this (?:city|capital|town))\b")
_OWNED = re.compile(r"[-–]\w| (?:border|cartel|police|government|army|embassy|radio|time)\b")


class Setting:
    """Of one article."""

    def __init__(self, article: Article, today: datetime.date | None, dateline: Dateline) -> None:
        self._article, self._today, self._dateline = article, today, dateline
        self._dates = Dates(article, today)

    @cached_property
    def places(self) -> list[PlaceMention]:
        """But for the dateline's."""
        toponyms = [
            t
            for t in find_toponyms(self._article)
            if t.start != self._dateline.start or not self._dateline.end
        ]
        return choose_places(self._article, toponyms, self._dateline.place)

    def date_of(
        self, claim: Claim, arguments: Sequence[Stretch], participants: Sequence[Stretch]
    ) -> DateMention | None:
        """A date inside a participant, as in "the suspect of the 2015 attack", is not a verb's."""
        dates = self.dates_in(claim.sentence, is_fact=claim.is_fact)
        for date in dates:
            for argument in (a for a in arguments if a.start < date.end and date.start < a.end):
                if not _ANOTHER_CLAUSE.search(self._article.lower, argument.start, date.start):
                    return date
        near = [date for date in dates if self._is_of(claim, date, participants)]
        if self.is_in_the_aftermath(claim):
            near = [date for date in near if self.is_attribute(date) or self.is_old(date)]
        if not near and len(dates) == 1 and self.is_old(dates[0]) and claim.sentence:
            near = dates * (kind_of(claim.type) == "hazards" or claim.toll is not None)
        best = min(near, key=lambda date: abs(date.start - claim.trigger.start), default=None)
        return best and best.inferred("same sentence")

    def is_in_the_aftermath(self, claim: Claim) -> bool:
        """Whether its sentence tells of a trial or a funeral, whose day is not its own."""
        sentence = self._article.around(*claim.trigger)
        return is_physical(claim.type) and bool(_AFTERMATH.search(self._article.lower, *sentence))

    def dates_in(self, sentence: int, *, is_fact: bool) -> list[DateMention]:
        """Those on which something may have happened: no deadline, nor the day of a statement."""
        article = self._article
        return [
            date
            for date in self._dates.in_sentence(sentence)
            if date.period.iso
            and not (is_fact and self._today and date.period.first > self._today)
            and (
                article.lower.startswith(("'s", "’s"), date.end)
                or not (
                    _A_BOUND.search(before := article.before(date.start))
                    or _SPOKEN_BEFORE.search(before)
                )
            )
            and not _SPOKEN_AFTER.match(article.lower, date.end)
            and not self._is_a_stray_year(date)
        ]

    def is_old(self, date: DateMention) -> bool:
        if self._today is None:  # News names a year alone only when it is past.
            return date.period.days > 300
        return (self._today - date.period.last).days > _OLD

    def is_in_a_date(self, word: Stretch) -> bool:
        """In capitals, the model can take "19 MARCH" for a protest."""
        dates = self._dates.in_sentence(self._article.number_at(word.start))
        return any(date.start <= word.start < date.end for date in dates)

    def place_of(self, claim: Claim, arguments: Sequence[Stretch]) -> PlaceMention | None:
        start, names = claim.trigger.start, self.places_in(self._article.around(*claim.trigger))
        if own := [name for name in names if any(a.holds(name.start, name.end) for a in arguments)]:
            return _most_exact(own[0], names)
        near = [
            n for n in names if self.locates(n) and self._goes_with(claim, Stretch(n.start, n.end))
        ]
        if near:
            best = _most_exact(
                min(near, key=lambda n: (n.start < start, abs(n.start - start))), names
            )
            return best.inferred("same sentence")
        here = (_HERE.search(self._article.lower, *argument) for argument in arguments)
        if (word := next(filter(None, here), None)) and self._dateline.place:
            return PlaceMention(*word.span(), self._dateline.place, "dateline")
        return None

    def only_place(self, sentence: int) -> PlaceMention | None:
        """Where a sentence puts things, if all such places in it lie within one another."""
        start, end = self._article.sentences[sentence]
        aside = self._article.lower.find(" while ", start, end)
        names = self.places_in(Stretch(start, end if aside < 0 else aside))
        if not (located := list(filter(self.locates, names))):
            return None
        best = _most_exact(located[0], names)
        return (
            best
            if all(
                n.entry == best.entry or n.entry.holds(best.entry) or n is located[0]
                for n in located
            )
            else None
        )

    def places_in(self, stretch: Stretch) -> list[PlaceMention]:
        """But for those that say whose a thing is, as in "a U.S. strike"."""
        if self._article.text[stretch.start : stretch.end].islower():
            return []
        first, last = (bisect_left(self.places, at, key=lambda name: name.start) for at in stretch)
        return [name for name in self.places[first:last] if not self._is_an_owner(name)]

    def locates(self, name: PlaceMention) -> bool:
        """Whether the words before it say that something is there."""
        return bool(_LOCATES.search(self._article.before(name.start, 70)))

    def is_attribute(self, date: DateMention) -> bool:
        """As in "his 1984 yearbook", where it dates the noun after it."""
        before = self._article.before(date.start, 12)
        is_led = bool(_DETERMINED.search(before)) or self._article.lower.startswith(
            "the ", date.start
        )
        return (
            is_led and bool(_A_NOUN.match(self._article.lower, date.end))
        ) or self._article.lower.startswith(("'s", "’s"), date.end)

    def _is_a_stray_year(self, date: DateMention) -> bool:
        """As in "the Act of 1867", "2012 candidate" and "1720 had been discharged"."""
        is_bare = date.end - date.start == 4 and date.period.days > 300
        is_led = _LEADS_TO_A_YEAR.search(self._article.before(date.start, 20))
        return is_bare and not is_led and not self.is_attribute(date)

    def _is_of(self, claim: Claim, date: DateMention, participants: Sequence[Stretch]) -> bool:
        text, trigger = self._article.lower, claim.trigger
        between = text[min(trigger.end, date.end) : max(trigger.start, date.start)]
        if self.is_attribute(date):
            return claim.is_noun and date.end <= trigger.start and between.count(" ") <= 4
        if not claim.is_noun and any(
            p.start < date.start and date.end < p.end - 3 for p in participants
        ):
            return False
        # The further a date is from the document's, the likelier it is some other event's.
        if date.period.days > 1 and date.start > trigger.start and _FURTHER_VERB.search(between):
            return False
        return self._goes_with(claim, Stretch(date.start, date.end))

    def _is_an_owner(self, name: PlaceMention) -> bool:
        if name.is_adjective or _OWNED.match(self._article.lower, name.end):
            return True
        is_attribute = self._article.before(name.start, 5).endswith((" a ", " an "))
        return name.entry.kind == Kind.COUNTRY and is_attribute

    def _goes_with(self, claim: Claim, phrase: Stretch) -> bool:
        """Whether no other clause lies between. A noun owns less of its sentence than a verb."""
        trigger = claim.trigger
        between = self._article.lower[
            min(trigger.end, phrase.end) : max(trigger.start, phrase.start)
        ]
        if len(between) > 200 or _ANOTHER_CLAUSE.search(between) or _SPEAKS.search(between):
            return False
        if not claim.is_noun:
            return True
        if phrase.start < trigger.start:
            is_fronted = phrase.start - self._article.around(*trigger).start < 12
            return between.count(" ") <= 3 or (is_fronted and not _ANOTHER_VERB.search(between))
        return not _ANOTHER_VERB.search(_TOOK_PLACE.sub("", between))


def _most_exact(name: PlaceMention, names: Sequence[PlaceMention]) -> PlaceMention:
    """Of names that follow each other closely, the smallest place that can be put on a map.

    A village that the gazetteer lacks gives way to its region, but not to a whole country.
    """
    chain = [name]
    for other in names:
        if 0 < other.start - chain[-1].end < 40:
            chain.append(other)
    mapped = [other for other in chain if other.entry.latitude is not None] or chain
    best = next((other for other in mapped if mapped[0].entry.holds(other.entry)), mapped[0])
    if best.entry.kind == Kind.COUNTRY and not name.entry.country:
        return name._replace(entry=name.entry._replace(country=best.entry.country))
    return best
