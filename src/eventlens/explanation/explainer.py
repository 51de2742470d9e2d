"""Builds the explanation of each event in a window from the methods beside this module."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from eventlens.data.records import ANY_TYPE, Event, Explanation, Flip, Part, Rival, WordWeight
from eventlens.data.windows import Bools, Floats, Window
from eventlens.detection.pipeline import Pipeline
from eventlens.detection.triggers import FIRST_TYPE, INSIDE, NO_EVENT, Trigger, decide
from eventlens.errors import unknown
from eventlens.explanation import summary
from eventlens.explanation.flip import smallest_flip
from eventlens.explanation.occlusion import occlusion, single_occlusions
from eventlens.explanation.probe import Memo
from eventlens.explanation.shapley import shapley

METHODS = ("occlusion",)
_RIVALS = 3


@dataclass(frozen=True, slots=True)
class Explainer:
    """One choice of options. `type` keeps only that type's events, or asks "why not this type?"."""

    pipeline: Pipeline
    method: str = "occlusion"
    type: str | None = None
    arguments: bool = True
    flip: bool = True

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
        firsts = [trigger.words.start for trigger in triggers]
        outputs = probabilities[None, firsts]
        if len(variants) > 1:
            outputs = np.vstack([outputs, self.pipeline.classify(window, variants[1:], firsts)])
        explained = []
        for index, (trigger, event) in enumerate(zip(triggers, events, strict=True)):
            case = _Case(self.pipeline, window, trigger, event)
            case.predict.remember(variants, outputs[:, index])
            explanation = case.explain(self.method, search=self.flip)
            explained.append(msgspec.structs.replace(event, explanation=explanation))
        return explained


class _Case:
    """One trigger under study."""

    def __init__(self, pipeline: Pipeline, window: Window, trigger: Trigger, event: Event) -> None:
        self.predict = Memo(
            lambda variants: pipeline.classify(window, variants, [trigger.words.start])[:, 0]
        )
        self._window, self._event = window, event
        self._types, self._threshold = pipeline.config.types, pipeline.threshold
        self._class = trigger.type + FIRST_TYPE
        self._alone = window.mask_of(trigger.words)

    def explain(self, method: str, *, search: bool) -> Explanation:
        window, event, context = self._window, self._event, ~self._alone
        whole = self.predict(np.ones((1, len(window)), bool))[0]
        rivals = [
            int(label)
            for label in np.argsort(-whole)[: _RIVALS + 2]
            if label not in (self._class, INSIDE)
        ]
        decision = int(decide(whole, self._threshold))

        def log_odds(variants: Bools) -> Floats:
            logs = np.log(self.predict(variants).clip(min=1e-30))
            odds: Floats = logs[:, self._class] - logs[:, decision]
            return odds

        # A rejected type's probability is often too small to move, unlike its odds to the winner.
        weights = occlusion(self._score if event.detected else log_odds, context)
        parts = self._parts()
        explanation = Explanation(
            method=method,
            sentence=window.span(range(len(window))),
            parts=parts,
            words=tuple(
                WordWeight(
                    start=start, end=end, text=window.text[start:end], weight=_rounded(weight)
                )
                for start, end, weight, free in zip(
                    window.starts, window.ends, weights.tolist(), context, strict=True
                )
                if free
            ),
            word_unit="probability" if event.detected else "log-odds",
            flip=self._flip(weights if event.detected else -weights) if search else None,
            rivals=tuple(
                Rival(type=self._name(label), score=_rounded(whole[label]))
                for label in rivals[:_RIVALS]
            ),
        )
        if event.detected:
            enough = bool(self._holds(self._alone[None])[0])
            sentence = summary.why(event, explanation, alone_is_enough=enough, searched=search)
        else:
            sentence = summary.why_not(
                event,
                explanation,
                instead=self._name(decision),
                inside=decision == INSIDE,
                threshold=self._threshold,
            )
        return msgspec.structs.replace(explanation, summary=sentence)

    def _parts(self) -> tuple[Part, ...]:
        window, arguments = self._window, self._event.arguments
        groups = [
            window.mask_of(window.words_in(argument.start, argument.end)) for argument in arguments
        ]
        rest = ~np.any([self._alone, *groups], 0)
        *shares, rest_share = shapley(self._score, self._alone, np.stack([*groups, rest]))
        event = self._event
        return (
            Part(
                kind="trigger",
                start=event.start,
                end=event.end,
                text=event.text,
                weight=_rounded(self._score(self._alone[None])[0]),
            ),
            *(
                Part(
                    kind="argument",
                    role=a.role,
                    start=a.start,
                    end=a.end,
                    text=a.text,
                    weight=_rounded(share),
                )
                for a, share in zip(arguments, shares, strict=True)
            ),
            Part(kind="rest", weight=_rounded(rest_share)),
        )

    def _flip(self, weights: Floats) -> Flip | None:
        def flips(variants: Bools) -> Bools:
            changed: Bools = self._holds(variants) != self._event.detected
            return changed

        visible = smallest_flip(flips, weights, ~self._alone, self.predict.variants())
        if visible is None:
            return None
        after = self.predict(visible[None])[0]
        edges = np.flatnonzero(np.diff(visible, prepend=True, append=True)).reshape(-1, 2)
        return Flip(
            hidden=tuple(self._window.span(range(first, stop)) for first, stop in edges),
            becomes=self._name(int(decide(after, self._threshold))),
            score=_rounded(after[self._class]),
        )

    def _score(self, variants: Bools) -> Floats:
        return self.predict(variants)[:, self._class]

    def _holds(self, variants: Bools) -> Bools:
        holds: Bools = decide(self.predict(variants), self._threshold) == self._class
        return holds

    def _name(self, label: int) -> str | None:
        return None if label in (NO_EVENT, INSIDE) else self._types[label - FIRST_TYPE].name


def _rounded(value: float) -> float:
    return round(float(value), 4) + 0.0  # Adding zero turns -0.0 into 0.0.
