"""Runs one network: the classes of a window's words, and the details of their events."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from eventlens.model.arguments import EventDetails
from eventlens.model.batches import alike
from eventlens.model.folder import ModelFolder
from eventlens.model.layout import Layout
from eventlens.model.reader import Request, read_events
from eventlens.model.runtime import Runtime
from eventlens.text.windows import Floats, Ints, Window


class Runner(Protocol):
    """What the pipeline asks of a model, whatever its architecture."""

    def tag(self, windows: Sequence[Window]) -> list[tuple[Floats, Floats]]:
        """For each window, probabilities [words, classes] and vectors [words + 2, hidden]."""

    def classify(self, window: Window, ids: Ints, words: Sequence[int]) -> Floats:
        """Probabilities [variants, words, classes], given the window's `ids` [variants, pieces]."""

    def vectors(self, window: Window, ids: Ints, words: Sequence[int]) -> Floats:
        """What the head reads [variants, words, neurons] in the same passes."""

    def read(self, requests: Sequence[Request]) -> list[list[EventDetails]]:
        """For each window, its triggers' arguments and `happened`."""


def runner_of(folder: ModelFolder, device: str) -> Runner:
    runner: Runner = folder.config.runner(folder, device) or SingleTagger(folder, device)
    return runner


class SingleTagger:
    """A `Runner` for which one pass serves all the words of a window."""

    def __init__(self, folder: ModelFolder, device: str) -> None:
        self.config, self.types = folder.config, folder.types
        self.runtime = Runtime(folder, device)
        self._reads_events = self.config.reads_events

    def tag(self, windows: Sequence[Window]) -> list[tuple[Floats, Floats]]:
        layouts = [self.config.lay_out(window, 0) for window in windows]
        pieces = [
            layout.arrange(window.ids) for layout, window in zip(layouts, windows, strict=True)
        ]
        results = {}
        for batch in alike(((len(ids),) for ids in pieces), self.runtime.device.batch_pieces):
            rows = np.zeros((len(batch), 2 + max(len(windows[n]) for n in batch)), np.int64)
            for row, window in zip(rows, (windows[n] for n in batch), strict=True):
                row[1 : len(window) + 1] = window.firsts[:-1]
                row[len(window) + 1] = len(window.ids) - 1
            marks = [marked for n in batch if (marked := layouts[n].marks) is not None]
            ids = np.stack([pieces[n] for n in batch])
            outputs = self._run(ids, rows, np.stack(marks) if marks else None, None)
            for number, probabilities, vectors in zip(batch, *outputs, strict=True):
                words = len(windows[number])
                results[number] = probabilities[1 : words + 1], vectors[: words + 2]
        return [results[number] for number in range(len(windows))]

    def classify(self, window: Window, ids: Ints, words: Sequence[int]) -> Floats:
        return self.outputs(self.config.lay_out(window, 0), ids, window.firsts[words])[0]

    def vectors(self, window: Window, ids: Ints, words: Sequence[int]) -> Floats:
        layout = self.config.lay_out(window, 0)
        return self.outputs(layout, ids, window.firsts[words], ["vectors"])[0]

    def read(self, requests: Sequence[Request]) -> list[list[EventDetails]]:
        if not self._reads_events:
            return [[EventDetails()] * len(triggers) for triggers, _ in requests]
        return read_events(self.runtime, self.config, self.types, requests)

    def outputs(
        self, layout: Layout, ids: Ints, rows: Ints, names: Sequence[str] = ("probabilities",)
    ) -> list[Floats]:
        """The graph's outputs [variants, rows, ...] for one window's `ids` [variants, pieces]."""
        ids, results = layout.arrange(ids), []
        size = max(1, self.runtime.device.batch_pieces // ids.shape[1])
        for part in (ids[start : start + size] for start in range(0, len(ids), size)):
            marks = None if layout.marks is None else layout.marks[None].repeat(len(part), 0)
            results.append(self._run(part, rows[None].repeat(len(part), 0), marks, list(names)))
        return [np.concatenate(output) for output in zip(*results, strict=True)]

    def _run(self, ids: Ints, rows: Ints, marks: Ints | None, names: list[str] | None) -> Any:
        inputs: dict[str, Any] = {"ids": ids, "rows": rows}
        if marks is not None:
            inputs["marks"] = marks
        if self.config.format_version >= 3:  # The graphs of earlier formats hold their head.
            inputs |= {"head_weight": self.types.head_weight, "head_bias": self.types.head_bias}
        outputs = self.runtime.tagger.run(names, inputs)
        if self.types.grouping is not None and names != ["vectors"]:
            outputs[0] = self.types.grouping(outputs[0])
        return outputs
