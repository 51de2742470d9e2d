"""From labelled documents to a finished model folder."""

import hashlib
import logging
import os
import random
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from eventlens.data.records import ANY_TYPE, Document
from eventlens.detection import folder as files
from eventlens.detection.folder import About, Dataset, EventType
from eventlens.errors import InputError, UsageError
from eventlens.learning.assembly import assemble
from eventlens.learning.examples import Example, ExampleMaker
from eventlens.learning.export import export
from eventlens.learning.loop import fit
from eventlens.learning.settings import Settings

CHECKPOINT = "checkpoint.safetensors"
_log = logging.getLogger(__name__)


def train(
    data: Mapping[str, Sequence[Document]],
    output: str | os.PathLike[str],
    *,
    dev: Sequence[Document] | None = None,
    settings: Settings | None = None,
    types: Sequence[EventType] = (),
    overwrite: bool = False,
) -> Path:
    """Train on named sets of documents and write a model folder. Repeat the call to resume.

    Without `dev`, a tenth of the data is set aside. `types` gives definitions for `info`.
    """
    settings, folder = settings or Settings(), Path(output)
    _check_folder(folder, overwrite)
    documents = [document for part in data.values() for document in part]
    if not settings.freeze_triggers and all(
        e.type == ANY_TYPE for d in documents for e in d.events
    ):
        raise InputError(f'{", ".join(data)}: no labelled trigger to learn from. Add "events".')
    if dev is None:
        documents, dev = set_aside(documents, settings.seed)
        _log.info("No --dev given: %d documents are set aside for it.", len(dev))
    if not any(document.events for document in dev):
        raise InputError(
            "the dev data has no event to choose an epoch by. Give a --dev file with some."
        )

    network, config, splitter = assemble(documents, settings, types)

    def examples_of(part: Sequence[Document], name: str) -> list[Example]:
        make = ExampleMaker(config, splitter, settings)
        useful = [e for e in make(part) if e.events or e.teaches_triggers]
        for line in make.account.lines():
            _log.warning("In the %s data, %s.", name, line)
        if not useful:
            raise InputError(
                f"the {name} data teaches nothing. "
                "With --freeze-triggers it needs arguments or `happened`."
            )
        return useful

    examples, dev_examples = examples_of(documents, "training"), examples_of(dev, "dev")
    _log.info(
        "%d sentences, %d types, %d roles.",
        len(examples),
        len(config.types),
        len(config.role_names),
    )
    folder.mkdir(parents=True, exist_ok=True)
    fitted = fit(
        network,
        config,
        examples,
        dev_examples,
        settings=settings,
        checkpoint_path=folder / CHECKPOINT,
        fingerprint=_fingerprint(settings, documents, dev),
    )
    scores = fitted.validation.scores
    run = msgspec.structs.asdict(settings) | {
        "epochs": fitted.epochs,
        "best_epoch": fitted.best_epoch,
    }
    about = About(
        name=folder.resolve().name,
        licence=config.about.licence,
        credit=config.about.credit,
        data=(*config.about.data, *(_dataset(name, part) for name, part in data.items())),
        scores={"dev": {task: round(score, 1) for task, score in scores.items()}},
        training=(*config.about.training, {k: _public(v) for k, v in run.items() if v is not None}),
    )
    _log.info("Keeping epoch %d. Exporting to ONNX in %s.", fitted.best_epoch, fitted.precision)
    config = msgspec.structs.replace(
        config, about=about, precision=fitted.precision, **fitted.validation.thresholds
    )
    export(network, config, splitter.tokenizer, folder)
    (folder / CHECKPOINT).unlink()
    return folder


def set_aside(documents: Sequence[Document], seed: int) -> tuple[list[Document], list[Document]]:
    """Split off a tenth as dev. Documents of one `group`, or with one text, stay together."""
    keys = [str(_group_of(document)) for document in documents]
    with_events = sorted(
        {key for key, document in zip(keys, documents, strict=True) if document.events}
    )
    if len(with_events) < 2:
        raise InputError(
            "too few labelled documents to set some aside for dev. Add more, or give --dev."
        )
    without = sorted(set(keys).difference(with_events))
    choose = random.Random(seed).sample
    held = {
        *choose(with_events, max(1, len(with_events) // 10)),
        *choose(without, len(without) // 10),
    }
    return (
        [document for key, document in zip(keys, documents, strict=True) if key not in held],
        [document for key, document in zip(keys, documents, strict=True) if key in held],
    )


def _group_of(document: Document) -> object:
    group = document.extra.get("group")
    return document.text if group is None else group


def _check_folder(folder: Path, overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder}: is a file. Name a folder for the model.")
    if not overwrite and (taken := [name for name in files.FILES if (folder / name).exists()]):
        raise UsageError(
            f"{folder}: already holds {taken[0]}. Name a new folder, or add --overwrite."
        )


def _dataset(name: str, documents: Sequence[Document]) -> Dataset:
    return Dataset(name, len(documents), sum(len(document.events) for document in documents))


def _public(value: object) -> object:
    """Models get shared, so a local path is recorded by its last part alone."""
    return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value


def _fingerprint(settings: Settings, *parts: Sequence[Document]) -> str:
    digest = hashlib.sha256(msgspec.json.encode(msgspec.structs.replace(settings, device="auto")))
    for part in parts:
        for document in part:
            digest.update(ascii((document.text, document.labelled, document.events)).encode())
        digest.update(b"\0")
    return digest.hexdigest()
