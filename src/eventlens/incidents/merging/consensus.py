"""What a row's cells hold where its sources differ: that on which enough of them agree."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import median_high

from eventlens.incidents.dates.expressions import DOCUMENT_DATE
from eventlens.incidents.places.entries import Entry
from eventlens.incidents.records import Evidence
from eventlens.incidents.reports.grouping import are_apart
from eventlens.incidents.reports.report import Report

_MANY = 3  # Sources from which one of them alone is in doubt.
_SHARE = 3  # A value needs a third of the support of the best.
_WILD, _WILD_IF_LATEST = 5, 200  # Times the median toll.


def agreed_date(reports: Sequence[Report]) -> str | None:
    """The most exact date that has support. One that is an event's argument counts twice."""
    dated = [(r.date, r.profile.is_date_sure) for r in reports if r.date]
    if len(dated) == 1 and len(reports) > _MANY and not dated[0][0].rule.startswith(DOCUMENT_DATE):
        return None  # Where news names no day, one source's date is of its background.
    votes = Counter[str]()
    for date, is_sure in dated:
        votes[str(date.value)] += 1 + is_sure
    backing = {day: sum(n for other, n in votes.items() if day.startswith(other)) for day in votes}
    most = max(backing.values(), default=0)
    held = [day for day in votes if _SHARE * backing[day] >= most]
    return min(held, key=lambda day: (-len(day), -backing[day], day), default=None)


def agreed_place(places: Iterable[Entry]) -> Entry | None:
    """The most exact place that lies within the one that most sources name."""
    votes = Counter(places)
    mapped = [place for place in votes if place.latitude is not None] or list(votes)
    if not mapped:
        return None
    first = min(mapped, key=lambda place: (-votes[place], place.kind, place.name))
    held = (
        place
        for place in mapped
        if not are_apart(place, first, is_wide=False)
        and (votes[place] > 1 or votes[first] <= _MANY)
    )
    return min(held, key=lambda place: (place.kind, -votes[place], place.name))


def agreed_toll(tolls: Sequence[tuple[str, int]]) -> int:
    """Of tolls with their documents' dates. A toll is revised as days pass, so the latest stands.

    But among many, a lone one that is far above the others is likely of some other incident.
    """
    numbers, days = Counter(number for _, number in tolls), {day for day, _ in tolls}
    usual, latest = median_high(numbers.elements()), max(days) if len(days) > 1 else None

    def is_wild(day: str, number: int) -> bool:
        is_lone = len(tolls) > _MANY and _SHARE * numbers[number] <= len(tolls)
        return is_lone and number > (_WILD_IF_LATEST if day == latest else _WILD) * usual

    return max(toll for toll in tolls if not is_wild(*toll))[1]


def support(evidence: Iterable[Evidence]) -> int:
    return len({str(item.document) for item in evidence})


def is_corroborated(own: int, best: int, *, is_name: bool) -> bool:
    """Of a participant that `own` sources have, where the likeliest in its cell has `best`."""
    if is_name:
        return own > 1 or best <= _MANY
    return best < _MANY or (own > 1 and _SHARE * own >= best)
