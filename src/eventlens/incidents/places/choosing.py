"""Which of its namesakes a place name means, by the dateline and the document's other places."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from eventlens.incidents.article import Article
from eventlens.incidents.places.entries import Entry, Kind, Naming, key_of
from eventlens.incidents.places.finding import Toponym

_MOST_CANDIDATES, _MOST_NEIGHBOURS = 60, 24
# Weights are in powers of ten of a place's population.
_KIND = {Kind.TOWN: 0.0, Kind.COUNTY: 0.0, Kind.REGION: -0.4, Kind.COUNTRY: 1.0}
_OTHER_SPELLING, _WRONG_KIND, _WITHIN_THE_NEXT = 1.5, 2.5, 6.0
_CAPITAL = 0.6
_SAME_COUNTRY, _SAME_REGION, _NEAR = 1.6, 2.6, 3.0
_NEAR_KILOMETRES = 120
_ALONE_FROM = 5.0  # With nothing else in its favour, a smaller place is not believed abroad.
_LEAD = 0.5  # Over a rival that lies elsewhere.
_SMALL = 100_000


class PlaceMention(NamedTuple):
    """`entry` has no country if the gazetteer lacks the place. An adjective locates no event."""

    start: int
    end: int
    entry: Entry
    rule: str
    is_adjective: bool = False
    is_inferred: bool = False  # For an event of which it is no argument.

    def inferred(self, why: str) -> PlaceMention:
        return self._replace(rule=f"{self.rule}, {why}", is_inferred=True)


class _Name(NamedTuple):
    """All of a document's uses of one name, which are taken to mean one place."""

    toponyms: list[Toponym]
    priors: dict[Entry, float]
    is_placed: bool  # By the name that follows it.


def choose_places(
    article: Article,
    toponyms: Sequence[Toponym],
    dateline: Entry | None = None,
    *,
    must: bool = False,
) -> list[PlaceMention]:
    """In the order of the text. With `must`, the likeliest namesake is taken even in doubt."""
    uses: dict[tuple[str, bool], list[tuple[Toponym, Toponym | None]]] = defaultdict(list)
    for toponym, following in zip(toponyms, [*toponyms[1:], None], strict=False):
        between = article.lower[toponym.end : following.start] if following else "-"
        is_inside = len(between) < 7 and between.strip(" .") in (",", "in", ", in", "(")
        key = key_of(article.text[toponym.start : toponym.end]), bool(toponym.is_region)
        uses[key].append((toponym, following if is_inside else None))
    names = [_weighed(pairs) for pairs in uses.values()]
    chosen = _first_choices(names)
    trust = list(map(_trust, names, chosen, strict=True))
    for _ in range(2):
        rounds = [
            _scores(name, _neighbours(number, chosen, trust, dateline))
            for number, name in enumerate(names)
        ]
        chosen = [max(scores, key=scores.__getitem__, default=None) for scores in rounds]
    mentions = []
    for name, scores in zip(names, rounds, strict=True):
        best, rule = _decision(name, scores, has_context=len(names) > 1 or dateline is not None)
        if must and scores:
            best = max(scores, key=scores.__getitem__)
        for start, end, candidates, _, is_region, _ in name.toponyms:
            kind = Kind.REGION if is_region else Kind.TOWN
            entry = best or Entry(article.written[start:end], kind, "", "", None, None, 0)
            is_adjective = (entry, Naming.PEOPLE) in candidates
            mentions.append(PlaceMention(start, end, entry, rule, is_adjective))
    return sorted(mentions)


def _weighed(uses: list[tuple[Toponym, Toponym | None]]) -> _Name:
    toponyms = [toponym for toponym, _ in uses]
    called = next((t.is_region for t in toponyms if t.is_region is not None), None)
    outer = {entry for _, following in uses if following for entry, _ in following.candidates[:3]}
    towns = [
        e for e, _ in toponyms[0].candidates[:5] if e.kind == Kind.TOWN and e.population > 9000
    ]
    has_own = any(e.population > _SMALL and n == Naming.OWN for e, n in toponyms[0].candidates[:5])
    priors, is_placed = {}, False
    for entry, naming in toponyms[0].candidates[:_MOST_CANDIDATES]:
        if entry.population > _SMALL and any(toponym.is_small for toponym in toponyms):
            continue
        prior = math.log10(max(entry.population, 300)) + _KIND[Kind(entry.kind)]
        prior -= _OTHER_SPELLING * (naming == Naming.OTHER) * (1 + has_own)
        prior += (naming == Naming.SHORT) + _CAPITAL * entry.is_capital
        if entry.kind == Kind.REGION and not called:
            # A region that is named after its town is seldom what the bare name means.
            is_town_s = any(entry.kilometres(town) < 150 for town in towns) or entry.region == "WA"
            prior += -1 if is_town_s else entry.country in ("US", "CA", "AU")
        if called is not None and entry.kind != Kind.COUNTRY:
            prior -= _WRONG_KIND * (called == (entry.kind == Kind.TOWN))
        if is_inside := any(region.holds(entry) for region in outer):
            prior += _WITHIN_THE_NEXT + any(r.kind == Kind.REGION and r.holds(entry) for r in outer)
        priors[entry], is_placed = prior, is_placed or is_inside
    return _Name(toponyms, priors, is_placed)


def _first_choices(names: Sequence[_Name]) -> list[Entry | None]:
    """Paris is in Texas if the other names are too, even as second choices."""
    votes: list[dict[tuple[str, str], float]] = []
    totals: dict[tuple[str, str], float] = defaultdict(float)
    for name in names:
        best = max(name.priors.values(), default=0)
        ordered = sorted(name.priors.items(), key=lambda pair: pair[1])
        votes.append(
            {
                (e.country, e.region): 10 ** (0.25 * (prior - best))
                for e, prior in ordered
                if e.region
            }
        )
        for region, vote in votes[-1].items():
            totals[region] += vote

    def choice(name: _Name, own: dict[tuple[str, str], float]) -> Entry | None:
        def score(entry: Entry) -> float:
            region = entry.country, entry.region
            return name.priors[entry] + _NEAR * min(1.3, totals[region] - own.get(region, 0))

        return max(name.priors, key=score, default=None)

    return list(map(choice, names, votes, strict=True))


def _trust(name: _Name, entry: Entry | None) -> float:
    """How far a name's likeliest place may speak for those of the others."""
    if entry is None:
        return 0.0
    return 1 / sum(10 ** (0.5 * (prior - name.priors[entry])) for prior in name.priors.values())


def _neighbours(
    number: int, chosen: Sequence[Entry | None], trust: Sequence[float], dateline: Entry | None
) -> list[tuple[Entry, float]]:
    start = max(0, min(number - _MOST_NEIGHBOURS // 2, len(chosen) - _MOST_NEIGHBOURS))
    others = [n for n in range(start, min(len(chosen), start + _MOST_NEIGHBOURS)) if n != number]
    found = [(entry, 0.5 + trust[n] / 2) for n in others if (entry := chosen[n])]
    return found + ([(dateline, 1.0)] if dateline else [])


def _scores(name: _Name, neighbours: list[tuple[Entry, float]]) -> dict[Entry, float]:
    scores = {}
    for entry, prior in name.priors.items():
        links = sorted(
            weight * _closeness(entry, other)
            for other, weight in neighbours
            if other.country == entry.country
        )
        scores[entry] = prior + sum(link / 3**n for n, link in enumerate(reversed(links[-3:])))
    return scores


def _closeness(entry: Entry, other: Entry) -> float:
    """Of two places in one country. A vast country tells little of a town; a state, much."""
    kinds = entry.kind, other.kind
    if Kind.COUNTRY not in kinds and min(kinds) < Kind.REGION and entry.name != other.name:
        if max(kinds) == Kind.TOWN and entry.kilometres(other) < _NEAR_KILOMETRES:
            return _NEAR
        if entry.region == other.region:
            return _SAME_REGION + (_NEAR - _SAME_REGION) * (max(kinds) == Kind.REGION)
    return _SAME_COUNTRY * (0.5 if entry.country == "US" else 1)


def _decision(
    name: _Name, scores: dict[Entry, float], *, has_context: bool
) -> tuple[Entry | None, str]:
    if not scores:
        return None, "not in the gazetteer"
    best = max(scores, key=scores.__getitem__)
    if name.is_placed:
        return best, "in the place named after it"
    is_supported = scores[best] > name.priors[best]
    if has_context and not is_supported and scores[best] < _ALONE_FROM:
        return None, "no namesake fits the document's other places"
    rivals = (s for e, s in scores.items() if e != best and best.kilometres(e) > _NEAR_KILOMETRES)
    if scores[best] - max(rivals, default=0) < _LEAD and best.kind < Kind.REGION:
        return None, "several namesakes fit"
    if len(scores) == 1:
        return best, "the only place of that name"
    return best, "near the document's other places" if is_supported else "the largest namesake"
