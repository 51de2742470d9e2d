"""Explanations by neurons, and TAE's three stages (Guan et al., 2023, Fig. 6)."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from eventlens.explanation import summary
from eventlens.explanation.method import Method
from eventlens.explanation.probe import Memo, rounded
from eventlens.model.triggers import FIRST_TYPE, Trigger
from eventlens.pipeline.runner import Pipeline, Tagged, WindowState
from eventlens.records import Argument, Candidate, Event, Explanation, Span, Structure, Support
from eventlens.tae.candidates import Active, Structures
from eventlens.tae.fitted import TAE, FittedExplainers
from eventlens.tae.gates import rebuilt
from eventlens.tae.naming import Firing, Names
from eventlens.tae.neurons import Head, NeuronSubject
from eventlens.tae.paths import path_of
from eventlens.text.windows import Floats, Window

_ROLES_FROM = 0.1  # The score from which a rival's roles are filled, which takes another pass.
_LISTED = 10  # Neurons, for a method that makes no selection.


class _Instance(NamedTuple):
    """An event with its window, and what the tagger gave its trigger."""

    window: Window
    trigger: Trigger
    event: Event
    vector: Floats  # [neurons]
    scores: Floats  # [types]


_Filled = Mapping[Trigger, tuple[Argument, ...]]


class NeuronExplainer:
    """TAE needs a pass of the tagger for each argument, and of the reader for the rivals."""

    def __init__(self, head: Head, fitted: FittedExplainers) -> None:
        self._head, self._names = head, Names(fitted)
        self._structures = Structures(head, fitted.arrays["spread"])
        self._groups, self._tae = fitted.arrays["group"], fitted.network(TAE)
        # Threads that all make many small NumPy calls lose more to Python's lock than they gain.
        self._small_steps = threading.Lock()

    def __call__(
        self, pipeline: Pipeline, method: Method, states: Sequence[WindowState]
    ) -> list[list[Explanation]]:
        tagged = pipeline.tagged(states)
        windows = list(map(_instances, states, tagged, strict=True))
        if method.name != TAE:
            with self._small_steps:
                return [
                    [_explanation(method.name, i, self._kept(pipeline, method, i)) for i in window]
                    for window in windows
                ]
        hidden = [_without_each_argument(pipeline, window) for window in windows]
        with self._small_steps:
            active = [
                [self._structures.active(i.vector, i.scores, i.trigger.type) for i in window]
                for window in windows
            ]
        filled = _rivals_arguments(pipeline, windows, active, tagged)
        with self._small_steps:
            return [
                [
                    self._by_tae(pipeline, method, instance, hidden[w][e], active[w][e], filled[w])
                    for e, instance in enumerate(window)
                ]
                for w, window in enumerate(windows)
            ]

    def _by_tae(
        self,
        pipeline: Pipeline,
        method: Method,
        instance: _Instance,
        hidden: Sequence[Floats],
        active: Sequence[Active],
        filled: _Filled,
    ) -> Explanation:
        firing = self._names.firing(instance.vector, instance.event.type, instance.event.text)
        support = self._support(pipeline, instance, hidden, firing)
        structure = replace(
            self._kept(pipeline, method, instance, firing),
            candidates=tuple(
                self._candidate(pipeline, instance, a, firing, filled) for a in active
            ),
            support=tuple(sorted(support, key=lambda path: -path.weight)),
        )
        return _explanation(TAE, instance, structure)

    def _kept(
        self, pipeline: Pipeline, method: Method, instance: _Instance, firing: Firing | None = None
    ) -> Structure:
        head, (_, trigger, event, vector, _) = self._head, instance
        ranking = method.rank(NeuronSubject(head, vector, trigger.type + FIRST_TYPE).query())
        size = _LISTED if ranking.selection is None else int(ranking.selection.sum())
        kept = np.argsort(-ranking.weights, kind="stable")[:size]
        only_kept = head.mean.copy()
        only_kept[kept] = vector[kept]
        network = self._tae if method.name == TAE else {}
        after = head(rebuilt(network, head.mean, only_kept))[FIRST_TYPE:]
        if firing is None:
            firing = self._names.firing(vector, event.type, event.text)
        return Structure(
            trigger=Span(start=event.start, end=event.end, text=event.text),
            type=event.type,
            candidates=(),
            neurons=self._names.neurons(kept, ranking.weights[kept], firing),
            of=len(vector),
            scale=ranking.scale or "probability",
            score=rounded(after[trigger.type]),
            likeliest=pipeline.config.types[after.argmax()].name,
            support=(),
        )

    def _candidate(
        self,
        pipeline: Pipeline,
        instance: _Instance,
        active: Active,
        firing: Firing,
        filled: _Filled,
    ) -> Candidate:
        name, arguments = pipeline.config.types[active.type].name, instance.event.arguments
        if active.type != instance.trigger.type:
            firing = self._names.firing(instance.vector, name, "")
            arguments = filled.get(Trigger(instance.trigger.words, active.type), ())
        return Candidate(
            type=name,
            group=int(np.bincount(self._groups[active.firing], minlength=1).argmax()),
            firing=len(active.firing),
            of=self._structures.size,
            concepts=self._names.concepts(active.firing, firing),
            score=rounded(instance.scores[active.type]),
            arguments=arguments,
        )

    def _support(
        self, pipeline: Pipeline, instance: _Instance, hidden: Sequence[Floats], firing: Firing
    ) -> Iterator[Support]:
        event, label = instance.event, instance.trigger.type + FIRST_TYPE
        for argument, without in zip(event.arguments, hidden, strict=True):
            if (path := path_of(self._head, label, instance.vector, without)) is not None:
                neurons = self._names.neurons(path.neurons, path.carried, firing)
                rival = path.rival - FIRST_TYPE
                yield Support(
                    kind="argument",
                    role=argument.role,
                    start=argument.start,
                    end=argument.end,
                    text=argument.text,
                    weight=rounded(path.effect),
                    neurons=self._names.with_role(neurons, event.type, argument.role),
                    restored=rounded(path.restored),
                    rival=pipeline.config.types[rival].name if rival >= 0 else None,
                )


def _instances(state: WindowState, tagged: Tagged) -> list[_Instance]:
    scores = tagged.probabilities[:, FIRST_TYPE:]
    return [
        _Instance(state.window, trigger, event, tagged.vectors[first + 1], scores[first])
        for trigger, event in zip(state.triggers, state.events, strict=True)
        for first in [trigger.words.start]
    ]


def _without_each_argument(
    pipeline: Pipeline, instances: Sequence[_Instance]
) -> list[list[Floats]]:
    """For each event of one window, its trigger's vector with each argument hidden in turn."""
    window, firsts = instances[0].window, [i.trigger.words.start for i in instances]
    visible = [
        ~window.mask_of(window.words_in(a.start, a.end)) | window.mask_of(i.trigger.words)
        for i in instances
        for a in i.event.arguments
    ]
    passes = Memo(lambda variants: pipeline.vectors(window, variants, firsts))
    found = iter(passes(np.stack(visible)) if visible else ())
    return [[next(found)[column] for _ in i.event.arguments] for column, i in enumerate(instances)]


def _rivals_arguments(
    pipeline: Pipeline,
    windows: Sequence[Sequence[_Instance]],
    active: Sequence[Sequence[Sequence[Active]]],
    tagged: Sequence[Tagged],
) -> list[_Filled]:
    """For each window. A rival's roles are filled only where the event's own are."""
    rivals = [
        [
            Trigger(i.trigger.words, other.type)
            for i, others in zip(window, of_window, strict=True)
            for other in others
            if i.event.arguments
            and other.type != i.trigger.type
            and i.scores[other.type] >= _ROLES_FROM
        ]
        for window, of_window in zip(windows, active, strict=True)
    ]
    read = pipeline.network.read(
        list(zip(rivals, (result.vectors for result in tagged), strict=True))
    )
    return [
        {
            rival: pipeline.arguments(window[0].window, rival, details.arguments)
            for rival, details in zip(asked, found, strict=True)
        }
        for window, asked, found in zip(windows, rivals, read, strict=True)
    ]


def _explanation(method: str, instance: _Instance, structure: Structure) -> Explanation:
    window, shown = instance.window, instance.window.source.shown
    # Only the words are needed from the clean text, and moving the rest there takes long.
    paths = (
        replace(
            path, text=shown(Span(start=path.start or 0, end=path.end or 0, text=path.text)).text
        )
        for path in structure.support
    )
    event = replace(instance.event, text=shown(structure.trigger).text)
    clean = replace(structure, support=tuple(paths))
    return Explanation(
        method=method,
        summary=summary.by_neurons(event, clean, has_paths=method == TAE),
        sentence=window.span(range(len(window))),
        structure=structure,
    )
