"""Spreads windows over threads in batches of like length, and puts the results back in order."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from typing import Any

from eventlens.executor import ordered_map, raise_if_cancelled

_Ends = list[tuple[int, Any]]  # Each group that ends in a block, and where.
_BATCHES_IN_A_BLOCK = 16


def map_in_batches[Group, Item: Sized, Result](
    work: Callable[[list[Item]], Sequence[Result]],
    groups: Iterable[Group],
    items_of: Callable[[Group], Iterable[Item]],
    *,
    threads: int,
    batch: int,
) -> Iterator[tuple[Group, list[Result]]]:
    """Each group, such as a document, with a result for each of its items; lazy, in order.

    Items are gathered into blocks, and each block is sorted by length and cut into batches.
    """

    def blocks() -> Iterator[tuple[list[Item], _Ends]]:
        most = 1 if batch == 1 else batch * _BATCHES_IN_A_BLOCK
        block: list[Item] = []
        ends: _Ends = []
        # A stream's first blocks are small, so that its first results come soon.
        count = 2 * most if isinstance(groups, Sized) else 0
        try:
            for group in groups:
                for item in items_of(group):
                    if len(block) >= most:
                        yield block, ends
                        block, ends = [], []
                    block.append(item)
                    count += 1
                ends.append((len(block), group))
                if max(len(block), len(ends)) >= min(most, 4 * count // 5):
                    yield block, ends
                    block, ends = [], []
        except Exception:
            yield block, ends  # What came before a bad record is not lost.
            raise
        if ends:
            yield block, ends

    def tasks() -> Iterator[tuple[dict[int, Item], _Ends | None]]:
        for block, ends in blocks():
            order = sorted(range(len(block)), key=lambda number: -len(block[number]))
            size = min(batch, 1 + len(block) // (2 * threads))
            starts = range(0, max(1, len(block)), size)
            # The block lets go of an item at once, since its work may fill it with large arrays.
            waiting = dict(enumerate(block))
            block.clear()
            for start in starts:
                items = {number: waiting.pop(number) for number in order[start : start + size]}
                yield items, ends if start == starts[-1] else None

    def perform(
        task: tuple[dict[int, Item], _Ends | None],
    ) -> tuple[dict[int, Result], _Ends | None]:
        items, ends = task
        return dict(zip(items, work(list(items.values())), strict=True)), ends

    finished: dict[int, Result] = {}
    results: list[Result] = []  # Of the group that is not complete yet.
    ahead = 4 if batch == 1 else -(-_BATCHES_IN_A_BLOCK // threads) + 2
    for computed, ends in ordered_map(perform, tasks(), threads=threads, chunk=1, ahead=ahead):
        raise_if_cancelled()
        finished |= computed
        if ends is not None:
            start = 0
            for end, group in ends:
                yield group, results + [finished[number] for number in range(start, end)]
                results, start = [], end
            results += (finished[number] for number in range(start, len(finished)))
            finished = {}
