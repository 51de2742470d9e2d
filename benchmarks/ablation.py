"""What helps the built-in model's triggers, on dev: `python -m benchmarks.ablation DATA WORK`.

Each row is one epoch of a student cut from the joint teacher. WORK is that of `recipes.builtin`.
"""

import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import msgspec
import numpy as np
import torch
from safetensors.torch import load_file, save_file

from benchmarks.common import kept, print_table, training_parser
from eventlens import Document, Event
from eventlens.data.windows import Floats
from eventlens.learning.batches import Collator
from eventlens.learning.examples import Example
from eventlens.learning.loop import fit
from eventlens.learning.network import Network
from eventlens.learning.validation import best_for_triggers, outputs, trigger_tally
from recipes.builtin import PANEL, SETTINGS, SHAPE, SHARE
from recipes.school import JOINT, School
from recipes.teaching import relocated, taught

_RARE = 60  # Events in maven/train.
_EXEMPLARS = 15_000


class _Scores(NamedTuple):
    micro: float
    macro: float


def scores(words: Sequence[tuple[Example, Floats]]) -> _Scores:
    tally = trigger_tally(words, best_for_triggers(words)[1])
    return _Scores(tally.micro().f1, tally.macro().f1)


def with_neighbours(examples: Sequence[Example]) -> list[Example]:
    """Each sentence, followed by the one before it in the file."""
    return [
        replace(own, window=replace(own.window, ids=np.hstack([own.window.ids, ids[1:]])))
        for own, ids in zip(
            examples, (e.window.ids for e in [examples[0], *examples]), strict=False
        )
    ]


class Ablation:
    def __init__(self, school: School) -> None:
        self.school, self.folder = school, school.work / "ablation"
        self.folder.mkdir(exist_ok=True)

    def teachers(self, names: Sequence[str]) -> _Scores:
        dev = self.school.trigger_dev
        return scores(list(zip(dev, self.school.views("dev", dev, names), strict=True)))

    def labelled(self, teachers: Sequence[str] = (), *, relocate: bool = False) -> list[Example]:
        examples = []
        for key in ("maven", "inferred"):
            own = self.school.examples(key)
            if teachers:
                views = self.school.views(key, own, teachers)
                own = list(map(relocated, own, views)) if relocate and key == "inferred" else own
                own = list(map(partial(taught, share=SHARE), own, views))
            examples += own
        return examples

    def exemplars(self) -> list[Example]:
        own = self.school.examples("exemplars")
        pairs = list(zip(own, self.school.views("exemplars", own, PANEL), strict=True))
        chosen = random.Random(0).sample(pairs, _EXEMPLARS)
        return [taught(replace(example, events=[]), view, 1) for example, view in chosen]

    def lexical_units(self) -> list[Example]:
        """For rare types: FrameNet's examples of each word, and those words in the definition."""
        labels = self.school.labels
        counts = Counter(event.type for d in labels.sets["maven"] for event in d.events)
        documents: list[Document] = []
        stems: set[tuple[str, str]] = set()
        for document in labels.sets["exemplars"]:
            rare = [Event(type=e.type, start=e.start, end=e.end) for e in document.events]
            rare = [event for event in rare if counts[event.type] < _RARE]
            stems.update((e.type, document.text[e.start : e.end][:5].lower()) for e in rare)
            documents += [replace(document, events=tuple(rare))] * bool(rare)
        documents = random.Random(0).sample(documents, min(len(documents), 2000))
        for own in labels.types:
            events = tuple(
                Event(type=own.name, start=word.start(), end=word.end())
                for word in re.finditer(r"\b[a-z]+", own.definition)
                if (own.name, word[0][:5]) in stems
            )
            documents += [Document(own.definition, events=events, labelled=False)] * bool(events)
        examples = self.school.make(documents, partial=True)
        views = self.school.views("lexical-units", examples, PANEL)
        return list(map(partial(taught, share=SHARE), examples, views))

    def student(
        self,
        name: str,
        examples: Callable[[], list[Example]],
        *,
        neighbours: bool = False,
        **options: Any,
    ) -> _Scores:
        network, dev = self._blank(), self.school.trigger_dev
        own, dev = (with_neighbours(p) if neighbours else p for p in (examples(), dev))
        settings = msgspec.structs.replace(SETTINGS, epochs=1, calibrate=False, **options)
        checkpoint = self.folder / f"{name}.checkpoint"
        config = self.school.joint.config
        fit(
            network, config, own, dev, settings=settings, checkpoint_path=checkpoint, fingerprint=""
        )
        save_file(network.state_dict(), self.folder / f"{name}.safetensors")
        checkpoint.unlink()
        return self._scores(network, dev)

    def average(self, names: Sequence[str]) -> _Scores:
        network = self._blank()
        runs = [load_file(self.folder / f"{name}.safetensors") for name in names]
        network.load_state_dict({k: torch.stack([run[k] for run in runs]).mean(0) for k in runs[0]})
        return self._scores(network, self.school.trigger_dev)

    def _blank(self) -> Network:
        network, _ = self.school.student(SHAPE._replace(reader_layers=0))
        network.reader = None
        return network

    def _scores(self, network: Network, dev: Sequence[Example]) -> _Scores:
        collate = Collator(self.school.joint.config, network.pad_id, torch.device("cpu"))
        return scores(outputs(network, dev, collate).words)


def rows(a: Ablation) -> dict[str, Callable[[], _Scores]]:
    """From "relocated" on, each row changes one thing in that row."""
    chosen = partial(a.labelled, PANEL, relocate=True)
    students: dict[str, tuple[Callable[[], list[Example]], dict[str, Any]]] = {
        "labels": (a.labelled, {}),
        "distilled": (partial(a.labelled, PANEL), {}),
        "relocated": (chosen, {}),
        "exemplars": (lambda: chosen() + a.exemplars(), {}),
        "lexical-units": (lambda: chosen() + a.lexical_units(), {}),
        "unweighted": (chosen, {"rare_weight": 0.0}),
        "split-teaches": (partial(a.labelled, (*PANEL, "split"), relocate=True), {}),
        "neighbours": (chosen, {"neighbours": True}),
    }
    return {
        "joint-teacher": partial(a.teachers, [JOINT]),
        "both-teachers": partial(a.teachers, PANEL),
        **{name: partial(a.student, name, own, **how) for name, (own, how) in students.items()},
        "averaged": partial(a.average, ["distilled", "relocated", "split-teaches"]),
    }


def main() -> None:
    parser = training_parser(__doc__)
    parser.add_argument("--only", nargs="+", metavar="ROW")
    options = parser.parse_args()
    ablation = Ablation(School(options.data, options.work))
    measures = rows(ablation)
    print_table(
        ["On maven/dev", "Micro F1", "Macro F1"],
        (
            [name, *(f"{f1:.1f}" for f1 in kept(file, _Scores, measures[name]))]
            for name in options.only or measures
            if (file := ablation.folder / f"{name}.json")
        ),
    )


if __name__ == "__main__":
    main()
