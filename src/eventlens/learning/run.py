"""Trains one network and writes its model folder."""

import logging
from collections.abc import Sequence
from pathlib import Path

import msgspec

from eventlens.data.records import Document
from eventlens.detection import folder as files
from eventlens.detection.config import About
from eventlens.detection.folder import ModelFolder
from eventlens.detection.pipeline import Informant
from eventlens.errors import InputError, ModelError
from eventlens.learning import candidates
from eventlens.learning.assembly import assemble
from eventlens.learning.examples import Example, ExampleMaker
from eventlens.learning.export import export
from eventlens.learning.lesson import Lesson
from eventlens.learning.loop import fit

CHECKPOINT = "checkpoint.safetensors"
_log = logging.getLogger(__name__)


def train_network(
    lesson: Lesson, folder: Path, informants: Sequence[Informant | None] = (None, None)
) -> None:
    """`informants` give clues to the training windows and to the dev windows."""
    settings = lesson.settings
    network, config, splitter = assemble(lesson)

    def examples_of(part: Sequence[Document], name: str, inform: Informant | None) -> list[Example]:
        make = ExampleMaker(config, splitter, settings, inform)
        useful = [e for e in make(part) if e.events or e.teaches_triggers]
        make.account.report(f"In the {name} data")
        if not useful:
            raise InputError(
                f"the {name} data teaches nothing. "
                "With --freeze-triggers it needs arguments or `happened`."
            )
        return useful

    examples = examples_of(lesson.documents, "training", informants[0])
    dev = examples_of(lesson.dev, "dev", informants[1])
    _log.info(
        "%d sentences, %d types, %d roles.",
        len(examples),
        len(config.types),
        len(config.role_names),
    )
    scores = {}
    if config.markers:
        config = msgspec.structs.replace(config, candidates=candidates.seen_triggers(examples))
        examples = candidates.per_candidate(examples, config.candidates)
        examples = candidates.with_fewer_negatives(examples, settings.seed)
        whole, dev = dev, candidates.per_candidate(dev, config.candidates)
        scores["recall ceiling"] = ceiling = candidates.recall_ceiling(whole, dev)
        _log.warning("Only words seen as triggers are candidates: %.1f%% of dev's.", ceiling)
    folder.mkdir(parents=True, exist_ok=True)
    fingerprint = lesson.fingerprint()
    fitted = fit(
        network,
        config,
        examples,
        dev,
        settings=settings,
        checkpoint_path=folder / CHECKPOINT,
        fingerprint=fingerprint,
    )
    _log.info("Keeping epoch %d. Saving it in %s.", fitted.best_epoch, fitted.precision)
    scores = fitted.validation.scores | scores
    run = {"epochs": fitted.epochs, "best_epoch": fitted.best_epoch}
    config = msgspec.structs.replace(
        config,
        about=about(lesson, folder, config.about, scores, run),
        fingerprint=fingerprint,
        precision=fitted.precision,
        **fitted.validation.thresholds,
    )
    export(network, config, splitter.tokenizer, folder)
    (folder / CHECKPOINT).unlink()


def is_trained(lesson: Lesson, folder: Path) -> bool:
    """Whether the folder holds the whole result of this very lesson."""
    try:
        return (folder / files.CONFIG).exists() and (
            ModelFolder(folder).config.fingerprint == lesson.fingerprint()
        )
    except ModelError:
        return False


def about(
    lesson: Lesson, folder: Path, start: About, scores: dict[str, float], run: dict[str, int]
) -> About:
    """The model card's facts: those of the model that it started from, and this run's."""
    options = lesson.settings.in_effect() | run
    return About(
        name=folder.resolve().name,
        licence=start.licence,
        credit=start.credit,
        data=(*start.data, *lesson.datasets),
        scores={"dev": {task: round(score, 1) for task, score in scores.items()}},
        training=(*start.training, {name: _public(value) for name, value in options.items()}),
    )


def _public(value: object) -> object:
    """Models get shared, so a local path is recorded by its last part alone."""
    return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value
