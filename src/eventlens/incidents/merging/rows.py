"""One incident's row, from all of its reports."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from statistics import fmean

from msgspec.structs import replace

from eventlens.incidents.counts import KINDS
from eventlens.incidents.kinds import is_consequence, is_general, is_injury
from eventlens.incidents.merging.cast import cast
from eventlens.incidents.merging.consensus import agreed_date, agreed_place, agreed_toll
from eventlens.incidents.names.corpus import CorpusNames
from eventlens.incidents.records import Evidence, Incident, Mention
from eventlens.incidents.reports.report import Report


def incident_of(
    reports: Sequence[Report], names: CorpusNames, wanted: Collection[str] = ()
) -> Incident:
    """With `wanted`, its type is one of those."""
    reports = sorted(reports, key=lambda r: (r.source.date or "~", r.key, str(r.source.document)))
    mentions: list[Mention] = []
    starts = {}
    for report in reports:
        starts[id(report)] = len(mentions)
        first, *rest = report.mentions
        mentions += [replace(first, rule="like another document's") if mentions else first, *rest]

    def moved(report: Report, evidence: Evidence) -> Evidence:
        return replace(evidence, mention=starts[id(report)] + evidence.mention)

    date = agreed_date(reports)
    place = agreed_place(r.profile.place for r in reports if r.profile.place)
    actors, targets = cast(reports, names, moved)
    evidence = {
        "date": [moved(r, r.date) for r in reports if r.date and r.date.value == date],
        "place": [moved(r, r.place) for r in reports if r.place and r.profile.place == place],
        "actor": [item for items in actors.values() for item in items],
        "target": [item for items in targets.values() for item in items],
    }
    counts, disputed = {}, {}
    for kind in KINDS if any(report.tolls for report in reports) else ():
        if tolls := _tolls(reports, kind):
            counts[kind] = agreed_toll([(r.source.date or "", toll.value) for r, toll in tolls])
            evidence[kind] = [moved(*pair) for pair in tolls]
            if len(numbers := sorted({toll.value for _, toll in tolls})) > 1:
                disputed[kind] = tuple(numbers)
    happened = [mention.happened for mention in mentions if mention.happened is not None]
    return Incident(
        id=hashlib.blake2b(
            f"{reports[0].key}{mentions[0].type}".encode(), digest_size=6
        ).hexdigest(),
        type=_type_of([m for m in mentions if m.type in wanted] or mentions),
        date=date,
        place=place and place.place,
        actor=tuple(actors),
        target=tuple(targets),
        counts=counts,
        disputed=disputed,
        happened=round(fmean(happened), 4) if happened else None,
        score=max((m.score for m in mentions if m.score is not None), default=None),
        reported=reports[0].source.date,
        sources=tuple(
            {(r.profile.document, str(r.source.document)): r.source for r in reports}.values()
        ),
        mentions=tuple(mentions),
        evidence={cell: tuple(items) for cell, items in evidence.items() if items},
    )


def _tolls(reports: Sequence[Report], kind: str) -> list[tuple[Report, Evidence]]:
    """Those of the whole incident."""
    given = [(r, toll) for r in reports for toll in r.tolls if toll.kind == kind]
    largest = max((toll.evidence.value for _, toll in given), default=0)
    return [(r, t.evidence) for r, t in given if not t.is_part or t.evidence.value == largest]


def _type_of(mentions: Sequence[Mention]) -> str:
    """The cause before its consequences, and an exact type before a general one."""
    weights: dict[str, float] = defaultdict(float)
    for mention in mentions:
        weights[mention.type] += (mention.score or 1) * (0.3 if is_general(mention.type) else 1)
    return min(
        weights, key=lambda name: (is_consequence(name), is_injury(name), -weights[name], name)
    )
