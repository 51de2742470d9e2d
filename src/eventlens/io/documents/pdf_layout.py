"""From the words of a PDF's pages to their lines in reading order, without running headers."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise, starmap
from statistics import median
from typing import NamedTuple

_MARGIN, _OUTER_MARGIN = 0.15, 0.07  # Shares of a page's height.
_WIDE = 0.8  # A gap of this many times the size of the letters may part columns.
_MOST_NUMBERS = 12  # Of a line, among which the page's is sought.
_PAGE_NUMBER = re.compile(r"\W*(?:page )?(?:\d{1,4}|[ivx]{1,6})(?: ?(?:of|/) ?\d+)?\W*", re.I)


class Word(NamedTuple):
    """In points. `y` is its baseline's distance from the top of the page; `size` is its font's."""

    text: str
    left: float
    right: float
    y: float
    size: float


class Line(NamedTuple):
    """Words side by side in one column or cell. `lead` is the width of the first."""

    text: str
    left: float
    right: float
    y: float
    size: float
    lead: float

    def is_beside(self, other: Line) -> bool:
        return abs(self.y - other.y) < 0.5 * min(self.size, other.size)


class Page(NamedTuple):
    lines: list[Line]
    height: float


def lines_of(words: Sequence[Word]) -> list[Line]:
    """The order in which a page is drawn is nearly always the one in which it is read."""
    rows: list[list[Word]] = []
    for word in words:
        last = rows[-1][-1] if rows else None
        if (
            last
            and abs(word.y - last.y) < 0.6 * max(word.size, last.size)
            and word.left > last.left
        ):
            rows[-1].append(word)
        else:
            rows.append([word])
    # A justified line has wide gaps too, but they are all alike, and do not line up with others.
    after_gaps = [{round(b.left) for a, b in pairwise(row) if _gap(a, b) > _WIDE} for row in rows]
    starts = Counter(
        left
        for row, row_gaps in zip(rows, after_gaps, strict=True)
        for left in {round(row[0].left), *row_gaps}
    )
    lines = []
    for number, row in enumerate(rows):
        near = [after_gaps[n] for n in (number - 1, number + 1) if 0 <= n < len(rows)]
        gaps, first = list(starmap(_gap, pairwise(row))), 0
        space = min(gaps, default=0)
        for index, gap in enumerate(gaps, 1):
            left = round(row[index].left)
            lined_up = starts[left] > 3 or (
                gap > min(2, 2.5 * space) and any(left in other_gaps for other_gaps in near)
            )
            stands_out = gap > 1.3 * space or after_gaps[number] in near
            is_bullet = index == 1 and len(row[0].text) < 4 and not row[0].text.isalpha()
            if gap > _WIDE and not is_bullet and (gap > 12 or (lined_up and stands_out)):
                lines.append(_line(row[first:index]))
                first = index
        lines.append(_line(row[first:]))
    return _by_column(lines)


def _gap(left: Word, right: Word) -> float:
    return (right.left - left.right) / left.size


def _line(words: list[Word]) -> Line:
    first, typical = words[0], sorted(words, key=lambda word: word.size)[len(words) // 2]
    text = " ".join(word.text for word in words)
    return Line(
        text, first.left, words[-1].right, typical.y, typical.size, first.right - first.left
    )


def _by_column(lines: list[Line]) -> list[Line]:
    """Some programs draw columns of prose a row at a time. A table's rows stay as they are."""
    beside = defaultdict(list)
    for left, right in pairwise(lines):
        if left.is_beside(right):
            beside[round(right.left)].append(right.text)
    gutters = sorted(
        edge - 2
        for edge, texts in beside.items()
        if len(texts) > 2
        and median(map(len, texts)) > 20
        and 3 * sum(text[0].islower() for text in texts) > len(texts)
    )

    def spans_columns(line: Line) -> bool:
        return bisect_right(gutters, line.left) != bisect_right(gutters, line.right - 2)

    return [
        line
        for _, band in groupby(lines, spans_columns)
        for line in sorted(band, key=lambda line: bisect_right(gutters, line.left))
    ]


def body_size(pages: Sequence[Page]) -> float:
    """The size of most of the letters."""
    sizes = Counter[float]()
    for line in (line for page in pages for line in page.lines):
        sizes[round(line.size, 1)] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def without_running_lines(pages: Sequence[Page]) -> Iterator[list[Line]]:
    """Each page's lines, but for those in its margin that recur, number it, or are small print."""
    size, marginal = body_size(pages), [_marginal(page) for page in pages]
    recurring = Counter(
        form
        for number, lines in enumerate(marginal)
        for form in {form for line in lines for form in _forms(line, number)}
    )
    for number, (page, lines) in enumerate(zip(pages, marginal, strict=True)):
        running = set()
        top = min((line.y for line in page.lines if line not in lines), default=0)
        titles = [line.y for line in page.lines if line.size > 1.15 * size and line.y < top + size]
        for line in lines:
            is_small, is_sentence = line.size < 0.93 * size, line.text.endswith(".")
            is_outermost = abs(line.y / page.height - 0.5) > 0.5 - _OUTER_MARGIN
            above_title = line.size < 1.05 * size and line.y < min(titles, default=0)
            recurs = line.size < 1.15 * size and any(recurring[f] > 1 for f in _forms(line, number))
            if (
                (recurs and (is_small or is_outermost or not is_sentence))
                or ((is_small or above_title) and is_outermost and not is_sentence)
                or _PAGE_NUMBER.fullmatch(line.text)
            ):
                running.add(line)
        yield [line for line in page.lines if line not in running]


def _forms(line: Line, page: int) -> Iterator[tuple[object, ...]]:
    """The line at its height, as it is and with each number taken to count the pages.

    The rows of a table that differ only in their numbers have no form in common.
    """
    text, height = line.text, round(line.y / 4)
    yield height, text
    for number in islice(re.finditer(r"\d{1,9}", text), _MOST_NUMBERS):
        yield height, text[: number.start()], int(number[0]) - page, text[number.end() :]


def _marginal(page: Page) -> list[Line]:
    """Up to three rows at the top and at the foot, which a gap parts from the rest."""
    found = []
    for downwards in (True, False):
        ordered = sorted(page.lines, key=lambda line: line.y, reverse=not downwards)
        count = rows = 0
        for number, (line, following) in enumerate(pairwise(ordered), 1):
            depth = line.y / page.height
            if rows == 3 or (depth if downwards else 1 - depth) > _MARGIN:
                break
            rows += not line.is_beside(following)
            if abs(following.y - line.y) > 1.7 * max(line.size, following.size):
                count = number
        found += ordered[:count]
    return found
