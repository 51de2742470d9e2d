"""Scores types that are made from a definition: `python -m benchmarks.schemas DATA`.

The model has trained on neither WikiEvents nor CASIE. Examples are drawn from their train splits.
"""

import os
import random
import tempfile
import time
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import regex
from msgspec.structs import replace

import eventlens
from benchmarks.common import parser, print_table
from eventlens import Detector, Document, Event
from eventlens.model.folder import ModelFolder
from eventlens.pipeline.runner import Pipeline
from eventlens.schemas.compiler import Compiler
from eventlens.schemas.folder import SchemaFolder
from eventlens.schemas.notation import write_example
from eventlens.schemas.schema import read_schema
from eventlens.schemas.triggers import Tuning
from eventlens.scoring.metrics import Tally, by_overlap
from eventlens.text.windows import Placement
from recipes.inventory import records
from recipes.labels import PROPBANK_SLOTS, document_of, is_auxiliary

DEFINITIONS = Path(__file__).with_name("definitions")
EXAMPLES, DRAWS = 10, 3
ABLATIONS: dict[str, dict[str, float]] = {
    "No likeness of the context": {"context": 0, "by_context": 0},
    "The background keeps the prior's scores": {"by_nearest": 0},
    "No background": {"background": 0},
    "No negatives from the examples' other words": {"unmarked": 0},
}
Tables = dict[str, dict[str, Any]]


class Corpus:
    def __init__(self, data: Path, name: str, split: str) -> None:
        self.name = name
        self.definitions: Tables = tomllib.loads((DEFINITIONS / f"{name}.toml").read_text("utf-8"))
        self.gold = self._read(data / f"{name}/{split}.jsonl.gz")
        self._pool: dict[str, list[tuple[str, Event]]] = defaultdict(list)
        scored, splitter = "\n".join(d.text for d in self.gold), ModelFolder().splitter()
        self.train = self._read(data / f"{name}/train.jsonl.gz")
        for document in self.train:
            events_in = Placement(document.text, document.events)
            for window in splitter.windows(document.text):
                sentence = window.span(range(len(window)))
                is_whole = len(window.owned) == len(window)
                if is_whole and (events := events_in(window)) and sentence.text not in scored:
                    for event in (
                        e for e in events if sentence.start <= e.start < e.end <= sentence.end
                    ):
                        self._pool[event.type].append((sentence.text, _within(event, sentence)))

    def draw(self, seed: int) -> dict[str, list[tuple[str, Event]]]:
        choose = random.Random(seed).sample
        return {name: choose(self._pool[name], EXAMPLES) for name in self.definitions}

    def schema(self, seed: int) -> Tables:
        return {
            name: self.definitions[name] | {"examples": [write_example(*pair) for pair in pairs]}
            for name, pairs in self.draw(seed).items()
        }

    def triggers(self, found: Iterable[Document]) -> float:
        overlap = eventlens.evaluate(self.gold, found).overlap
        assert overlap is not None
        return overlap.f1

    def keywords(self, seed: int) -> Iterator[Document]:
        """The baseline: wherever an example's trigger stands as whole words, in any case."""
        types = {e.text.lower(): name for name, pairs in self.draw(seed).items() for _, e in pairs}
        pattern = regex.compile(r"\b\L<words>\b", regex.IGNORECASE, words=list(types))
        for document in self.gold:
            yield document.with_events(
                Event(type=types[match[0].lower()], start=match.start(), end=match.end())
                for match in pattern.finditer(document.text)
            )

    def roles(self, detector: Detector) -> float:
        """Given the trigger and its type. Roles that the corpus does not have are left out."""
        known = {(e.type, a.role) for d in self.gold for e in d.events for a in e.arguments}
        tally = Tally()
        for gold, found in zip(self.gold, detector.complete(self.gold), strict=True):
            truth, guess = (
                [
                    (f"{e.type} {e.start} {a.role}", (a.start, a.end))
                    for e in document.events
                    for a in e.arguments
                    if (e.type, a.role) in known
                ]
                for document in (gold, found)
            )
            tally.add(truth, by_overlap(truth, guess))
        return tally.micro().f1

    def _read(self, path: Path) -> list[Document]:
        return [
            document.with_events(
                replace(event, type=name)
                for event in document.events
                if (name := event.type.rpartition(".")[2]) in self.definitions
            )
            for document in map(document_of, records(path))
        ]


def _within(event: Event, sentence: eventlens.Span) -> Event:
    """The event with offsets into its sentence, and the arguments that the notation can show."""
    arguments, free_from = [], sentence.start
    for argument in sorted(event.arguments, key=lambda a: a.start):
        crosses = argument.start < event.end and event.start < argument.end
        if free_from <= argument.start and argument.end <= sentence.end and not crosses:
            arguments.append(_moved(argument, -sentence.start))
            free_from = argument.end
    moved: Event = _moved(event, -sentence.start)
    return replace(moved, arguments=tuple(arguments))


def _moved(span: Any, by: int) -> Any:
    return replace(span, start=span.start + by, end=span.end + by)


def tuned(model: str | None, tuning: Tuning) -> Callable[[Tables], Detector]:
    compiler = Compiler(folder := ModelFolder(model), tuning)

    def detector(tables: Tables) -> Detector:
        schema = read_schema(tables)
        return Detector(Pipeline(SchemaFolder(folder, schema, compiler(schema))))

    return detector


def trigger_scores(corpus: Corpus, load: Callable[[Tables], Detector]) -> list[str]:
    def score(tables: Tables) -> float:
        return corpus.triggers(load(tables).pipe(corpus.gold, arguments=False))

    return [
        f"{score(corpus.definitions):.1f}",
        _mean(score(corpus.schema(n)) for n in range(DRAWS)),
    ]


def slots(model: str | None, path: Path) -> list[list[str]]:
    """Actor and target against ARG0 and ARG1, on exact spans. Be, have and do are left out."""
    gold = [
        d.with_events(replace(e, type="Event") for e in d.events if not is_auxiliary(e.type))
        for d in map(document_of, records(path))
    ]
    generic = eventlens.load(model, schema={"Event": {"definition": "Something happens"}})
    rows = []
    for title, found in (
        ("A type of the user's, given every predicate", generic.complete(gold)),
        ("The built-in types, on the predicates that they find", eventlens.load(model).pipe(gold)),
    ):
        exact, overlapping = Tally(), Tally()
        for truth, guess in zip(gold, found, strict=True):
            both = {e.start for e in truth.events} & {e.start for e in guess.events}
            expected, given = (
                [
                    (f"{event.start} {slot}", (argument.start, argument.end))
                    for event in document.events
                    for argument in event.arguments
                    if event.start in both
                    and (slot := argument.slot or PROPBANK_SLOTS.get(argument.role))
                    in ("actor", "target")
                ]
                for document in (truth, guess)
            )
            exact.add(expected, given)
            overlapping.add(expected, by_overlap(expected, given))
        rows.append([title, f"{exact.micro().f1:.1f}", f"{overlapping.micro().f1:.1f}"])
    return rows


def seconds_to_load(model: str | None, corpora: Sequence[Corpus]) -> list[str]:
    """Twenty types with ten examples each: first with an empty cache, and then again."""
    tables = [
        (f"{name} {seed}", table)
        for seed in range(2)
        for corpus in corpora
        for name, table in corpus.schema(seed).items()
    ]
    times = []
    with tempfile.TemporaryDirectory() as cache:
        os.environ["EVENTLENS_CACHE"] = cache
        for _ in range(2):
            start = time.perf_counter()
            eventlens.load(model, schema=dict(tables[:20]))
            times.append(f"{time.perf_counter() - start:.2f}")
    return times


def _mean(scores: Iterable[float]) -> str:
    values = list(scores)
    return f"{fmean(values):.1f} ({min(values):.1f} to {max(values):.1f})"


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--split", choices=["dev", "test"], default="test")
    arguments.add_argument("--ablate", action="store_true", help="leave out one part at a time")
    options = arguments.parse_args()
    corpora = [Corpus(options.data, name, options.split) for name in ("wikievents", "casie")]
    load = tuned(options.model, Tuning())
    print_table(
        [
            "Trigger F1 by overlap",
            "Definitions alone",
            "With ten examples",
            "Their words as keywords",
        ],
        (
            [
                c.name,
                *trigger_scores(c, load),
                _mean(c.triggers(c.keywords(n)) for n in range(DRAWS)),
            ]
            for c in corpora
        ),
    )
    if options.ablate:
        changed: Mapping[str, Any] = ABLATIONS
        print_table(
            ["Ablation", *(f"{c.name}, {kind}" for c in corpora for kind in ("alone", "examples"))],
            (
                [
                    title,
                    *(
                        s
                        for c in corpora
                        for s in trigger_scores(c, tuned(options.model, Tuning(**change)))
                    ),
                ]
                for title, change in changed.items()
            ),
        )
        return
    casie = corpora[1]
    print(
        "\nCASIE's roles by overlap:",
        _mean(casie.roles(load(casie.schema(n))) for n in range(DRAWS)),
    )
    path = options.data / f"propbank-ewt/{options.split}.jsonl.gz"
    print_table(["Actor and target", "F1, exact", "F1 by overlap"], slots(options.model, path))
    print("\nSeconds to load 20 types, first and again:", *seconds_to_load(options.model, corpora))


if __name__ == "__main__":
    main()
