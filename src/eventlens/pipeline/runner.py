"""Takes documents through a model: it cleans and splits their text, and runs stages on it."""

import dataclasses
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from eventlens.errors import UsageError
from eventlens.executor import available_cores
from eventlens.model.arguments import RoleSpan
from eventlens.model.folder import ModelFolder
from eventlens.model.tagger import runner_of
from eventlens.model.triggers import FIRST_TYPE, Trigger, decode_all
from eventlens.pipeline.schedule import map_in_batches
from eventlens.records import Argument, Document, Event
from eventlens.text.windows import Bools, Floats, Placement, Window

FeatureSource = Callable[[Window], Window]
"""Gives a window its features."""
BATCH = 64  # Windows that one thread takes at a time.


class Tagged(NamedTuple):
    """The tagger's view of a window."""

    probabilities: Floats  # [words, classes]
    vectors: Floats  # [words + 2, hidden], and an ensemble's for each member
    triggers: list[Trigger]

    def of(self, types: Container[int] | None) -> list[Trigger]:
        return [trigger for trigger in self.triggers if types is None or trigger.type in types]

    def trigger_at(self, words: range, types: Sequence[int] | None) -> Trigger:
        """Some words taken as a trigger of the likeliest of these types, or of all."""
        scores = self.probabilities[words.start, FIRST_TYPE:]
        index = (
            int(scores.argmax()) if types is None else max(types, key=lambda number: scores[number])
        )
        return Trigger(words, index, float(scores[index]))


@dataclasses.dataclass(slots=True)
class WindowState:
    """A window on its way through the stages. Each of `events` belongs to one of `triggers`."""

    window: Window
    stored: Sequence[Event] = ()  # The document's own events in this window.
    tagged: Tagged | None = None
    triggers: list[Trigger] = dataclasses.field(default_factory=list)
    events: list[Event] = dataclasses.field(default_factory=list)

    def __len__(self) -> int:
        return len(self.window)


Stage = Callable[["Pipeline", Sequence[WindowState]], None]
"""Adds to the states of a batch of windows."""


class Pipeline:
    """One model with its options. A sentence's result does not depend on its neighbours."""

    def __init__(
        self,
        folder: ModelFolder,
        *,
        threads: int | None = None,
        min_score: float | None = None,
        features: FeatureSource | None = None,
        device: str = "cpu",
    ) -> None:
        """`features` takes the place of the model's own source of features."""
        if not folder.config.FINDS_TRIGGERS:
            raise UsageError(f"{folder.path}: finds no triggers. Name the folder that holds it.")
        if threads is not None and threads < 1:
            raise UsageError(f"threads is {threads}. Give 1 or more.")
        if min_score is not None and not 0 < min_score <= 1:
            raise UsageError(f"the minimum score is {min_score}. Give a number above 0, up to 1.")
        self.folder, self.config, self.device = folder, folder.config, device
        self.threshold = min_score or folder.config.threshold
        self.splitter = folder.splitter()
        self.network = runner_of(folder, device)
        self._oracles = [
            network.config for network in folder.networks if network.config.reads_labels
        ]
        self.is_oracle = bool(self._oracles)
        self.type_index = {name: index for index, name in enumerate(self.config.type_names)}
        self.threads = threads or available_cores()
        # With all cores in use, one more thread keeps them busy while another waits for Python.
        self._spare = self.threads == available_cores() > 1
        self.features = features or self.config.feature_source(folder)

    @cached_property
    def _roles(self) -> list[list[tuple[str, str | None]]]:
        """Each type's roles, with their slots."""
        return [[(role, t.slot_of(role)) for role in t.roles] for t in self.config.types]

    def windows(self, document: Document, *, oracle: bool = False) -> Iterator[Window]:
        """A document's windows with their features. Only `oracle` lets its labels be reached."""
        if self.is_oracle and not oracle:
            raise UsageError(
                f"{self.folder.path}: an oracle, which reads gold arguments. "
                "Score it with `evaluate`, or train without --evidence gold-arguments."
            )
        windows = self.splitter.windows(document.text)
        if self.features is not None:
            windows = map(self.features, windows)
        return self._oracles[0].with_labels(windows, document) if self._oracles else windows

    def run(
        self, documents: Iterable[Document], stages: Sequence[Stage], **options: Any
    ) -> Iterator[Document]:
        """The documents with the events that the stages give them. `options` are as in `map`."""
        results = self.map(documents, lambda states: self.apply(stages, states), **options)
        return (
            document.with_events(chain.from_iterable(per_window))
            for document, per_window in results
        )

    def map[Result](
        self,
        documents: Iterable[Document],
        work: Callable[[list[WindowState]], Sequence[Result]],
        *,
        batch: int = BATCH,
        threads: int | None = None,
        oracle: bool = False,
    ) -> Iterator[tuple[Document, list[Result]]]:
        """Each document with what `work` gives for each of its windows; lazy, in order."""

        def states(document: Document) -> Iterator[WindowState]:
            windows = self.windows(document, oracle=oracle)
            if not document.events:
                return map(WindowState, windows)
            events_in = Placement(document.text, document.events)
            return (WindowState(window, events_in(window)) for window in windows)

        threads = threads or self.threads + self._spare
        return map_in_batches(work, documents, states, threads=threads, batch=batch)

    def apply(self, stages: Sequence[Stage], states: Sequence[WindowState]) -> list[list[Event]]:
        """The events of each window, after the stages."""
        for stage in stages:
            stage(self, states)
        return [state.events for state in states]

    def tagged(self, states: Sequence[WindowState]) -> list[Tagged]:
        """The tagger's view of each window. It runs once on a window, whichever stage asks."""
        if waiting := [state for state in states if state.tagged is None]:
            outputs = self.network.tag([state.window for state in waiting])
            owned = [state.window.owned for state in waiting]
            triggers = decode_all([words for words, _ in outputs], owned, self.threshold)
            for state, output, found in zip(waiting, outputs, triggers, strict=True):
                state.tagged = Tagged(*output, self.folder.joined(state.window, found))
        return [state.tagged for state in states if state.tagged is not None]

    def tag(self, window: Window) -> Tagged:
        """The tagger's view of one window."""
        return self.tagged([WindowState(window)])[0]

    def classify(self, window: Window, visible: Bools, words: Sequence[int]) -> Floats:
        """Probabilities [variants, words, classes], given `visible` [variants, all words]."""
        ids = window.masked(visible, self.config.mask_id)
        return self.network.classify(window, ids, list(words))

    def vectors(self, window: Window, visible: Bools, words: Sequence[int]) -> Floats:
        """The same passes' vectors [variants, words, neurons], for a model with one head."""
        ids = window.masked(visible, self.config.mask_id)
        return self.network.vectors(window, ids, list(words))

    def hiding(self, window: Window, spans: Sequence[tuple[int, int]]) -> Window:
        """The window with the words that overlap `spans` replaced by the mask."""
        if not spans:
            return window
        visible = ~np.any([window.mask_of(window.words_in(*span)) for span in spans], 0)
        return dataclasses.replace(window, ids=window.masked(visible, self.config.mask_id))

    def event(self, window: Window, trigger: Trigger) -> Event:
        """A trigger as an event. Its id is its place, so it is the same in every run."""
        span = window.span(trigger.words)
        return Event(
            id=f"{span.start}:{span.end}",
            type=self.config.types[trigger.type].name,
            start=span.start,
            end=span.end,
            text=span.text,
            score=round(trigger.score, 4),
            page=window.source.page(span.start),
        )

    def arguments(
        self, window: Window, trigger: Trigger, found: Iterable[RoleSpan]
    ) -> tuple[Argument, ...]:
        roles, text, arguments = self._roles[trigger.type], window.source.given, []
        for words, role, score in found:
            start, end = window.starts[words.start], window.ends[words.stop - 1]
            arguments.append(
                Argument(
                    role=roles[role][0],
                    start=start,
                    end=end,
                    text=text[start:end],
                    score=round(score, 4),
                    slot=roles[role][1],
                )
            )
        return tuple(arguments)
