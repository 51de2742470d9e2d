"""Documents in, documents with events out."""

import dataclasses
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from eventlens.data.records import ANY_TYPE, Argument, Document, Event
from eventlens.data.windows import Bools, Floats, Window
from eventlens.detection.arguments import Queries, decode_arguments
from eventlens.detection.folder import ModelFolder
from eventlens.detection.parallel import available_cores, ordered_map
from eventlens.detection.runtime import Runtime
from eventlens.detection.triggers import FIRST_TYPE, Trigger, decode_triggers
from eventlens.errors import UsageError

WindowJob = Callable[[Window], Sequence[Event]]
_SPANS_AT_ONCE = 100_000  # Bounds the reader's memory in a long sentence full of triggers.


class Tagged(NamedTuple):
    """The tagger's view of a window."""

    probabilities: Floats  # [words, classes]
    vectors: Floats  # [words + 2, hidden]
    triggers: list[Trigger]


class Pipeline:
    """Runs one window a call, so that a sentence's result cannot depend on its neighbours."""

    def __init__(
        self, folder: ModelFolder, *, threads: int | None = None, min_score: float | None = None
    ) -> None:
        if threads is not None and threads < 1:
            raise UsageError(f"threads is {threads}. Give 1 or more.")
        if min_score is not None and not 0 < min_score <= 1:
            raise UsageError(f"the minimum score is {min_score}. Give a number above 0, up to 1.")
        self.folder, self.config = folder, folder.config
        self.threshold = min_score or folder.config.threshold
        self.splitter = folder.splitter()
        self.runtime = Runtime(folder)
        self.type_index = {name: index for index, name in enumerate(self.config.type_names)}
        self._threads = threads or available_cores()
        self._queries = Queries(self.config)
        self._reads_events = self.config.reads_events

    def run(
        self,
        documents: Iterable[Document],
        job: Callable[[Document], WindowJob],
        *,
        chunk: int = 16,
        threads: int | None = None,
    ) -> Iterator[Document]:
        """Give each document the events that its job finds in its windows; lazy, in order."""

        def steps() -> Iterator[tuple[WindowJob, Window] | Document]:
            for document in documents:
                work = job(document)
                for window in self.splitter.windows(document.text):
                    yield work, window
                yield document

        def perform(step: tuple[WindowJob, Window] | Document) -> Sequence[Event] | Document:
            return step if isinstance(step, Document) else step[0](step[1])

        events: list[Event] = []
        for result in ordered_map(perform, steps(), threads=threads or self._threads, chunk=chunk):
            if isinstance(result, Document):
                yield result.with_events(events)
                events = []
            else:
                events += result

    def detect(self, window: Window, *, arguments: bool) -> list[Event]:
        """The events of one window."""
        tagged = self.tag(window)
        return self.describe(window, tagged.triggers, tagged.vectors if arguments else None)

    def tag(self, window: Window) -> Tagged:
        """Run the tagger on one window."""
        probabilities, vectors = self.runtime.tag(window.ids, window.rows)
        words = probabilities[1:-1]
        return Tagged(words, vectors, decode_triggers(words, window.owned, self.threshold))

    def classify(self, window: Window, visible: Bools, words: Sequence[int]) -> Floats:
        """Probabilities [variants, words, classes], given `visible` [variants, all words]."""
        return self.runtime.classify(
            window.masked(visible, self.config.mask_id), window.firsts[list(words)]
        )

    def describe(
        self, window: Window, triggers: Sequence[Trigger], vectors: Floats | None
    ) -> list[Event]:
        """Triggers as events; with the tagger's `vectors`, their arguments and `happened` too."""
        events = []
        for trigger in triggers:
            span, name = window.span(trigger.words), self.config.types[trigger.type].name
            events.append(
                Event(
                    type=name,
                    start=span.start,
                    end=span.end,
                    text=span.text,
                    score=round(trigger.score, 4),
                )
            )
        if vectors is None or not self._reads_events:
            return events
        size = max(1, _SPANS_AT_ONCE // len(window) ** 2)
        for start in range(0, len(triggers), size):
            results = self.runtime.read(vectors, *self._queries(triggers[start : start + size]))
            for index, (scores, roles, happened) in enumerate(zip(*results, strict=True), start):
                names = self.config.types[triggers[index].type].roles
                arguments = []
                for found in decode_arguments(scores, roles, self.config.role_threshold):
                    span = window.span(found.words)
                    arguments.append(
                        Argument(
                            role=names[found.role],
                            start=span.start,
                            end=span.end,
                            text=span.text,
                            score=round(found.score, 4),
                        )
                    )
                events[index] = msgspec.structs.replace(
                    events[index],
                    arguments=tuple(arguments),
                    happened=round(float(happened), 4) if self.config.knows_happened else None,
                )
        return events

    def given_triggers(self, document: Document) -> WindowJob:
        """The job that keeps the document's own triggers and predicts all else about them."""
        events = sorted(
            (e for e in document.events if e.type == ANY_TYPE or e.type in self.type_index),
            key=lambda event: event.start,
        )
        starts = [_first_visible(document.text, event) for event in events]

        def work(window: Window) -> list[Event]:
            left, right = window.starts[window.owned.start], window.ends[window.owned.stop - 1]
            own = events[bisect_left(starts, left) : bisect_left(starts, right)]
            own = [event for event in own if window.words_in(event.start, event.end)]
            if not own:
                return []
            tagged = self.tag(window)
            triggers = [
                self.trigger_at(window, tagged, event.start, event.end, event.type) for event in own
            ]
            return [
                msgspec.structs.replace(
                    event,
                    happened=found.happened,
                    arguments=() if event.type == ANY_TYPE else found.arguments,
                )
                for event, found in zip(
                    own, self.describe(window, triggers, tagged.vectors), strict=True
                )
            ]

        return work

    def trigger_at(
        self, window: Window, tagged: Tagged, start: int, end: int, name: str
    ) -> Trigger:
        """A span taken as a trigger of the named type or, for `ANY_TYPE`, of its likeliest."""
        words = window.words_in(start, end)
        scores = tagged.probabilities[words.start, FIRST_TYPE:]
        index = int(scores.argmax()) if name == ANY_TYPE else self.type_index[name]
        return Trigger(words, index, float(scores[index]))

    def hiding(self, window: Window, spans: Sequence[tuple[int, int]]) -> Window:
        """The window with the words that overlap `spans` replaced by the mask."""
        if not spans:
            return window
        visible = ~np.any([window.mask_of(window.words_in(*span)) for span in spans], 0)
        return dataclasses.replace(window, ids=window.masked(visible, self.config.mask_id))


def _first_visible(text: str, event: Event) -> int:
    """Labels often take in the space before a word."""
    return event.end - len(text[event.start : event.end].lstrip())
