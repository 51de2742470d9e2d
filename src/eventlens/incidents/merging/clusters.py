"""Links reports into incidents, the likeliest pairs first."""

from collections.abc import Callable, Iterator
from itertools import product
from statistics import fmean

from eventlens.incidents.merging.conflicts import are_set_apart, may_be_one
from eventlens.incidents.merging.likeness import likeness
from eventlens.incidents.merging.store import Store
from eventlens.incidents.reports.report import Profile

LINKED = 0.3  # The mean likeness from which two sets of reports are one incident.
_OBJECTING = 0.3
_SAMPLE = 6  # Reports that stand for a set.


def clusters(
    store: Store, tick: Callable[[], object], *, consequences: bool = True
) -> Iterator[list[int]]:
    """The ranks of each incident's reports. `tick` is called for each pair that is compared."""

    def scored() -> Iterator[tuple[float, int, int]]:
        for first, second in store.plausible_pairs():
            tick()
            one, other = store.profile(first), store.profile(second)
            if _are_rivals(one, other) or not may_be_one(one, other, consequences=consequences):
                continue
            if (score := likeness(one, other)) >= LINKED:
                yield score, first, second

    for link in scored():
        store.database.execute("INSERT INTO links VALUES (?, ?, ?)", link)
    members: dict[int, list[int]] = {}  # The reports of one incident share one list.
    refused = set()
    for first, second in store.database.execute(
        "SELECT first, second FROM links ORDER BY score DESC, 1, 2"
    ):
        tick()
        larger, smaller = sorted(
            (members.get(n, [n]) for n in (first, second)), key=len, reverse=True
        )
        pair = larger[0], len(larger), smaller[0], len(smaller)
        if larger[0] == smaller[0] or pair in refused:
            continue
        if _belong_together(store, larger, smaller):
            larger += smaller
            members |= dict.fromkeys([larger[0], *smaller], larger)
        else:
            refused.add(pair)
    for rank in range(1, store.size + 1):
        if (own := members.get(rank, [rank]))[0] == rank:
            yield sorted(own)


def _are_rivals(one: Profile, other: Profile) -> bool:
    """Two reports of one document, which has already told them apart."""
    return one.document == other.document and one != other


def _belong_together(store: Store, some: list[int], others: list[int]) -> bool:
    if len(some) == 1:
        return True
    samples = [ranks[:: -(-len(ranks) // _SAMPLE)] for ranks in (some, others)]
    pairs = [(store.profile(a), store.profile(b)) for a, b in product(*samples)]
    # One wrong date or place among many reports should not keep them apart.
    if fmean(are_set_apart(*pair) or _are_rivals(*pair) for pair in pairs) >= _OBJECTING:
        return False
    return fmean(likeness(*pair) for pair in pairs) >= LINKED
