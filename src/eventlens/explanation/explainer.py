"""The stage that explains events. The events of a window share passes of the network."""

from collections.abc import Sequence

import msgspec
import numpy as np

from eventlens.errors import UsageError
from eventlens.explanation import summary
from eventlens.explanation.event import EventExplainer
from eventlens.explanation.happened import happened_reasons
from eventlens.explanation.method import DEFAULT, OCCLUSION, Methods
from eventlens.explanation.probe import Memo, Predict
from eventlens.explanation.readings import read_without
from eventlens.explanation.roles import role_reasons, spans_to_hide
from eventlens.explanation.units import Units
from eventlens.model.label_counts import counts_of
from eventlens.model.triggers import FIRST_TYPE, Trigger
from eventlens.pipeline.runner import Pipeline, Tagged, WindowState
from eventlens.pipeline.stages import Arguments
from eventlens.records import Event, Explanation
from eventlens.text.windows import Bools, Floats, Window, overlap

_LONGEST_SHARED = 8  # Words. Few other events would hide the same longer span.


class Explain:
    """Gives each event its reason. With `flip`, it looks for the words that change the result."""

    def __init__(
        self, methods: Methods, name: str = DEFAULT, unit: str | None = None, *, flip: bool = True
    ) -> None:
        self.unit, self.method = methods.choose(name, unit), methods[name]
        self._methods, self._flip = methods, flip

    def __call__(self, pipeline: Pipeline, states: Sequence[WindowState]) -> None:
        busy = [state for state in states if state.events]
        if self.unit == "neuron":
            found = self._methods.neurons.explain(pipeline, self.method, busy)
        else:
            pairs = zip(busy, pipeline.tagged(busy), strict=True)
            found = [self._by_words(pipeline, *pair) for pair in pairs]
        for state, tagged, reasons in zip(busy, pipeline.tagged(busy), found, strict=True):
            state.events = [
                msgspec.structs.replace(
                    event, explanation=_with_examples(pipeline, reason, trigger, tagged)
                )
                for event, trigger, reason in zip(
                    state.events, state.triggers, reasons, strict=True
                )
            ]

    def at(
        self,
        pipeline: Pipeline,
        window: Window,
        words: range,
        types: Sequence[int] | None,
        *,
        arguments: bool,
    ) -> list[Event]:
        """The one answer for some words: their event if it is of one of `types`, or why not."""
        tagged = pipeline.tag(window)
        overlapping = (t for t in tagged.triggers if overlap(t.words, words))
        found = next(overlapping, None)
        trigger = tagged.trigger_at(words if found is None else found.words, types)
        detected = found is not None and found.type == trigger.type
        if self.unit == "neuron" and not detected:
            raise UsageError(
                f"neurons explain only events that were found. For why not, use {OCCLUSION}."
            )
        event = msgspec.structs.replace(pipeline.event(window, trigger), detected=detected)
        state = WindowState(window, (), tagged, [trigger], [event])
        return pipeline.apply([Arguments(), self] if arguments and detected else [self], [state])[0]

    def _by_words(
        self, pipeline: Pipeline, state: WindowState, tagged: Tagged
    ) -> list[Explanation]:
        window, counts = state.window, self._methods.label_counts
        # One pass with some words hidden shows their effect on every trigger of the window.
        firsts = [trigger.words.start for trigger in state.triggers]
        shared = Memo(lambda variants: pipeline.classify(window, variants, firsts))
        shared.remember(np.ones((1, len(window)), bool), tagged.probabilities[None, firsts])
        all_units = [
            Units(window, trigger, event, tagged.triggers)
            for trigger, event in zip(state.triggers, state.events, strict=True)
        ]
        hidden = list(map(spans_to_hide, state.events, all_units, strict=True))
        masked = read_without(pipeline, all_units, hidden, remove=False)
        happened = happened_reasons(pipeline, state.events, all_units, masked)
        reasons = []
        for index, (event, units) in enumerate(zip(state.events, all_units, strict=True)):
            words = (units.words[word] for word in units.trigger.words)
            start = Explanation(
                method=self.method.name,
                happened=happened[index],
                roles=tuple(role_reasons(pipeline, event, units, masked[index])),
                training=None if counts is None else counts_of(counts, words),
            )
            explainer = EventExplainer(
                pipeline, units, event, _probe(pipeline, units, shared, index)
            )
            reasons.append(explainer.explain(start, self.method, tagged.vectors, search=self._flip))
        return reasons


def _with_examples(
    pipeline: Pipeline, explanation: Explanation, trigger: Trigger, tagged: Tagged
) -> Explanation:
    if not (examples := pipeline.folder.near_examples(trigger, tagged.vectors)):
        return explanation
    sentence = f"{explanation.summary} {summary.of_examples(examples)}"
    return msgspec.structs.replace(explanation, summary=sentence, examples=examples)


def _probe(pipeline: Pipeline, units: Units, shared: Predict, column: int) -> Predict:
    """One trigger's probabilities. Passes that hide one word or phrase are `shared` by all."""
    window, first = units.window, units.trigger.words.start

    def predict(variants: Bools) -> Floats:
        gaps = (np.diff(variants, prepend=True) & ~variants).sum(1)
        common = (gaps <= 1) & ((~variants).sum(1) <= _LONGEST_SHARED)
        found = np.empty((len(variants), FIRST_TYPE + len(pipeline.config.types)), np.float32)
        if common.any():
            found[common] = shared(variants[common])[:, column]
        if not common.all():
            found[~common] = pipeline.classify(window, variants[~common], [first])[:, 0]
        return found

    return Memo(predict)
