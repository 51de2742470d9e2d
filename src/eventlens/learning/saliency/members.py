"""Trains SaliencyED's two detectors, and writes the folder that joins them."""

import logging
import random
import shutil
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import msgspec

from eventlens.data.records import ANY_TYPE, Event
from eventlens.detection import folder as files
from eventlens.detection.config import About, Features, ModelConfig
from eventlens.detection.ensemble import Ensemble
from eventlens.detection.folder import CLASSIFIER, MEMBERS, ModelFolder
from eventlens.detection.pipeline import Informant, Pipeline
from eventlens.errors import UsageError
from eventlens.learning.examples import ExampleMaker
from eventlens.learning.export import describe
from eventlens.learning.lesson import Lesson
from eventlens.learning.run import about, is_trained, train_network
from eventlens.learning.saliency.split import halves
from eventlens.learning.saliency.study import Study
from eventlens.learning.settings import Settings
from eventlens.learning.validation import best_for_triggers
from eventlens.scoring.evaluation import evaluate

UNDIVIDED = "undivided"  # The tagger whose dev scores make the `dev-f1` split.
_log = logging.getLogger(__name__)


def train_ensemble(lesson: Lesson, folder: Path, cache_folder: Path | None) -> None:
    """A member that an earlier run finished is kept."""
    settings = lesson.settings
    study = cache(partial(Study, lesson, cache_folder))
    # An older ensemble stays whole and in use until this one is finished.
    work = folder / "unfinished"
    members, informants = [], None
    for number, (name, types) in enumerate(_divide(lesson, work, study).items()):
        features = _features(settings, study, for_context=number == 1)
        seed = (settings.seed + number * (settings.split == "none")) % 2**32
        own = replace(
            lesson.relabelled(partial(_of_types, types)),
            settings=settings.of_member(seed=seed),
            features=features,
        )
        informed = features is not None and features.need_saliency
        informants = study().informants if informed else informants
        if not is_trained(own, work / name):
            _log.info("Training the %s detector, for %d types.", name, len(types))
            train_network(own, work / name, study().informants if informed else (None, None))
        members.append(ModelFolder(work / name))
    if informants:
        shutil.copytree(study().attributor.folder.path, work / CLASSIFIER, dirs_exist_ok=True)
    config = _joined(lesson, folder, members, informants and informants[1])
    files.clear(folder)
    for part in (*config.members, *([CLASSIFIER] if informants else [])):
        (work / part).replace(folder / part)
    describe(config, folder)
    shutil.rmtree(work)


def _divide(lesson: Lesson, work: Path, study: Callable[[], Study]) -> dict[str, set[str]]:
    """Each member's name and types. The second member is the one that is given evidence."""
    settings = lesson.settings
    counts = Counter(event.type for document in lesson.documents for event in document.events)
    names = sorted(set(counts) - {ANY_TYPE})
    if settings.split == "none":
        return dict.fromkeys(MEMBERS[2:], set(names))  # noqa: RUF024
    if len(names) < 2:
        raise UsageError("one event type cannot be split. Use --architecture tagger.")
    draw = random.Random(settings.seed).random
    measures: dict[str, Callable[[], dict[str, float]]] = {
        "saliency": lambda: study().type_saliency,
        "count": lambda: dict(counts),
        "random": lambda: {name: draw() for name in names},
        "dev-f1": lambda: _dev_f1(lesson, work / UNDIVIDED),
    }
    values = measures[settings.split]()
    if unmeasured := [name for name in names if name not in values]:
        _log.warning(
            "%d types, such as %s, have no %s to split by, and count as 0.",
            len(unmeasured),
            unmeasured[0],
            settings.split,
        )
    parts = halves({name: values.get(name, 0) for name in names})
    return dict(
        zip(MEMBERS[:2] if settings.split == "saliency" else MEMBERS[2:], parts, strict=True)
    )


def _dev_f1(lesson: Lesson, folder: Path) -> dict[str, float]:
    plain = replace(lesson.triggers_only(), settings=lesson.settings.of_member())
    if not is_trained(plain, folder):
        _log.info("Training an undivided detector, whose dev scores make the split.")
        train_network(plain, folder)
    found = Pipeline(ModelFolder(folder)).detect_all(plain.dev, arguments=False)
    return {name: s.f1 for name, s in evaluate(plain.dev, found).types.items() if s.gold}


def _of_types(types: Collection[str], events: Iterable[Event]) -> Iterable[Event]:
    """To one detector, the other's triggers are no events (the paper's footnote 5)."""
    return (event for event in events if event.type in types or event.type == ANY_TYPE)


def _features(
    settings: Settings, study: Callable[[], Study], *, for_context: bool
) -> Features | None:
    full, embeddings = settings.architecture == "saliency-full", settings.saliency_embeddings
    evidence = settings.evidence or ("salient" if full else "none")
    features = msgspec.convert(
        {
            "saliency_embeddings": full if embeddings is None else embeddings,
            "evidence": evidence if for_context else "none",
            "masked_attention": settings.masked_attention and for_context,
        },
        Features,
    )
    if not features.need_saliency:
        return None if features == Features() else features
    return msgspec.structs.replace(
        features, salient_from=study().median, attribution=settings.attributing
    )


def _joined(
    lesson: Lesson, folder: Path, members: list[ModelFolder], inform: Informant | None
) -> ModelConfig:
    """The ensemble's own description, with the threshold at which the union does best on dev."""
    first, last = members[0].config, members[-1].config
    types = {t.name: t for member in reversed(members) for t in member.config.types}
    config = msgspec.structs.replace(
        first,
        architecture=lesson.settings.architecture,
        members=tuple(member.path.name for member in members),
        features=None,
        precision=first.precision if first.precision == last.precision else "float32",
        knows_happened=first.knows_happened or last.knows_happened,
        fingerprint=lesson.fingerprint(),
        checksums={
            f"{m.path.name}/{files.CONFIG}": files.checksum(m.path / files.CONFIG) for m in members
        },
        types=tuple(types[name] for name in sorted(types)),
    )
    # The second member's features decide whether the dev windows are given gold arguments.
    seen_as = msgspec.structs.replace(config, features=last.features)
    make = ExampleMaker(seen_as, members[0].splitter(), lesson.settings, inform)
    dev, ensemble = (
        [e for e in make(lesson.dev) if e.teaches_triggers],
        Ensemble(config, members, "cpu"),
    )
    f1, threshold = best_for_triggers([(e, ensemble.tag(e.window)[0]) for e in dev])
    _log.info("The two together, on dev: triggers %.1f", f1)
    start = lesson.settings.starting_model()
    card = about(lesson, folder, start.config.about if start else About(), {"triggers": f1}, {})
    return msgspec.structs.replace(config, threshold=threshold, about=card)
