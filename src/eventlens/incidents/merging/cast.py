"""A row's actors and targets, from those of all its reports."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from eventlens.incidents.merging.consensus import is_corroborated, support
from eventlens.incidents.names.aliases import name_key
from eventlens.incidents.names.corpus import CorpusNames
from eventlens.incidents.names.words import ARMED, is_plural
from eventlens.incidents.places.entries import Kind
from eventlens.incidents.records import Evidence
from eventlens.incidents.reports.report import Named, Report

Cell = dict[str, list[Evidence]]
Moved = Callable[[Report, Evidence], Evidence]
"""Makes a report's evidence point at the row's mentions."""
_ANYBODY = ("group", "people", "person", "persons", "men", "terrorist", "victim", "victims")
_DESCRIPTIONS = 4  # In a cell. A long article describes the same people in many ways.
_COMPARED = 40  # Participants that a further one is compared with.


class _Entry(NamedTuple):
    first: Named
    evidence: list[Evidence]


def cast(reports: Sequence[Report], names: CorpusNames, moved: Moved) -> tuple[Cell, Cell]:
    actors = _entries(((r, named) for r in reports for named in r.actors), names, moved)
    targets = _entries(((r, named) for r in reports for named in r.targets), names, moved)
    places = (report.profile.place for report in reports)
    towns = {name_key(place.name) for place in places if place and place.kind != Kind.COUNTRY}
    actors = {name: entry for name, entry in actors.items() if name_key(name) not in towns}
    targets = {name: e for name, e in targets.items() if name_key(name) not in towns} or targets
    return _cell(actors, targets), _cell(targets, actors)


def _entries(
    found: Iterable[tuple[Report, Named]], names: CorpusNames, moved: Moved
) -> dict[str, _Entry]:
    """Names come first. "Policemen" after "three policemen" adds evidence, and no participant."""
    entries: dict[str, _Entry] = {}
    compared: list[str] = []
    by_key: dict[str, str] = {}
    for report, named in sorted(
        found, key=lambda pair: (not pair[1].is_name, -len(pair[1].terms) * pair[1].is_name)
    ):
        evidence = moved(report, named.evidence)
        name, rule = str(evidence.value), evidence.rule
        if (known := names(name)) and (named.is_name or known[1] == "acronym") and known[0] != name:
            name, rule = known[0], f"{rule}, {known[1]} in the corpus"
        same = (other for other in compared if _is_the_same(named, entries[other].first))
        name = by_key.setdefault(name_key(name), next(same, name))
        if name not in entries and len(compared) < _COMPARED:
            compared.append(name)
        entries.setdefault(name, _Entry(named, [])).evidence.append(
            replace(evidence, value=name, rule=rule)
        )
    return entries


def _is_the_same(named: Named, earlier: Named) -> bool:
    are_descriptions = not (named.is_name or earlier.is_name)
    return named.terms <= earlier.terms or (
        are_descriptions and not named.terms.isdisjoint(earlier.terms)
    )


def _cell(own: dict[str, _Entry], opposite: dict[str, _Entry]) -> Cell:
    """Without those that more sources put on the other side, or that too few have."""
    against = {name_key(name): support(entry.evidence) for name, entry in opposite.items()}
    votes = {name: support(entry.evidence) for name, entry in own.items()}
    held = [name for name in own if votes[name] >= against.get(name_key(name), 0)]
    best = max((votes[name] for name in held), default=0)
    held.sort(key=lambda name: (not own[name].first.is_name, -votes[name]))
    cell: Cell = {}
    earlier: list[Named] = []
    for name in held:
        first, evidence = own[name]
        if is_corroborated(votes[name], best, is_name=first.is_name) and (
            first.is_name or not _adds_nothing(name, first, earlier)
        ):
            cell[name] = evidence
            earlier.append(first)
    return cell


def _adds_nothing(description: str, named: Named, earlier: Sequence[Named]) -> bool:
    """ "The group" adds nothing to any participant, nor "rebels" to a name.

    Nor does "the man" to a person's name, but "a man" may be another. A list stays whole.
    """
    word, evidence = description.lower(), named.evidence
    if (earlier and word in _ANYBODY) or (word in ARMED and any(e.is_name for e in earlier)):
        return True
    if any(other.evidence.sentence == evidence.sentence for other in earlier):
        return False
    is_one = named.is_person and " " not in word and not is_plural(word)
    is_known = is_one and not evidence.text.lower().startswith(("a ", "an "))
    if is_known and any(other.is_name and other.is_person for other in earlier):
        return True
    return sum(not other.is_name for other in earlier) >= _DESCRIPTIONS
