"""Explanations beside Captum's integrated gradients: `python -m benchmarks.faithfulness DATA`.

Every method ranks the context words of the same events, with the trigger kept visible. The
shipped int8 model judges the rankings; Captum runs on its dequantised twin.
"""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from captum.attr import LayerIntegratedGradients
from torch import Tensor

import eventlens
from benchmarks.common import machine, parser, print_table
from eventlens import Detector, Document
from eventlens.explanation.faithfulness import aopc
from eventlens.explanation.method import DEFAULT, METHODS
from eventlens.model.folder import ModelFolder
from eventlens.model.triggers import FIRST_TYPE, Trigger
from eventlens.networks.weights import load_network
from eventlens.pipeline.runner import Pipeline
from eventlens.text.windows import Bools, Floats, Window

STEPS = 50
# On words, leave-one-out is occlusion.
WORD_METHODS = [
    name for name, own in METHODS.items() if "word" in own.units and name != "leave-one-out"
]
BASELINES = ("padding", "all words masked", "the trigger alone")


@dataclass
class FaithfulnessCase:
    window: Window
    trigger: Trigger

    @property
    def context(self) -> Bools:
        return ~self.window.mask_of(self.trigger.words)


class Judge:
    """The probability of a case's predicted type, in PyTorch and as shipped."""

    def __init__(self, model: str | None) -> None:
        folder = ModelFolder(model)
        self.pipeline = Pipeline(folder)
        network = load_network(folder)
        self.tagger, self.pad_id = network.tagger, network.pad_id
        self.mask_id = folder.config.mask_id

    def probability(self, case: FaithfulnessCase, ids: Tensor) -> Tensor:
        rows = torch.full((len(ids), 1), case.window.firsts[case.trigger.words.start])
        return self.tagger.classify(self.tagger.encode(ids, rows)).softmax(-1)[
            :, 0, case.trigger.type + FIRST_TYPE
        ]

    def int8(self, case: FaithfulnessCase, visible: Bools) -> Floats:
        return self.pipeline.classify(case.window, visible, [case.trigger.words.start])[
            :, 0, case.trigger.type + FIRST_TYPE
        ]

    def integrated_gradients(self, case: FaithfulnessCase, baseline: str) -> Floats:
        window = case.window
        visible = ~case.context if baseline == "the trigger alone" else np.zeros(len(window), bool)
        filler = self.pad_id if baseline == "padding" else self.mask_id
        method = LayerIntegratedGradients(
            partial(self.probability, case), self.tagger.encoder.embeddings
        )
        start = torch.from_numpy(window.masked(visible, filler))[None]
        pieces = method.attribute(torch.from_numpy(window.ids)[None], start, n_steps=STEPS)
        words: Floats = np.add.reduceat(pieces[0].sum(-1).detach().numpy(), window.firsts)[:-1]
        return words


def word_weights(cases: Sequence[FaithfulnessCase], explained: Sequence[Document]) -> list[Floats]:
    weights = []
    for case, event in zip(cases, (e for d in explained for e in d.events), strict=True):
        assert event.explanation is not None
        row = np.zeros(len(case.window), np.float32)
        row[case.context] = [word.weight for word in event.explanation.words]
        weights.append(row)
    return weights


def interval(ours: np.ndarray, theirs: np.ndarray) -> str:
    """A ratio of means with its paired bootstrap interval."""
    draws = np.random.default_rng(0).integers(len(ours), size=(2000, len(ours)))
    low, high = np.percentile(ours[draws].mean(1) / theirs[draws].mean(1), [2.5, 97.5])
    return f"{ours.mean() / theirs.mean():.2f} ({low:.2f} to {high:.2f})"


def methods_for(
    judge: Judge, detector: Detector, texts: Sequence[str], cases: Sequence[FaithfulnessCase]
) -> dict[str, Callable[[], list[Floats]]]:
    """Each method as a job that ranks the words of all cases, on all cores."""

    def ours(*, whole: bool, method: str = DEFAULT) -> list[Floats]:
        return word_weights(
            cases, list(detector.explain_all(texts, method=method, arguments=whole, flip=whole))
        )

    def captum(baseline: str) -> list[Floats]:
        return [judge.integrated_gradients(case, baseline) for case in cases]

    return {
        "`explain`": partial(ours, whole=True),
        **{f"`{name}`": partial(ours, whole=False, method=name) for name in WORD_METHODS},
        **{f"Captum, from {baseline}": partial(captum, baseline) for baseline in BASELINES},
    }


def report_structure(detector: Detector, texts: Sequence[str]) -> None:
    reasons = [
        (e.score or 0.0, e.explanation)
        for d in detector.explain_all(texts)
        for e in d.events
        if e.explanation
    ]
    gap = max(abs(score - sum(part.weight for part in x.parts)) for score, x in reasons)
    whole, alone = np.mean([(score, x.parts[0].weight) for score, x in reasons], 0)
    print(f"\nLargest gap between a score and the sum of its parts: {gap:.4f}")
    print(f"Events with a flip: {np.mean([x.flip is not None for _, x in reasons]):.0%}")
    print(f"Mean score: {whole:.2f}; with the trigger alone: {alone:.2f}")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--split", choices=["dev", "test"], default="test")
    arguments.add_argument("--sentences", type=int, default=50)
    options = arguments.parse_args()
    everything = [d.text for d in eventlens.read(options.data / f"maven/{options.split}.jsonl.gz")]
    texts = random.Random(0).sample(everything, options.sentences)
    judge, detector = Judge(options.model), eventlens.load(options.model)
    windows = [window for text in texts for window in judge.pipeline.splitter.windows(text)]
    cases = [
        FaithfulnessCase(window, t)
        for window in windows
        for t in judge.pipeline.tag(window).triggers
    ]
    methods = methods_for(judge, detector, texts, cases)

    for name in WORD_METHODS:
        detector.explain(texts[0], method=name)
    judge.integrated_gradients(cases[0], BASELINES[0])
    cost, scores = {}, {}
    for name, method in methods.items():
        started = time.perf_counter()
        weights = method()
        cost[name] = 1000 * (time.perf_counter() - started) / len(cases)
        scores[name] = np.array(
            [
                aopc(partial(judge.int8, c), w, c.context)
                for c, w in zip(cases, weights, strict=True)
            ]
        )

    peers = [name for name in methods if name.startswith("Captum")]
    fastest = min(cost[name] for name in peers)
    best = scores[max(peers, key=lambda name: scores[name].mean())]
    print(f"{machine()}\n{len(cases)} events in {len(texts)} sentences of maven/{options.split}")
    print_table(
        ["Method", "ms an event", "Times faster", "AOPC", "Times Captum's best"],
        (
            [
                name,
                f"{ms:.1f}",
                f"{fastest / ms:.1f}",
                f"{scores[name].mean():.3f}",
                interval(scores[name], best),
            ]
            for name, ms in cost.items()
        ),
    )
    report_structure(detector, texts)


if __name__ == "__main__":
    main()
