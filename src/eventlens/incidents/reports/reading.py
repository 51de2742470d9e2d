"""From a document with events to its reports."""

import datetime
import hashlib
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from eventlens.incidents.article import Article, Stretch
from eventlens.incidents.counts import Toll
from eventlens.incidents.dateline import read_dateline
from eventlens.incidents.names.participants import Participant, Participants
from eventlens.incidents.records import Evidence, Mention, SourceDocument
from eventlens.incidents.reports.claim import Claim
from eventlens.incidents.reports.claims import ClaimReader
from eventlens.incidents.reports.gaps import Gaps
from eventlens.incidents.reports.grouping import Group, group_claims
from eventlens.incidents.reports.profiles import stem, weighted
from eventlens.incidents.reports.report import Counted, Named, Profile, Report, short_fields
from eventlens.incidents.reports.setting import Setting
from eventlens.incidents.reports.sides import sides
from eventlens.records import Document

_NEAR = 45  # Characters on each side of a trigger.


class DocumentReader:
    """`name` is what evidence calls the document, and `today` is its date."""

    def __init__(self, document: Document, name: Any, today: datetime.date | None) -> None:
        self._document, self._name = document, name
        self._article = article = Article(document.text)
        dateline = read_dateline(document, article)
        self._today = today or dateline.day
        self._setting, self._participants = (
            Setting(article, self._today, dateline),
            Participants(article),
        )
        self._reader = ClaimReader(article, self._setting, self._participants)

    def groups(self, *, consequences: bool = True) -> list[Group]:
        groups = group_claims(self._reader.claims(self._document.events), consequences=consequences)
        Gaps(self._article, self._setting, self._participants, groups).fill()
        return groups

    def acronyms(self) -> dict[str, str]:
        written = self._article.written
        return {
            short: written[slice(*full)]
            for short, full in self._participants.aliases.acronyms.items()
        }

    def report(self, group: Group) -> Report:
        events = [claim for claim in group.claims if claim.event]

        def evidence(span: Stretch, rule: str, value: Any, claim: Claim | None = None) -> Evidence:
            nearest = min(
                events,
                key=lambda other: (other is not claim, abs(other.trigger.start - span.start)),
            )
            return Evidence(
                **located(self._article, self._name, span),
                rule=rule,
                value=value,
                mention=events.index(nearest),
            )

        def named(side: list[tuple[Participant, Claim]]) -> list[Named]:
            return [
                Named(evidence(p.span, p.rule, p.name, claim), p.is_name, p.is_person, p.terms)
                for p, claim in side
            ]

        date, place = group.date, group.place
        tolls = [
            Counted(toll.kind, evidence(toll.span, rule, toll.number), toll.is_part)
            for toll, rule in _tolls(group.compared)
        ]
        actors, targets = map(named, sides(group))
        return Report(
            f"{self._digest}{events[0].trigger.start:09d}",
            self._source,
            list(map(self._mention, events)),
            date and evidence(Stretch(date.start, date.end), date.rule, date.period.iso),
            place and evidence(Stretch(place.start, place.end), place.rule, place.entry.name),
            actors,
            targets,
            tolls,
            self._profile(group, actors, targets, tolls),
        )

    def _mention(self, claim: Claim) -> Mention:
        event = claim.event
        assert event is not None
        return Mention(
            **located(self._article, self._name, claim.trigger),
            type=event.type,
            score=event.score,
            happened=event.happened,
            rule=claim.rule,
            page=event.page,
            explanation=event.explanation,
        )

    def _profile(
        self, group: Group, actors: list[Named], targets: list[Named], tolls: list[Counted]
    ) -> Profile:
        article, claims = self._article, [claim for claim in group.compared if claim.event]
        triggers = Counter(word for claim in claims for word in claim.word.split()[:1])
        sentences = {article.around(*claim.trigger): None for claim in claims}
        near = (
            article.lower[
                max(start, claim.trigger.start - _NEAR) : min(end, claim.trigger.end + _NEAR)
            ]
            for claim in claims
            for start, end in [article.around(*claim.trigger)]
        )
        return Profile(
            self._digest,
            self._today,
            claims[0].is_fact,
            frozenset(claim.type for claim in claims),
            tuple(word for word, _ in triggers.most_common(3)),
            frozenset(map(stem, triggers)),
            group.date and group.date.period,
            group.date is not None and not group.date.is_inferred,
            group.place and group.place.entry,
            group.place is not None and not group.place.is_inferred,
            frozenset().union(*(actor.terms for actor in actors)),
            frozenset().union(*(target.terms for target in targets)),
            frozenset().union(*(target.terms for target in targets if target.is_name)),
            {toll.kind: toll.evidence.value for toll in reversed(tolls) if not toll.is_part},
            claims[0].sentence < 2,
            any(claim.is_definite or claim.date for claim in claims[:2]),
            weighted((article.lower[start:end] for start, end in sentences), 25),
            weighted(near, 12),
            self._topic,
        )

    @cached_property
    def _topic(self) -> dict[str, float]:
        """News puts its subject first, so the lead counts twice."""
        return weighted([self._article.lower[:400], self._article.lower[:20_000]], 40)

    @cached_property
    def _digest(self) -> str:
        content = f"{self._today}{self._document.text}".encode(errors="replace")
        return hashlib.blake2b(content, digest_size=8).hexdigest()

    @cached_property
    def _source(self) -> SourceDocument:
        day = self._today.isoformat() if self._today else None
        return SourceDocument(
            document=self._name, date=day, fields=short_fields(self._document.extra)
        )


def located(article: Article, name: Any, span: Stretch) -> dict[str, Any]:
    """The fields by which a mention or a piece of evidence points into its document."""
    sentence, (start, end) = article.around(*span), article.clean.to_given(*span)
    return {
        "document": name,
        "start": start,
        "end": end,
        "text": article.clean.given[start:end],
        "sentence": article.written[sentence.start : sentence.end],
        "within": (span.start - sentence.start, span.end - sentence.start),
    }


def _tolls(claims: list[Claim]) -> Iterator[tuple[Toll, str]]:
    """For each kind the document's largest toll, and then those that disagree with it."""
    totals: dict[tuple[str, int], Toll] = {}
    for claim in claims:
        if toll := claim.toll:
            other = totals.get(key := (toll.kind, claim.sentence))
            if other is None or (toll.number > other.number and not _are_others(toll, other)):
                totals[key] = toll
            elif _are_others(toll, other):
                span = Stretch(
                    min(toll.span.start, other.span.start), max(toll.span.end, other.span.end)
                )
                totals[key] = Toll(
                    toll.kind, toll.number + other.number, span, toll.whom | other.whom, False
                )
    largest: dict[str, Toll] = {}
    seen = set()
    for toll in sorted(totals.values(), key=lambda toll: -toll.number):
        first = largest.setdefault(toll.kind, toll)
        if first is toll or (
            not toll.is_part and toll.whom == first.whom and (toll.kind, toll.number) not in seen
        ):
            seen.add((toll.kind, toll.number))
            yield toll, "count" if first is toll else "another count in the document"


def _are_others(toll: Toll, other: Toll) -> bool:
    """As are "3 soldiers" and "5 rebels" in one sentence."""
    return bool(toll.whom and other.whom) and toll.whom.isdisjoint(other.whom)
