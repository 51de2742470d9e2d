"""Trigger saliency attribution (Algorithm 1) for one set of labels, kept in a cache folder."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from eventlens.locations import cache_folder
from eventlens.model.folder import ModelFolder
from eventlens.model.triggers import FIRST_TYPE
from eventlens.records import Document
from eventlens.saliency_ed.attribution.attributor import Attributor
from eventlens.saliency_ed.attribution.config import CLASSIFIER
from eventlens.saliency_ed.attribution.gradients import Attribution, AttributionRequest
from eventlens.saliency_ed.attribution.store import ArrayCache
from eventlens.saliency_ed.settings import SAMPLE, settings_of
from eventlens.text.windows import Bools, Floats, Window
from eventlens.training.examples import Example, ExampleMaker
from eventlens.training.job import TrainingJob
from eventlens.training.loop import choose_device
from eventlens.training.run import is_trained, train_network

_HEAD_RATE = 2.5  # Times a tagger's: a sentence has one label a type, where a tagger has many.
_log = logging.getLogger(__name__)


class Sample(NamedTuple):
    """A training sentence that holds some type, and that type's saliency in it."""

    window: Window
    triggers: Bools  # [words]
    saliency: Floats  # [words]
    attribution: Attribution

    @property
    def on_trigger(self) -> float:
        return float(self.saliency[self.triggers].sum())


def trained_attributor(job: TrainingJob, cache: Path | None) -> tuple[Attributor, ArrayCache]:
    """The job's sentence classifier, which is trained unless the cache has it, and its store."""
    settings = settings_of(job)
    classifier = replace(
        job.triggers_only(),
        architecture=CLASSIFIER,
        config_fields={"pooling": settings.pooling},
        settings=settings.of_member(
            masking=0.0,
            precision="float32",
            head_learning_rate=settings.head_learning_rate * _HEAD_RATE,
            epochs=settings.classifier_epochs or settings.epochs,
        ),
    )
    folder = (cache or cache_folder()) / classifier.fingerprint()[:16]
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    arrays = folder / "attributions.sqlite"
    if not is_trained(classifier, folder / CLASSIFIER):
        _log.info("Training a sentence classifier. Its results are kept in %s.", folder)
        arrays.unlink(missing_ok=True)
        train_network(classifier, folder / CLASSIFIER)
    store, device = ArrayCache(arrays), choose_device(settings.device).type
    model = ModelFolder(folder / CLASSIFIER)
    return Attributor(model, settings.attribution_options, store, device), store


class SaliencyStudy:
    """The saliency of each type's triggers, by the job's sentence classifier."""

    def __init__(self, job: TrainingJob, cache: Path | None, sample: int = SAMPLE) -> None:
        self.job, self.cache, self._sample = job.triggers_only(), cache, sample
        self.attributor, self.store = trained_attributor(job, cache)
        self.config = self.attributor.config

    def examples_of(self, documents: Sequence[Document]) -> list[Example]:
        """The windows that have trigger labels."""
        make = ExampleMaker(self.config, self.attributor.folder.splitter(), self.job.settings)
        return [example for example in make(documents) if example.teaches_triggers]

    @cached_property
    def examples(self) -> list[Example]:
        return self.examples_of(self.job.documents)

    @cached_property
    def dev(self) -> list[Example]:
        return self.examples_of(self.job.dev)

    def gold_types(self, examples: Sequence[Example]) -> Bools:
        """[examples, types]"""
        gold = np.zeros((len(examples), FIRST_TYPE + len(self.config.types)), bool)
        for row, example in zip(gold, examples, strict=True):
            row[example.classes.clip(min=0)] = True
        return gold[:, FIRST_TYPE:]

    def sampled(self, examples: Sequence[Example]) -> list[tuple[Example, tuple[int, ...]]]:
        """A seeded sample of each type's sentences: examples, with the types each is drawn for."""
        # One order serves all types, so that they share sentences and thus forward passes.
        random = np.random.default_rng(self.job.settings.seed)
        examples = [examples[n] for n in random.permutation(len(examples)).tolist()]
        gold = self.gold_types(examples)
        chosen = gold & (gold.cumsum(0) <= self._sample)
        return [
            (example, tuple(np.flatnonzero(drawn).tolist()))
            for example, drawn in zip(examples, chosen, strict=True)
            if drawn.any()
        ]

    @cached_property
    def samples(self) -> dict[str, list[Sample]]:
        """For each type, a sample of the training sentences that hold it."""
        asked = self.sampled(self.examples)
        answers = self.attributor.converged(
            [AttributionRequest(e.window, types) for e, types in asked]
        )
        samples: dict[str, list[Sample]] = {name: [] for name in self.config.type_names}
        for (example, types), attributions in zip(asked, answers, strict=True):
            for index, attribution in zip(types, attributions, strict=True):
                saliency = attribution.saliency(self.attributor.how.word_score)
                samples[self.config.types[index].name].append(
                    Sample(example.window, example.trigger_words(index), saliency, attribution)
                )
        return samples

    @cached_property
    def type_saliency(self) -> dict[str, float]:
        """Eq. 5. A type none of whose triggers could be tagged has none."""
        return {
            name: fmean(sample.on_trigger for sample in samples)
            for name, samples in self.samples.items()
            if samples
        }

    @property
    def median(self) -> float:
        """The paper's λ."""
        return median(self.type_saliency.values())
