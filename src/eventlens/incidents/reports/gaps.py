"""Fills what an incident's events leave open, from the sentences round them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from eventlens.incidents.article import Article
from eventlens.incidents.dates.expressions import DateMention
from eventlens.incidents.kinds import is_harmful
from eventlens.incidents.names.blame import armed, blamed, identified
from eventlens.incidents.names.participants import Participant, Participants
from eventlens.incidents.reports.grouping import Group
from eventlens.incidents.reports.setting import Setting

_TELLS_WHEN = re.compile(
    r"\b(?:(?:incident|attack|action|act|accident|event|crime|operation|blast|explosion|deal|move|"
    r"cuts|decision|raid|shooting|killing|murder|bomb)s?,?|it|this) (?:\w+ ){0,3}?"
    r"(?:occurr?ed|took place|happened|began|came|went off|struck|perpetrated|committed|"
    r"carried out)\b"
)
_GOES_ON = re.compile(r"\b(?:also|then|later|afterwards?|the same|simultaneously|minutes|hours)\b")
_OF_SEVERAL = re.compile(
    r"\b(?:the|these|both) (?:\w+ )?"
    r"(?:attacks|bombings|blasts|explosions|bombs|killings|murders|actions|acts)\b"
)
_REFERS_FROM = 4  # Sentences after a mention, within which "the incident" means it.
_MOST_READ = 60
_STORY = 3
_NEIGHBOUR, _OPENING = "neighbouring sentence", "opening sentence"


class Gaps:
    def __init__(
        self,
        article: Article,
        setting: Setting,
        participants: Participants,
        groups: Sequence[Group],
    ) -> None:
        self._article, self._setting, self._participants, self._groups = (
            article,
            setting,
            participants,
            groups,
        )
        self._facts = [group for group in groups if group.claims[0].is_fact and not group.is_vague]
        self._speaking = Counter(
            n for group in groups if not group.is_vague for n in _sentences(group)
        )
        self._taken = {claim.date.start for group in groups for claim in group.claims if claim.date}

    def fill(self) -> None:
        for previous, group in zip([None, *self._groups], self._groups, strict=False):
            if group.is_vague:
                continue
            own = _sentences(group)
            if any(map(is_harmful, group.types)):
                self._add_participants(group, own)
            about = [] if group.date and group.place else list(self._about_the_same(group, own))
            group.date = group.date or next(self._dates(group, about, previous), None)
            for number in () if group.place else [*own, *about, *[0] * self._is_the_story(group)]:
                if name := self._setting.only_place(number):
                    why = (
                        "same sentence"
                        if number in own
                        else _NEIGHBOUR
                        if number in about
                        else _OPENING
                    )
                    group.place = name.inferred(why)
                    break

    def _is_the_story(self, group: Group) -> bool:
        """Whether it is what the opening sentence is about, though no event there says so."""
        is_first = bool(self._facts) and group is self._facts[0]
        return is_first and 0 < group.claims[0].sentence <= _STORY and not group.claims[0].is_old

    def _is_free(self, number: int) -> bool:
        """Whether there is such a sentence, and no incident is mentioned in it."""
        return 0 <= number < len(self._article.sentences) and not self._speaking[number]

    def _add_participants(self, group: Group, own: list[int]) -> None:
        article, first = self._article, group.claims[0]
        following = sorted({n + step for n in own for step in (1, 2) if self._is_free(n + step)})
        if len(self._facts) == 1 and first.is_fact:  # The whole document is about it.
            following = list(filter(self._is_free, range(min(len(article.sentences), _MOST_READ))))
        for number in [*(n for n in own if self._speaking[n] == 1), *following]:
            first.actors += blamed(article, article.sentences[number], self._participants)
            first.targets += identified(article, article.sentences[number], self._participants)
        if first.is_fact and not first.is_old and not _has_actor(group):
            first.actors += self._blamed_for_several[:1]
        if not _has_actor(group):
            beside = sorted({n + step for n in own for step in (1, -1) if self._is_free(n + step)})
            found = (
                p
                for n in (*own, *beside)
                for p in armed(article, article.sentences[n], self._participants)
            )
            suffering = [target for claim in group.compared for target in claim.targets]
            first.actors += islice((p for p in found if not any(map(p.is_like, suffering))), 1)

    @cached_property
    def _blamed_for_several(self) -> list[Participant]:
        """Whoever claims "the attacks" claims each of them."""
        return [
            participant._replace(rule=f"{participant.rule}, for several incidents")
            for sentence in self._article.sentences[:_MOST_READ]
            if _OF_SEVERAL.search(self._article.lower, *sentence)
            for participant in blamed(self._article, sentence, self._participants)
        ]

    def _about_the_same(self, group: Group, own: list[int]) -> Iterator[int]:
        """Sentences near it that say when "it happened", or that share its target."""
        terms = {term for claim in group.compared for p in claim.targets for term in p.terms}
        seen = set()
        for number in own:
            for other in (number, number - 1, *range(number + 1, number + _REFERS_FROM + 1)):
                if not (self._is_free(other) or (other == number and self._speaking[other] == 1)):
                    if other > number:
                        break
                    continue
                text = self._article.lower[slice(*self._article.sentences[other])]
                shares = abs(other - number) == 1 and any(term in text for term in terms)
                if other not in seen and (shares or (other >= number and _TELLS_WHEN.search(text))):
                    seen.add(other)
                    yield other

    def _dates(
        self, group: Group, about: list[int], previous: Group | None
    ) -> Iterator[DateMention]:
        first = group.claims[0]

        def dates_in(numbers: Sequence[int], why: str) -> Iterator[DateMention]:
            for number in numbers:
                for date in self._setting.dates_in(number, is_fact=first.is_fact):
                    if date.start not in self._taken and not self._setting.is_attribute(date):
                        yield date.inferred(why)

        # A sentence on the same person may be from any part of their life.
        for date in dates_in(about, _NEIGHBOUR):
            sentence = self._article.around(date.start, date.end)
            if not self._setting.is_old(date) or _TELLS_WHEN.search(self._article.lower, *sentence):
                yield date
        verbs = [
            claim.sentence
            for claim in group.compared
            if claim.event and not (claim.is_noun or self._setting.is_in_the_aftermath(claim))
        ]
        alone = [number for number in verbs if self._speaking[number] == 1]
        yield from (date for date in dates_in(alone, "same sentence") if date.period.days == 1)
        if self._is_the_story(group):
            yield from (date for date in dates_in([0], _OPENING) if date.period.days == 1)
        if first.is_noun or not first.is_fact or first.is_another:
            return
        if previous and previous.date and previous.claims[0].is_fact:
            apart = first.sentence - max(
                n for n in (0, *_sentences(previous)) if n <= first.sentence
            )
            actors = [actor for claim in previous.compared for actor in claim.actors]
            is_theirs = any(actor.is_like(other) for actor in first.actors for other in actors)
            goes_on = _GOES_ON.search(self._article.before(first.trigger.start, 150))
            if (
                apart <= 1
                and previous.date.period.days == 1
                and (is_theirs or (goes_on and not apart))
            ):
                yield previous.date.inferred("deed before it")


def _has_actor(group: Group) -> bool:
    return any(claim.actors for claim in group.compared)


def _sentences(group: Group) -> list[int]:
    return sorted({claim.sentence for claim in group.compared if claim.event})
