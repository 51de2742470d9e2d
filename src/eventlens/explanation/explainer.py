"""Explains the events of a window, sharing passes between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from eventlens.data.records import ANY_TYPE, Event
from eventlens.data.windows import Floats, Window
from eventlens.detection.pipeline import Pipeline
from eventlens.detection.triggers import Trigger
from eventlens.errors import unknown
from eventlens.explanation.case import Case, Paths
from eventlens.explanation.occlusion import single_occlusions

OCCLUSION, INTEGRATED_GRADIENTS = METHODS = ("occlusion", "integrated-gradients")


@dataclass(frozen=True, slots=True)
class Explainer:
    """One choice of options. `type` keeps only that type's events, or asks "why not this type?"."""

    pipeline: Pipeline
    method: str = "occlusion"
    type: str | None = None
    arguments: bool = True
    flip: bool = True
    paths: Paths | None = None  # For a gradient method.

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise unknown("method", self.method, METHODS)
        if self.type is not None and self.type not in self.pipeline.type_index:
            raise unknown("event type", self.type, self.pipeline.type_index)

    def events(self, window: Window) -> list[Event]:
        """The window's events, each with its reason."""
        tagged = self.pipeline.tag(window)
        types = self.pipeline.config.types
        triggers = [t for t in tagged.triggers if self.type in (None, types[t.type].name)]
        events = self.pipeline.describe(
            window, triggers, tagged.vectors if self.arguments else None
        )
        return self._explain_all(window, tagged.probabilities, triggers, events)

    def at(self, window: Window, start: int, end: int) -> list[Event]:
        """The one answer for a span: its event if it has one of the type asked for, or why not."""
        tagged = self.pipeline.tag(window)
        words = window.words_in(start, end)
        found = next(
            (
                t
                for t in tagged.triggers
                if t.words.start < words.stop and words.start < t.words.stop
            ),
            None,
        )
        if found is not None:
            span = window.span(found.words)
            start, end = span.start, span.end
        trigger = self.pipeline.trigger_at(window, tagged, start, end, self.type or ANY_TYPE)
        detected = found is not None and found.type == trigger.type
        [event] = self.pipeline.describe(
            window, [trigger], tagged.vectors if self.arguments and detected else None
        )
        event = msgspec.structs.replace(event, detected=detected)
        return self._explain_all(window, tagged.probabilities, [trigger], [event])

    def _explain_all(
        self,
        window: Window,
        probabilities: Floats,
        triggers: Sequence[Trigger],
        events: Sequence[Event],
    ) -> list[Event]:
        if not triggers:
            return []
        # One pass with a word hidden shows its effect on every trigger of the window.
        contexts = [~window.mask_of(trigger.words) for trigger in triggers]
        variants = single_occlusions(np.any(contexts, 0))
        if self.paths is not None:
            variants = variants[:1]
        firsts = [trigger.words.start for trigger in triggers]
        outputs = probabilities[None, firsts]
        if len(variants) > 1:
            outputs = np.vstack([outputs, self.pipeline.classify(window, variants[1:], firsts)])
        explained = []
        for index, (trigger, event) in enumerate(zip(triggers, events, strict=True)):
            case = Case(self.pipeline, window, trigger, event)
            case.predict.remember(variants, outputs[:, index])
            explanation = case.explain(self.method, self.paths, search=self.flip)
            explained.append(msgspec.structs.replace(event, explanation=explanation))
        return explained
