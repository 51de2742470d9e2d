"""Scores a model on real news that it has not trained on: `python -m benchmarks.news DATA`.

Precision rests on model-labelled verdicts in `checks/`. `--unjudged` lists those that lack one.
"""

import json
import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import eventlens
from benchmarks.common import CHECKS, parser, print_table
from eventlens import Detector, Document, Event
from eventlens.text.excerpts import excerpts
from eventlens.text.sentences import split_sentences
from recipes.inventory import records
from recipes.labels import document_of
from recipes.news import NEWS, is_held_out

WIKIEVENTS = {
    "Attack": "Attack Terrorism Use_firearm Hostile_encounter",
    "Die": "Death Killing",
    "Contact": "Statement Telling Communication Expressing_publicly Reporting",
    "Injure": "Bodily_harm",
    "Transportation": "Motion Self_motion Arriving Departing Traveling Bringing Sending",
    "ArrestJailDetain": "Arrest Prison",
    "DamageDestroyDisableDismantle": "Damaging Destroying",
    "ChargeIndict": "Judgment_communication Criminal_investigation Legal_rulings",
    "InvestigateCrime": "Criminal_investigation Scrutiny",
    "ExchangeBuySell": "Commerce_buy Commerce_sell Commerce_pay Exchange",
}
"""The built-in types that count as finding each of WikiEvents'."""
BUSINESS = ("Layoff", "Recall", "Acquisition", "Lawsuit")
_SENTENCES, _SAMPLED = 70, 20
Found = tuple[Document, Event]


def in_split(key: str, split: str) -> bool:
    return zlib.crc32(key.encode()) % 2 == (split == "test")


def sample(data: Path, split: str) -> list[Document]:
    """Sentences from the bodies of Wikinews articles, each named by its article and offset."""
    sentences = [
        Document(article["text"][start:end], f"{zlib.crc32(article['id'].encode()):08x}:{start}")
        for article in records(data / "wikinews/train.jsonl.gz")
        if in_split(article["id"], split)
        for start, end in split_sentences(article["text"])
        if 60 < end - start < 260
    ]
    return random.Random(0).sample(sentences, _SENTENCES)


def judged(
    found: Sequence[Found], file: Path, *, listing: bool
) -> tuple[str, list[tuple[Found, bool]]]:
    """The share of the events that are right, and each one's verdict."""
    verdicts = {(v["id"], v["start"], v["type"]): v["right"] for v in _lines(file)}
    pairs = [(pair, verdicts.get((pair[0].id, pair[1].start, pair[1].type))) for pair in found]
    for (document, event), _ in (pair for pair in pairs if listing and pair[1] is None):
        [(_, _, sentence)] = excerpts(document.with_events([event]))
        row = {"id": document.id, "start": event.start, "type": event.type}
        print(json.dumps(row | {"word": event.text, "sentence": sentence.text}))
    known = [(pair, right) for pair, right in pairs if right is not None]
    share = f"{100 * sum(right for _, right in known) / max(1, len(known)):.0f}% of {len(known)}"
    missing = len(pairs) - len(known)
    return share + f" ({missing} more have no verdict)" * bool(missing), known


def recall(detector: Detector, gold: Sequence[Document], *, typed: bool) -> str:
    hits = [
        any(
            e.start < truth.end and truth.start < e.end
            for e in found.events
            if not typed or e.type in WIKIEVENTS[truth.type].split()
        )
        for document, found in zip(gold, detector.pipe(gold, arguments=False), strict=True)
        for truth in document.events
    ]
    return f"{100 * sum(hits) / len(hits):.1f}% of {len(hits)}"


def report_built_in(data: Path, split: str, model: str | None, *, listing: bool) -> None:
    detector = eventlens.load(model)
    found = [(d, e) for d in detector.pipe(sample(data, split), arguments=False) for e in d.events]
    wikievents = list(records(data / f"wikievents/{split}.jsonl.gz"))
    ecb = list(records(data / f"ecbplus/{split}.jsonl.gz"))
    for record in wikievents:
        events = (e | {"type": e["type"].rpartition(".")[2]} for e in record["events"])
        record["events"] = [e for e in events if e["type"] in WIKIEVENTS]
    for record in ecb:
        record["events"] = [
            e for e in record["events"] if e["validated"] and e["type"] == "ACTION_OCCURRENCE"
        ]
    print_table(
        ["Built-in types", split],
        [
            [
                "Right, in Wikinews",
                judged(found, CHECKS / f"wikinews-{split}.jsonl", listing=listing)[0],
            ],
            [
                "Typed recall, WikiEvents",
                recall(detector, [*map(document_of, wikievents)], typed=True),
            ],
            ["Recall of any type, ECB+", recall(detector, [*map(document_of, ecb)], typed=False)],
        ],
    )


def report_business(data: Path, split: str, model: str | None, *, listing: bool) -> None:
    """Recall is on items that broad keywords found, and precision on a sample of all events."""
    items = (i for i in records(data / NEWS) if is_held_out(i) and in_split(i["group"], split))
    results = list(eventlens.load(model, schema="business").pipe(items, arguments=False))
    reported: dict[str, list[Found]] = defaultdict(list)
    for document in results:
        for event in document.events:
            reported[event.type].append((document, event))
    holding = {(document.id, name) for name, pairs in reported.items() for document, _ in pairs}
    outcomes = Counter(
        (label["type"], label["holds"], (label["item"], label["type"]) in holding)
        for label in _lines(CHECKS / f"business-{split}.jsonl")
    )

    def row(name: str) -> list[object]:
        chosen = sorted(reported[name], key=lambda pair: zlib.crc32(pair[0].id.encode()))[:_SAMPLED]
        found, missed, misled, spared = (
            outcomes[name, a, b] for a in (True, False) for b in (True, False)
        )
        precision = judged(chosen, CHECKS / f"business-verdicts-{split}.jsonl", listing=listing)[0]
        return [
            name,
            f"{found} of {found + missed}",
            len(reported[name]),
            precision,
            f"{misled} of {misled + spared}",
        ]

    print_table(
        [
            f"`business`, {len(results):,} items",
            "Found",
            "Events",
            "Right, of a sample",
            "Look-alikes taken",
        ],
        list(map(row, BUSINESS)),
    )


def _lines(file: Path) -> Iterator[dict[str, Any]]:
    lines = file.read_text("utf-8").splitlines() if file.exists() else []
    return map(json.loads, lines)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--split", choices=["dev", "test"], default="test")
    arguments.add_argument("--unjudged", action="store_true", help="list events without a verdict")
    arguments.add_argument("--only", choices=["built-in", "business"])
    options = arguments.parse_args()
    for name, report in (("built-in", report_built_in), ("business", report_business)):
        if options.only in (None, name):
            report(options.data, options.split, options.model, listing=options.unjudged)


if __name__ == "__main__":
    main()
