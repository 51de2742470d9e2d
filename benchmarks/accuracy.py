"""Scores a model on the test sets, beside baselines: `python -m benchmarks.accuracy DATA`."""

import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

import eventlens
from benchmarks.common import CHECKS, CLI, model_option, parser, print_table
from eventlens import Detector, Document, Evaluation, Event
from eventlens.scoring.evaluation import HappenedScore
from eventlens.scoring.metrics import CountedScore
from recipes.factuality import uds

_WORD = re.compile(r"\w+")


def labels(path: Path) -> list[Document]:
    return list(eventlens.read(path, labels=True))


def roles(detector: Detector, path: Path) -> CountedScore:
    """Gold triggers and types, on the frames that have the name of one of the model's types."""
    types = set(detector.info.type_names)
    gold = [d.with_events(e for e in d.events if e.type in types) for d in labels(path)]
    score = detector.evaluate(gold).arguments_given_triggers
    if score is None:
        raise SystemExit("The model has no roles.")
    return score


def happened(detector: Detector, gold: Sequence[Document]) -> HappenedScore:
    score = eventlens.evaluate(gold, detector.complete(gold)).happened
    if score is None:
        raise SystemExit("The model does not give `happened`.")
    return score


def card_scores(detector: Detector, data: Path) -> dict[str, dict[str, float]]:
    """The test scores that the built-in model's card states."""
    triggers = detector.evaluate(labels(data / "maven/test.jsonl.gz"))
    pearson = happened(detector, uds(data / "factuality/test.jsonl.gz")).pearson or 0.0
    return {
        "MAVEN test, exact spans": {
            "micro F1": round(triggers.micro.f1, 1),
            "macro F1": round(triggers.macro.f1, 1),
        },
        "FrameNet test, gold triggers": {
            "role F1": round(roles(detector, data / "framenet/test.jsonl.gz").f1, 1)
        },
        "UDS It Happened test": {"Pearson": round(pearson, 2)},
    }


def commonest_label(train: Iterable[Document], test: Iterable[Document]) -> Iterator[Document]:
    """The baseline: each word gets the label that it has most often in training."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for document in train:
        types = {(event.start, event.end): event.type for event in document.events}
        for word in _WORD.finditer(document.text):
            counts[word[0].lower()][types.get(word.span(), "")] += 1
    best = {word: counter.most_common(1)[0][0] for word, counter in counts.items()}
    for document in test:
        yield document.with_events(
            Event(type=label, start=word.start(), end=word.end())
            for word in _WORD.finditer(document.text)
            if (label := best.get(word[0].lower()))
        )


def report_triggers(data: Path, split: str, model: str | None) -> None:
    path = data / f"maven/{split}.jsonl.gz"
    command = [*CLI, "evaluate", str(path), "--json", *model_option(model)]
    ours = msgspec.json.decode(subprocess.check_output(command), type=Evaluation)
    train = labels(data / "maven/train.jsonl.gz") + labels(data / "maven/train-inferred.jsonl.gz")
    gold = labels(path)
    results = {
        "eventlens": ours,
        "Each word's commonest label": eventlens.evaluate(gold, commonest_label(train, gold)),
    }
    print_table(
        [f"Triggers, maven/{split}", "Precision", "Recall", "Micro F1", "Macro F1"],
        (
            [
                name,
                *(f"{x:.1f}" for x in (r.micro.precision, r.micro.recall, r.micro.f1, r.macro.f1)),
            ]
            for name, r in results.items()
        ),
    )


def calibration_error(scores: NDArray[np.float64], right: NDArray[np.bool_]) -> float:
    """The gap between score and share right, as a mean over events, in bins a tenth wide."""
    bins = (scores * 10).astype(int).clip(max=9)
    return float(np.abs(np.bincount(bins, scores - right)).sum() / len(scores))


def report_scores(gold: Sequence[Document], model: str | None) -> None:
    """Precision against recall by `--min-score`, and how well scores foretell precision."""
    detector = eventlens.load(model, min_score=0.1)
    found = [
        (event.score or 0, (event.type, event.start, event.end) in truth)
        for document, own in zip(gold, detector.pipe(gold, arguments=False), strict=True)
        for truth in [{(e.type, e.start, e.end) for e in document.events}]
        for event in own.events
    ]
    scores, right = map(np.array, zip(*found, strict=True))
    total, threshold = sum(len(document.events) for document in gold), detector.info.threshold

    def row(least: float) -> list[str]:
        kept, near = right[scores >= least], right[abs(scores - least - 0.05) <= 0.05]
        shares = kept.mean(), kept.sum() / total, 2 * kept.sum() / (total + len(kept)), near.mean()
        return [f"{least:.2f}", *(f"{100 * share:.1f}" for share in shares)]

    print_table(
        ["`--min-score`", "Precision", "Recall", "F1", "Right, of those up to 0.1 higher"],
        map(row, sorted({threshold, *(step / 10 for step in range(2, 10))})),
    )
    error = calibration_error(scores[scores >= threshold], right[scores >= threshold])
    print(f"\nExpected calibration error of events from {threshold}: {error:.3f}")


def report_happened(detector: Detector, data: Path, split: str) -> None:
    corpus = happened(detector, uds(data / f"factuality/{split}.jsonl.gz"))
    print(f"\nhappened, factuality/{split}: Pearson {corpus.pearson:.3f} on {corpus.events} verbs")
    checks = labels(CHECKS / f"happened-{split}.jsonl")
    groups: dict[str, list[Document]] = {"all": checks}
    for field in ("pos", "kind"):
        for document in checks:
            groups.setdefault(document.extra[field], []).append(document)
    print_table(
        [f"happened, {split} sentences", "Right", "Of"],
        (
            [name, round(happened(detector, group).accuracy * len(group) / 100), len(group)]
            for name, group in groups.items()
        ),
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--split", choices=["dev", "test"], default="test")
    options = arguments.parse_args()
    report_triggers(options.data, options.split, options.model)
    report_scores(labels(options.data / f"maven/{options.split}.jsonl.gz"), options.model)
    detector = eventlens.load(options.model)
    if detector.info.reads_events:
        types = detector.info.types
        score = roles(detector, options.data / f"framenet/{options.split}.jsonl.gz")
        print(
            f"\nRoles, framenet/{options.split}: precision {score.precision:.1f}, "
            f"recall {score.recall:.1f}, F1 {score.f1:.1f} on {score.gold} arguments"
        )
        print(f"Types with roles: {sum(bool(t.roles) for t in types)} of {len(types)}")
        report_happened(detector, options.data, options.split)


if __name__ == "__main__":
    main()
