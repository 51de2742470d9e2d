"""How whole the rows of widely reported events are, from ECB+'s raw text."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

import eventlens
from benchmarks.common import print_table, share
from recipes.inventory import records

_WIDELY = 5  # Documents.


def _story(document: object) -> str:
    """ECB+ has two stories on each topic: `36_4ecb` is of `36_ecb`, and not of `36_ecbplus`."""
    return re.sub(r"_\d+", "_", str(document))


def report(data: Path, split: str) -> None:
    articles = list(records(data / f"ecbplus/{split}.jsonl.gz"))
    rows = list(
        eventlens.load().incidents(
            {key: a.get(key) for key in ("id", "text", "date")} for a in articles
        )
    )
    found = defaultdict(list)
    for number, row in enumerate(rows):
        for mention in row.mentions:
            found[mention.document].append((mention, number))
    clusters: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for article in articles:
        for gold in (event for event in article["events"] if event["validated"]):
            own = found[article["id"]]
            over = [n for m, n in own if m.start < gold["end"] and gold["start"] < m.end]
            clusters[gold["cluster"]] += [(article["id"], n) for n in over[:1]]
    spread = [
        Counter(number for _, number in own)
        for own in clusters.values()
        if len({document for document, _ in own}) >= _WIDELY
    ]
    stories = [Counter(_story(source.document) for source in row.sources) for row in rows]
    merged = [own for own in stories if own.total() > 1]
    print_table(
        [
            f"ECB+'s events in {_WIDELY} documents or more",
            "Rows for each",
            "Mentions in its main row",
            "Sources of merged rows that are of another story",
        ],
        [
            [
                len(spread),
                f"{fmean(map(len, spread)):.1f}",
                share(sum(max(own.values()) for own in spread), sum(map(Counter.total, spread))),
                share(
                    sum(own.total() - max(own.values()) for own in merged),
                    sum(map(Counter.total, merged)),
                ),
            ]
        ],
    )
