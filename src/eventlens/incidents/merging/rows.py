"""One incident's row, from all of its reports."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from statistics import fmean

from msgspec.structs import replace

from eventlens.incidents.counts import KINDS
from eventlens.incidents.kinds import is_consequence, is_general, is_injury
from eventlens.incidents.names.aliases import name_key
from eventlens.incidents.names.corpus import CorpusNames
from eventlens.incidents.names.words import ARMED
from eventlens.incidents.records import Evidence, Incident, Mention
from eventlens.incidents.reports.report import Named, Report

_Moved = Callable[[Report, Evidence], Evidence]
_ANYBODY = ("group", "people", "person", "persons", "men", "terrorist", "victim", "victims")
_COMPARED = 40  # Participants that a further one is compared with.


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

    dated = [r for r in reports if r.date]
    days = Counter(str(r.date.value) for r in dated if r.date)
    date = min(days, key=lambda day: (-len(day), -days[day], day), default=None)
    places = Counter(r.profile.place for r in reports if r.profile.place)
    place = min(
        places, key=lambda p: (p.latitude is None, p.kind, -places[p], p.name), default=None
    )
    actors = _participants([(r, named) for r in reports for named in r.actors], names, moved)
    targets = _participants([(r, named) for r in reports for named in r.targets], names, moved)
    evidence = {
        "date": [moved(r, r.date) for r in dated if r.date and r.date.value == date],
        "place": [moved(r, r.place) for r in reports if r.place and r.profile.place == place],
        "actor": [item for items in actors.values() for item in items],
        "target": [item for items in targets.values() for item in items],
    }
    counts, disputed = {}, {}
    for kind in KINDS if any(report.tolls for report in reports) else ():
        given = [(r, toll) for r in reports for toll in r.tolls if toll.kind == kind]
        largest = max((toll.evidence.value for _, toll in given), default=0)
        if tolls := [
            (r, t.evidence) for r, t in given if not t.is_part or t.evidence.value == largest
        ]:
            # A toll is revised as days pass, so the latest document's stands.
            counts[kind] = max((r.source.date or "", toll.value) for r, toll in tolls)[1]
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


def _type_of(mentions: Sequence[Mention]) -> str:
    """The cause before its consequences, and an exact type before a general one."""
    weights: dict[str, float] = defaultdict(float)
    for mention in mentions:
        weights[mention.type] += (mention.score or 1) * (0.3 if is_general(mention.type) else 1)
    return min(
        weights, key=lambda name: (is_consequence(name), is_injury(name), -weights[name], name)
    )


def _is_bare(description: str, has_name: bool) -> bool:
    """ "The group" adds nothing to any other participant, nor "rebels" to a name."""
    return description.lower() in _ANYBODY or (has_name and description.lower() in ARMED)


def _participants(
    found: Sequence[tuple[Report, Named]], names: CorpusNames, moved: _Moved
) -> dict[str, list[Evidence]]:
    """Names come first. "Policemen" after "three policemen" adds evidence, and no participant."""
    cells: dict[str, list[Evidence]] = {}
    terms: dict[str, tuple[frozenset[str], bool]] = {}
    by_key: dict[str, str] = {}
    has_name = any(named.is_name for _, named in found)
    for report, named in sorted(
        found, key=lambda pair: (not pair[1].is_name, -len(pair[1].terms) * pair[1].is_name)
    ):
        evidence = moved(report, named.evidence)
        name, rule = str(evidence.value), evidence.rule
        if (known := names(name)) and (named.is_name or known[1] == "acronym") and known[0] != name:
            name, rule = known[0], f"{rule}, {known[1]} in the corpus"
        same = (
            other
            for other, (own, is_name) in terms.items()
            if named.terms <= own
            or (not (is_name or named.is_name) and not named.terms.isdisjoint(own))
        )
        if cells and not named.is_name and _is_bare(name, has_name):
            continue
        name = by_key.setdefault(name_key(name), next(same, name))
        if len(terms) < _COMPARED:
            terms.setdefault(name, (named.terms, named.is_name))
        cells.setdefault(name, []).append(replace(evidence, value=name, rule=rule))
    return cells
