"""Turns labelled documents into what the network learns from, and counts what it cannot use."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from eventlens.model.arguments import RoleSpan
from eventlens.model.config import ModelConfig
from eventlens.model.triggers import FIRST_TYPE, IGNORED, INSIDE, NO_EVENT, Trigger, triggers_of
from eventlens.pipeline.runner import FeatureSource
from eventlens.records import ANY_TYPE, Argument, Document, Event
from eventlens.skips import SkipReport
from eventlens.text.windows import Bools, Ints, Placement, Splitter, Window
from eventlens.training.settings import TrainingSettings

ANY_TYPE_INDEX = -1


@dataclass(frozen=True, slots=True)
class EventTarget:
    """What the event reader should say about one trigger. None stands for "not labelled"."""

    trigger: Trigger
    arguments: list[RoleSpan] | None
    happened: float | None


@dataclass(frozen=True, slots=True)
class Example:
    """A window with a class for each word [words], and targets for its events."""

    window: Window
    classes: Ints
    events: list[EventTarget]

    @property
    def teaches_triggers(self) -> bool:
        return bool((self.classes != IGNORED).any())

    @property
    def has_negatives(self) -> bool:
        """Whether its labels are complete, so that a type that they lack is absent."""
        return bool((self.classes == NO_EVENT).any())

    def triggers(self) -> list[Trigger]:
        """The gold triggers that begin at the window's own words."""
        return triggers_of(self.classes.tolist(), self.window.owned)

    def trigger_words(self, type: int) -> Bools:
        """True [words] at the triggers of one type."""
        masks = [self.window.mask_of(t.words) for t in self.triggers() if t.type == type]
        words: Bools = np.any([np.zeros(len(self.window), bool), *masks], 0)
        return words

    @property
    def stages(self) -> int:
        """How far through the network it must go: 0 the tagger, 1 `happened`, 2 the roles."""
        return bool(self.events) + any(event.arguments is not None for event in self.events)


class ExampleMaker:
    """Lines labels up with a model's words, types and roles."""

    def __init__(
        self,
        config: ModelConfig,
        splitter: Splitter,
        settings: TrainingSettings,
        with_features: FeatureSource | None = None,
    ) -> None:
        self._settings, self._with_features = settings, with_features
        self.skips = SkipReport()
        self._config, self._splitter = config, splitter
        self._types = {name: index for index, name in enumerate(config.type_names)}

    def __call__(self, documents: Iterable[Document]) -> list[Example]:
        return [example for document in documents for example in self._examples(document)]

    def _examples(self, document: Document) -> Iterator[Example]:
        # One argument anywhere shows that roles were labelled, so the other spans are negatives.
        has_roles = any(event.arguments for event in document.events)
        tagging = not self._settings.freeze_triggers and (
            document.labelled or self._settings.partial_triggers
        )
        events_in = Placement(document.text, document.events)
        windows = self._splitter.windows(document.text)
        windows = windows if self._with_features is None else map(self._with_features, windows)
        for window in self._config.with_labels(windows, document):
            negatives = tagging and document.labelled
            classes = np.full(len(window), NO_EVENT if negatives else IGNORED, np.int64)
            targets = []
            for event in events_in(window):
                trigger = self._trigger(document, window, event)
                if trigger is None:
                    continue
                typed = trigger.type != ANY_TYPE_INDEX
                if typed and tagging:
                    self._tag(document, event, trigger, classes)
                else:
                    classes[list(trigger.words)] = IGNORED
                arguments = (
                    self._arguments(document, window, event) if has_roles and typed else None
                )
                if arguments is not None or event.happened is not None:
                    targets.append(EventTarget(trigger, arguments, event.happened))
            classes[: window.owned.start] = classes[window.owned.stop :] = IGNORED
            yield Example(window, classes, targets)
        for event in events_in.without_a_word:
            self.skips.note("triggers hold no word and are left out", document, event)

    def _trigger(self, document: Document, window: Window, event: Event) -> Trigger | None:
        if event.type != ANY_TYPE and event.type not in self._types:
            self.skips.note(
                "events have a type that the model lacks and are left out", document, event
            )
            return None
        words = self._words(document, window, event, "triggers")
        return Trigger(words, self._types.get(event.type, ANY_TYPE_INDEX)) if words else None

    def _tag(self, document: Document, event: Event, trigger: Trigger, classes: Ints) -> None:
        tags = classes[trigger.words.start : trigger.words.stop]
        if (tags > NO_EVENT).any():
            self.skips.note("triggers overlap an earlier one and are not tagged", document, event)
            return
        tags[0], tags[1:] = trigger.type + FIRST_TYPE, INSIDE

    def _arguments(self, document: Document, window: Window, event: Event) -> list[RoleSpan]:
        roles = self._config.types[self._types[event.type]].roles
        spans: dict[range, RoleSpan] = {}
        for argument in event.arguments:
            if argument.role not in roles:
                self.skips.note(
                    "arguments have a role that their type lacks and are left out",
                    document,
                    argument,
                )
            elif argument.start >= window.ends[-1] or argument.end <= window.starts[0]:
                self.skips.note(
                    "arguments lie outside their trigger's sentence and are left out",
                    document,
                    argument,
                )
            elif (words := self._words(document, window, argument, "arguments")) in spans:
                self.skips.note(
                    "arguments share their span with another and are left out", document, argument
                )
            elif words:
                spans[words] = RoleSpan(words, roles.index(argument.role))
        return list(spans.values())

    def _words(
        self, document: Document, window: Window, label: Event | Argument, kind: str
    ) -> range:
        start, end = label.start, label.end
        if len(label.fragments) > 1:
            self.skips.note(f"{kind} have gaps; only the first part is learned", document, label)
            start, end = label.fragments[0].start, label.fragments[0].end
        words = window.words_in(start, end)
        if not words:
            self.skips.note(f"{kind} hold no word and are left out", document, label)
            return words
        span = window.span(words)
        if span.start < start or span.end > end:
            self.skips.note(
                f"{kind} begin or end inside a word; the whole word is learned", document, label
            )
        elif span.text != document.text[start:end].strip():
            self.skips.note(
                f"{kind} cross a sentence's edge; the part within is learned", document, label
            )
        return words
