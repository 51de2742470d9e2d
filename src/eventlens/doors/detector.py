"""The object that `eventlens.load` returns."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from eventlens.analysis.findings import Diagnosis
from eventlens.data.records import ANY_TYPE, Document
from eventlens.detection.folder import ModelConfig, ModelFolder
from eventlens.detection.pipeline import Pipeline
from eventlens.doors.extras import require_train
from eventlens.errors import UsageError
from eventlens.explanation.case import Paths
from eventlens.explanation.explainer import INTEGRATED_GRADIENTS, Explainer
from eventlens.formats import jsonl
from eventlens.learning.settings import SAMPLE
from eventlens.scoring.evaluation import Evaluation, Evaluator

Text = str | Document | Mapping[str, Any]
_log = logging.getLogger(__name__)


class Detector:
    """Finds and explains events. One detector may serve several threads at once.

    A text is a string, a `Document`, or a mapping with `text`, whose other fields pass through.
    """

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline

    def __repr__(self) -> str:
        return f"<eventlens.Detector {self.info.about.name!r}, {len(self.info.types)} types>"

    @property
    def info(self) -> ModelConfig:
        """The model's types, roles, training data and scores."""
        return self._pipeline.config

    def detect(
        self, text: Text, *, arguments: bool = True, hide: Sequence[tuple[int, int]] = ()
    ) -> Document:
        """The events in one text. `hide` masks the words at some offsets, as explanations do."""
        document = _document(text)
        for span in hide:
            _check_span(document, span)
        pipeline = self._pipeline
        [result] = pipeline.run(
            [document],
            lambda _: (
                lambda window: pipeline.detect(pipeline.hiding(window, hide), arguments=arguments)
            ),
        )
        return result

    def pipe(self, texts: Iterable[Text], *, arguments: bool = True) -> Iterator[Document]:
        """`detect` for many texts on all cores: lazy, in order, in flat memory."""
        return self._pipeline.detect_all(_documents(texts), arguments=arguments)

    def explain(
        self,
        text: Text,
        *,
        method: str = "occlusion",
        at: tuple[int, int] | None = None,
        type: str | None = None,
        arguments: bool = True,
        flip: bool = True,
    ) -> Document:
        """The events in one text, each with its reason; with `type`, only those of that type.

        With `at`, the result holds one event for that span. If the span is no event, or none of
        `type`, that event has `detected` false and its explanation says why not.
        """
        document = _document(text)
        if at is None:
            [result] = self.explain_all(
                [document], method=method, type=type, arguments=arguments, flip=flip
            )
            return result
        start, end = _check_span(document, at)
        explainer = self._explainer(method, type, arguments, flip)
        for window in self._pipeline.windows(document):
            words = window.words_in(start, end)
            if words and words.start in window.owned:
                return document.with_events(explainer.at(window, start, end))
        raise UsageError(
            f"{start}:{end} holds no word. Give the offsets of the trigger in question."
        )

    def explain_all(
        self,
        texts: Iterable[Text],
        *,
        method: str = "occlusion",
        type: str | None = None,
        arguments: bool = True,
        flip: bool = True,
    ) -> Iterator[Document]:
        """`explain` for many texts on all cores: lazy, in order, in flat memory."""
        explainer = self._explainer(method, type, arguments, flip)
        threads = None if explainer.paths is None else 1  # PyTorch spreads over the cores itself.
        return self._pipeline.run(
            _documents(texts), lambda _: explainer.events, chunk=1, threads=threads
        )

    def complete(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Keep each document's own triggers, and predict their arguments and `happened`.

        Events of a type that the model lacks are not in the result.
        """
        return self._pipeline.run(documents, self._pipeline.given_triggers, oracle=True)

    def evaluate(self, gold: Iterable[Document]) -> Evaluation:
        """Score the model on labelled documents."""
        documents = list(gold)
        events = [event for document in documents for event in document.events]
        foreign = Counter(
            e.type for e in events if e.type != ANY_TYPE and e.type not in self._pipeline.type_index
        )
        if foreign:
            _log.warning(
                "%d gold events have a type that the model lacks, such as %s. They count as "
                "missed, and are left out of the scores given gold triggers.",
                foreign.total(),
                foreign.most_common(1)[0][0],
            )
        whole = self.info.reads_events and any(
            e.arguments or e.happened is not None for e in events
        )
        given = self.complete(documents) if whole else (None for _ in documents)
        evaluator = Evaluator()
        found = self._pipeline.detect_all(documents, arguments=whole, oracle=True)
        for triple in zip(documents, found, given, strict=True):
            evaluator.add(*triple)
        return evaluator.result()

    def diagnose(
        self,
        train: Iterable[Document],
        test: Iterable[Document],
        *,
        sample: int = SAMPLE,
        cache: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> Diagnosis:
        """Which types fail on `test`, and why. Saliency comes from `sample` sentences a type.

        `options` are those of `eventlens diagnose`, such as `epochs` and `baseline`.
        """
        require_train("diagnose")
        if sample < 1:
            raise UsageError(f"sample is {sample}. Give 1 or more.")
        from eventlens.analysis.diagnosis import diagnose

        folder = None if cache is None else Path(cache)
        return diagnose(
            self._pipeline, list(train), list(test), cache=folder, sample=sample, **options
        )

    def _explainer(self, method: str, type: str | None, arguments: bool, flip: bool) -> Explainer:
        paths = self._gradients if method == INTEGRATED_GRADIENTS else None
        return Explainer(self._pipeline, method, type, arguments, flip, paths)

    @cached_property
    def _gradients(self) -> Paths:
        require_train(f"the method {INTEGRATED_GRADIENTS}")
        from eventlens.learning.gradients import Gradients

        return Gradients(self._pipeline.folder)


def load(
    model: str | os.PathLike[str] | None = None,
    *,
    threads: int | None = None,
    min_score: float | None = None,
) -> Detector:
    """Load the built-in model, a model folder, or a model from the Hugging Face hub.

    `threads` defaults to all cores. `min_score` replaces the threshold that was chosen on dev.
    """
    folder, inform = ModelFolder(model), None
    if classifier := folder.classifier():
        require_train(f"{folder.path} reads word saliency, which")
        from eventlens.learning.saliency.attributor import Attributor

        inform = Attributor(*classifier)
    return Detector(Pipeline(folder, threads=threads, min_score=min_score, inform=inform))


def _documents(texts: Iterable[Text]) -> Iterator[Document]:
    if isinstance(texts, str | Document | Mapping):
        raise UsageError("this takes many texts, but got one. Put it in a list.")
    return (_document(text, f"text {number}") for number, text in enumerate(texts, 1))


def _document(text: Text, origin: str = "the text") -> Document:
    if isinstance(text, Document):
        return text
    if isinstance(text, str):
        return Document(text)
    if isinstance(text, Mapping):
        return jsonl.from_dict(text, origin, labels=False)
    raise UsageError(
        f'{origin} is a {type(text).__name__}. Give a string, or a mapping with "text".'
    )


def _check_span(document: Document, span: tuple[int, int]) -> tuple[int, int]:
    start, end = span
    if not 0 <= start < end <= len(document.text):
        raise UsageError(
            f"{start}:{end} is no span of a text of {len(document.text)} characters. "
            "Count code points from 0, the end excluded."
        )
    return span
