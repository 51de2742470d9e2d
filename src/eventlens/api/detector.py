"""The object that `eventlens.load` returns."""

import logging
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import msgspec

from eventlens.analysis.diagnosis.findings import Diagnosis
from eventlens.analysis.results import COMPARED, Atlas, Comparison
from eventlens.api.spread import Work, spread
from eventlens.errors import UsageError, unknown
from eventlens.explanation.explainer import Explain
from eventlens.explanation.method import DEFAULT, Methods
from eventlens.extras import require
from eventlens.factuality import with_happened
from eventlens.incidents.records import Incidents
from eventlens.io.records import from_dict
from eventlens.model.config import ModelConfig
from eventlens.model.folder import BUILT_IN
from eventlens.pipeline.runner import BATCH, Pipeline, Stage, WindowState
from eventlens.pipeline.stages import Arguments, Stored, detection
from eventlens.pipeline.type_map import TypeMap, TypeMapSource
from eventlens.records import ANY_TYPE, Document, Event
from eventlens.saliency_ed.settings import SAMPLE
from eventlens.schemas.folder import SchemaFolder, open_model
from eventlens.schemas.schema import SchemaSource
from eventlens.scoring.evaluation import Evaluation, Evaluator, evaluate
from eventlens.tae.settings import FitSettings
from eventlens.tae.source import Neurons
from eventlens.text.windows import Splitter

Text = str | Document | Mapping[str, Any]
Types = str | Sequence[str] | None
SPAN = "^([0-9]{1,12}):([0-9]{1,12})$"
_log = logging.getLogger(__name__)


class Detector:
    """Finds and explains events. One detector may serve several threads at once.

    A text is a string, a `Document`, or a mapping with `text`, whose other fields pass through.
    """

    def __init__(self, pipeline: Pipeline, type_map: TypeMap | None = None) -> None:
        self._pipeline, self._type_map = pipeline, type_map
        self._methods = Methods(pipeline.folder, Neurons(pipeline.folder))
        self.path, self.name, self.device = (
            pipeline.folder.path,
            pipeline.folder.name,
            pipeline.device,
        )
        # The working folder may change before a worker loads the model.
        self._source = self.name and self.path.absolute()
        self.schema = pipeline.folder.schema if isinstance(pipeline.folder, SchemaFolder) else None
        self.threads, self.min_score = pipeline.threads, pipeline.threshold
        self.type_map = None if type_map is None else dict(type_map.names)

    def __repr__(self) -> str:
        return f"<eventlens.Detector {self.info.about.name!r}, {len(self.info.types)} types>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process, such as one of spaCy's, loads the same model with the same options."""
        return self._loader(self.name, self.threads), ()

    @property
    def info(self) -> ModelConfig:
        """The model's types, roles, training data and scores."""
        return self._pipeline.config

    @property
    def splitter(self) -> Splitter:
        """What cuts a text into the windows that the model reads."""
        return self._pipeline.splitter

    def detect(
        self,
        text: Text,
        *,
        type: Types = None,
        arguments: bool = True,
        hide: Sequence[tuple[int, int]] = (),
    ) -> Document:
        """The events in one text; with `type`, only those of that type or those types.

        `hide` masks the words at some offsets, as explanations do.
        """
        document = _document(text)
        _check_spans(document, *hide)
        [result] = self._pipeline.run([document], self._stages(type, arguments, hide))
        return self._renamed(result)

    def pipe(
        self, texts: Iterable[Text], *, type: Types = None, arguments: bool = True
    ) -> Iterator[Document]:
        """`detect` for many texts on all cores: lazy, in order, in flat memory."""
        here = partial(self._run, stages=self._stages(type, arguments))
        return self._spread(texts, here, "pipe", {"type": type, "arguments": arguments})

    def explain(
        self,
        text: Text,
        *,
        method: str = DEFAULT,
        unit: str | None = None,
        at: tuple[int, int] | None = None,
        type: Types = None,
        arguments: bool = True,
        flip: bool = True,
        hide: Sequence[tuple[int, int]] = (),
    ) -> Document:
        """The events in one text, each with its reason; with `type`, only those of its types.

        With `at`, the result holds one event for that span. If the span is no event, or none of
        `type`, that event has `detected` false and its explanation says why not. `hide` is as in
        `detect`.
        """
        document, pipeline = _document(text), self._pipeline
        _check_spans(document, *hide, *[at] if at else ())
        explain = Explain(self._methods, method, unit, flip=flip)
        if at is None:
            [result] = self._run([document], self._stages(type, arguments, hide), explain)
            return result
        types = self._types(type)
        start, end = at
        for window in pipeline.windows(document):
            words = window.words_in(start, end)
            if words and words.start in window.owned:
                hidden = pipeline.hiding(window, hide)
                answer = explain.at(pipeline, hidden, words, types, arguments=arguments)
                return self._renamed(document.with_events(answer))
        raise UsageError(
            f"{start}:{end} holds no word. Give the offsets of the trigger in question."
        )

    def explain_all(
        self,
        texts: Iterable[Text],
        *,
        method: str = DEFAULT,
        unit: str | None = None,
        type: Types = None,
        arguments: bool = True,
        flip: bool = True,
    ) -> Iterator[Document]:
        """`explain` for many texts on all cores: lazy, in order, in flat memory."""
        explain = Explain(self._methods, method, unit, flip=flip)
        here = partial(self._run, stages=self._stages(type, arguments), explain=explain)
        if explain.method.uses_all_cores:
            return here(_documents(texts))
        options = {"method": method, "unit": unit, "type": type, "arguments": arguments}
        cost = 2 if explain.unit == "neuron" else 15
        return self._spread(texts, here, "explain_all", options | {"flip": flip}, cost)

    def explain_stored(
        self,
        documents: Iterable[Document],
        *,
        method: str = DEFAULT,
        unit: str | None = None,
        flip: bool = True,
    ) -> Iterator[Document]:
        """Keep the events that this model found earlier in each document, and add their reasons.

        Events of a type that the model lacks are not in the result.
        """
        explain = Explain(self._methods, method, unit, flip=flip)
        if self._type_map is not None:
            raise UsageError("stored events must have the model's own types. Drop the type map.")
        return self._run(documents, [Stored()], explain)

    def incidents(
        self,
        documents: Iterable[Text],
        *,
        type: Types = None,
        date_column: str | None = None,
        date_order: str | None = None,
        stored: bool = False,
        explain: bool = False,
        vague: bool = False,
        progress: Callable[[str, int], object] = lambda unit, count: None,
    ) -> Incidents:
        """One row for each real incident that the documents report, in the order of the dates.

        A document's date is its field `date`, unless `date_column` names another. With `stored`,
        its own events are taken, and the model does not run. `explain` gives each mention its
        reason. `vague` keeps mentions that say too little to make a row.
        """
        # Importing the rules would slow the start of every other command.
        from eventlens.api.incidents import as_stored, is_needed, tabulate
        from eventlens.incidents.dates.column import DateColumn
        from eventlens.incidents.table import Tabulator

        wanted = [type] if isinstance(type, str) else list(type or ())
        if not stored:
            self._types(wanted)
        is_kept = cache(partial(is_needed, wanted=wanted, has_minor=self.schema is not None))
        names = self.type_map.values() if self.type_map else self.info.type_names

        def events(texts: Iterable[Document]) -> Iterable[Document]:
            if not stored:
                run = self.explain_all if explain else self.pipe
                return run(texts, type=list(filter(is_kept, names)))
            kept = as_stored(texts, self.info.types, is_kept)
            return self.explain_stored(kept) if explain else kept

        tabulator = Tabulator(wanted, vague=vague)
        dates = DateColumn(date_column, date_order, tabulator.skips)
        return tabulate(_documents(documents, labels=stored), events, tabulator, dates, progress)

    def complete(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Keep each document's own triggers, and predict their arguments and `happened`.

        Events of a type that the model lacks are not in the result.
        """
        return self._pipeline.run(documents, [Stored(), Arguments()], oracle=True)

    def evaluate(self, gold: Iterable[Document]) -> Evaluation:
        """Score the model on labelled documents."""
        [documents] = with_happened(list(gold))
        events = [event for document in documents for event in document.events]
        if self._type_map is not None:
            # Roles are not mapped, so only triggers are scored.
            found = self._pipeline.run(documents, detection(arguments=False), oracle=True)
            rename = self._type_map.spelled_as(event.type for event in events)
            return msgspec.structs.replace(evaluate(documents, map(rename, found)), arguments=None)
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
        pipeline, evaluator = self._pipeline, Evaluator()
        if not whole:
            return evaluate(
                documents, pipeline.run(documents, detection(arguments=False), oracle=True)
            )

        def both_ways(states: list[WindowState]) -> list[tuple[list[Event], list[Event]]]:
            given = pipeline.apply([Stored(), Arguments()], states)
            return list(zip(given, pipeline.apply(detection(arguments=True), states), strict=True))

        for truth, windows in pipeline.map(documents, both_ways, oracle=True):
            given, detected = (
                truth.with_events(e for of_window in windows for e in of_window[n]) for n in (0, 1)
            )
            evaluator.add(truth, detected, given)
        return evaluator.result()

    def diagnose(
        self,
        train: Iterable[Document],
        test: Iterable[Document],
        *,
        quick: bool = False,
        sample: int = SAMPLE,
        cache: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> Diagnosis:
        """Which types fail on `test`, and why. Saliency comes from `sample` sentences a type.

        A `quick` diagnosis has no saliency, and needs no PyTorch. `options` are those of
        `eventlens diagnose`, such as `epochs` and `baseline`.
        """
        if not quick:
            require("train", "diagnose without --quick")
        if sample < 1:
            raise UsageError(f"sample is {sample}. Give 1 or more.")
        from eventlens.analysis.diagnosis.diagnose import diagnose

        folder = None if cache is None else Path(cache)
        return diagnose(
            self._pipeline,
            list(train),
            list(test),
            quick=quick,
            cache=folder,
            sample=sample,
            **options,
        )

    def compare(
        self,
        texts: Iterable[Text],
        *,
        methods: Sequence[str] | None = None,
        unit: str | None = None,
        limit: int = COMPARED,
    ) -> Comparison:
        """Each explainer's faithfulness, sparsity and cost on `limit` of the events in `texts`."""
        require("train", "compare")
        if limit < 1:
            raise UsageError(f"limit is {limit}. Give 1 or more.")
        from eventlens.analysis.comparison import compare

        return compare(self._pipeline, self._methods, list(_documents(texts)), methods, unit, limit)

    def fit(self, texts: Iterable[Text], **options: Any) -> dict[str, float]:
        """Fit TAE and DiffMask, and store them in the model's folder. Returns held-out figures.

        `options` are those of `eventlens fit`.
        """
        require("train", "fit")
        settings, folder = FitSettings(**options), self._pipeline.folder
        if self.schema is not None:
            raise UsageError("a schema uses its model's explainers. Load the model alone to fit.")
        if folder.path is BUILT_IN:
            raise UsageError("the built-in model comes fitted. To fit it anew, load a copy of it.")
        from eventlens.tae.fitting.fit import fit

        fitted = fit(self._pipeline, list(_documents(texts)), settings)
        fitted.save(folder)
        self._methods = Methods(folder, Neurons(folder))
        return fitted.description.figures

    def atlas(self, texts: Iterable[Text], **options: Any) -> Atlas:
        """What the neurons stand for, on the events in `texts`. `options`: `limit`, `groups`."""
        require("train", "atlas")
        settings = FitSettings(**options)
        from eventlens.analysis.atlas import atlas

        return atlas(self._pipeline, list(_documents(texts)), settings)

    def _loader(self, model: str | Path | None, threads: int) -> Callable[[], Detector]:
        names = "schema", "min_score", "type_map", "device"
        options = {name: getattr(self, name) for name in names}
        return partial(load, model, threads=threads, **options)

    def _spread(
        self,
        texts: Iterable[Text],
        here: Callable[[Iterable[Document]], Iterator[Document]],
        verb: str,
        options: dict[str, Any],
        cost: int = 1,
    ) -> Iterator[Document]:
        documents, pipeline = _documents(texts), self._pipeline
        # A GPU is shared, and so are the cores by a model whose features need PyTorch.
        if self.threads == 1 or self.device != "cpu" or pipeline.features or pipeline.is_oracle:
            return here(documents)
        work = Work(self._loader(self._source, 1), self.info.checksums, verb, options)
        return spread(documents, here, work, workers=self.threads, cost=cost)

    def _stages(
        self, types: Types, arguments: bool, hide: Sequence[tuple[int, int]] = ()
    ) -> list[Stage]:
        return detection(arguments=arguments, types=self._types(types), hide=hide)

    def _run(
        self, documents: Iterable[Document], stages: list[Stage], explain: Explain | None = None
    ) -> Iterator[Document]:
        if explain is None:
            return map(self._renamed, self._pipeline.run(documents, stages))
        explained = self._pipeline.run(
            documents,
            [*stages, explain],
            threads=1 if explain.method.uses_all_cores else None,
            batch=BATCH if explain.unit == "neuron" else 1,  # Words take many passes each.
        )
        return map(self._renamed, explained)

    def _types(self, wanted: Types) -> list[int] | None:
        """The model's indices for types that are named as results name them; None for all."""
        index = self._pipeline.type_index
        if not wanted and wanted != "":
            return None if self.type_map is None else [index[name] for name in self.type_map]
        reported = self.type_map or {name: name for name in index}
        names = [wanted] if isinstance(wanted, str) else wanted or ()
        if foreign := [name for name in names if name not in reported.values()]:
            raise unknown("event type", foreign[0], dict.fromkeys(reported.values()))
        return [index[internal] for internal, name in reported.items() if name in names]

    def _renamed(self, document: Document) -> Document:
        return document if self._type_map is None else self._type_map(document)


def load(
    model: str | os.PathLike[str] | None = None,
    *,
    schema: SchemaSource | None = None,
    threads: int | None = None,
    min_score: float | None = None,
    type_map: TypeMapSource | None = None,
    device: str = "cpu",
) -> Detector:
    """Load the built-in model, a model folder, or a model from the Hugging Face hub.

    `schema` gives the types to find: a TOML file, a ready schema's name, or a mapping.
    `threads` defaults to all cores. `min_score` replaces the threshold that was chosen on dev.
    `type_map` renames the types of the events that are found, and leaves out the rest.
    `device` may be "cuda", where ONNX Runtime has that.
    """
    folder = open_model(model, schema)
    pipeline = Pipeline(folder, threads=threads, min_score=min_score, device=device)
    if device == "cuda" and any(network.config.precision == "int8" for network in folder.networks):
        _log.warning("This model is in int8, which runs more slowly with CUDA than without.")
    return Detector(
        pipeline, None if type_map is None else TypeMap.load(type_map, folder.config.type_names)
    )


def parse_span(option: str, value: str) -> tuple[int, int]:
    """START:END as two offsets."""
    if match := re.fullmatch(SPAN, value):
        return int(match[1]), int(match[2])
    raise UsageError(f"{option} {value}: not two offsets. Write START:END, such as 15:21.")


def _documents(texts: Iterable[Text], *, labels: bool = False) -> Iterable[Document]:
    if isinstance(texts, str | Document | Mapping):
        raise UsageError("this takes many texts, but got one. Put it in a list.")
    return (
        _document(text, f"text {number}", labels=labels) for number, text in enumerate(texts, 1)
    )


def _document(text: Text, origin: str = "the text", *, labels: bool = False) -> Document:
    if isinstance(text, Document):
        return text
    if isinstance(text, str):
        return Document(text)
    if isinstance(text, Mapping):
        return from_dict(text, origin, labels=labels)
    raise UsageError(
        f'{origin} is a {type(text).__name__}. Give a string, or a mapping with "text".'
    )


def _check_spans(document: Document, *spans: tuple[int, int]) -> None:
    for start, end in spans:
        if not 0 <= start < end <= len(document.text):
            raise UsageError(
                f"{start}:{end} is no span of a text of {len(document.text)} characters. "
                "Count code points from 0, the end excluded."
            )
