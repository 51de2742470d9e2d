"""From labelled documents to a finished model folder."""

import logging
import os
import pkgutil
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from eventlens.errors import InputError, UsageError
from eventlens.factuality import with_happened
from eventlens.model import folder as files
from eventlens.model.config import Dataset, EventType
from eventlens.model.label_counts import added, count_labels, load_counts, save_counts
from eventlens.records import ANY_TYPE, Document
from eventlens.schemas.schema import Schema, read_schema
from eventlens.training.job import FEWEST_DEV_EVENTS, TrainingJob, count_events, set_aside
from eventlens.training.settings import BUILT_IN_NAME, DEFAULT_LAYERS, TrainingSettings
from eventlens.training.validation import DEFAULT_THRESHOLDS

_TYPES_SHOWN = 8
_FEW_EVENTS = 2000
_CHECKED = 100  # Without dev, int8 is checked on this many training documents.
_log = logging.getLogger(__name__)


def train(
    data: Mapping[str, Sequence[Document]],
    output: str | os.PathLike[str],
    *,
    dev: Sequence[Document] | None = None,
    settings: TrainingSettings,
    types: Sequence[EventType] = (),
    overwrite: bool = False,
    cache: Path | None = None,
) -> Path:
    """Train on named sets of documents and write a model folder. Repeat the call to resume.

    Without `dev`, a tenth is set aside if that is enough. `types` gives definitions for `info`.
    """
    folder = Path(output)
    _check_folder(folder, overwrite)
    documents = [document for part in data.values() for document in part]
    if not settings.freeze_triggers and all(
        e.type == ANY_TYPE for d in documents for e in d.events
    ):
        raise InputError(f'{", ".join(data)}: no labelled trigger to learn from. Add "events".')
    _say_what_was_read(documents)
    documents, given = with_happened(documents, dev or ())
    documents, held_out = _split(documents, None if dev is None else given, settings.seed)

    if settings.schema is not None:
        schema = read_schema(settings.schema)
        examples = _examples_of(schema, documents)
        data, documents = {**data, f"the schema {schema.name}": examples}, documents + examples
    datasets = tuple(Dataset(name, len(part), count_events(part)) for name, part in data.items())
    job = TrainingJob(
        documents,
        held_out or [document for document in documents if document.events][:_CHECKED],
        _with_start(settings, documents),
        datasets,
        types,
        cache=cache,
        has_dev=bool(held_out),
    )
    if not job.config_class.LEARNS_ARGUMENTS:
        events = [event for document in documents for event in document.events]
        if unused := sum(bool(e.arguments) or e.happened is not None for e in events):
            _log.warning(
                "%s learns triggers alone: the arguments and `happened` of %d events are "
                "left out. Another architecture learns them.",
                settings.architecture,
                unused,
            )
        job = job.triggers_only()
    counts = _label_counts(job)  # The new model may take the place of the one it starts from.
    pkgutil.resolve_name(str(job.config_class.TRAINER))(job, folder)
    if counts is not None:
        save_counts(counts, folder)
    return folder


def _examples_of(schema: Schema, documents: Sequence[Document]) -> list[Document]:
    """A schema's examples as documents. A type that nothing labels cannot be trained."""
    examples = [each.labelled(entry.name) for entry in schema.types for each in entry.examples]
    labelled = {event.type for document in (*documents, *examples) for event in document.events}
    if missing := [entry.name for entry in schema.types if entry.name not in labelled]:
        _log.warning(
            "The new model will lack %s: neither the data nor the schema has an example.",
            ", ".join(missing),
        )
    return examples


def _split(
    documents: list[Document], dev: list[Document] | None, seed: int
) -> tuple[list[Document], list[Document]]:
    """Training and dev documents. A tenth is set aside only if it is enough to choose by."""
    if dev is not None and not count_events(dev):
        raise InputError("the dev data has no event. Give a --dev file with some, or none.")
    rest, held_out = documents, dev
    if held_out is None:
        with suppress(InputError):  # There is only one document to learn from.
            rest, held_out = set_aside(documents, seed)
    if held_out and count_events(held_out) >= FEWEST_DEV_EVENTS:
        if dev is None:
            _log.info("No --dev given: %d documents are set aside for it.", len(held_out))
        return rest, held_out
    _log.warning(
        "%s too few to choose an epoch or a threshold by, which takes %d events. So the last epoch "
        "is kept, scores are not calibrated, and events are reported from %g.",
        f"The {count_events(dev)} events of dev are"
        if dev
        else "All labels are used for training, and there is no dev score. A tenth would be",
        FEWEST_DEV_EVENTS,
        DEFAULT_THRESHOLDS["threshold"],
    )
    return documents, dev or []


def _label_counts(job: TrainingJob) -> Mapping[str, Mapping[str, int]] | None:
    """Frozen triggers were learned from the starting model's labels alone."""
    start = job.settings.starting_model()
    earlier = load_counts(start.path) if start else None
    if job.settings.freeze_triggers:
        return earlier
    types = {event.type for document in job.documents for event in document.events}
    return added(count_labels(job.documents), earlier or {}, types)


def _with_start(settings: TrainingSettings, documents: Sequence[Document]) -> TrainingSettings:
    """Few labels of the built-in model's own types go further from it than from the encoder."""
    chosen = (
        settings.start_from,
        settings.schema,
        settings.encoder,
        settings.layers,
        settings.trigger_layers,
    )
    types = [e.type for document in documents for e in document.events if e.type != ANY_TYPE]
    if any(chosen) or settings.architecture != "tagger" or len(types) > _FEW_EVENTS:
        return settings
    known = set(files.ModelFolder().config.type_names)
    if 2 * sum(name in known for name in types) < len(types):
        return settings
    _log.warning(
        "Starting from the built-in model, which has most of these types. Its licence, CC BY-SA "
        "4.0, passes to yours, and it has seen MAVEN's and FrameNet's training text. "
        "--layers %d starts from the plain encoder instead.",
        DEFAULT_LAYERS,
    )
    return msgspec.structs.replace(settings, start_from=BUILT_IN_NAME)


def _say_what_was_read(documents: Sequence[Document]) -> None:
    events = [event for document in documents for event in document.events]
    types = Counter(event.type for event in events if event.type != ANY_TYPE)
    _log.info(
        "Read %d documents, %d events and %d arguments. Types: %s%s.",
        len(documents),
        len(events),
        sum(len(event.arguments) for event in events),
        ", ".join(f"{name} {count}" for name, count in types.most_common(_TYPES_SHOWN)),
        f" and {len(types) - _TYPES_SHOWN} more" if len(types) > _TYPES_SHOWN else "",
    )


def _check_folder(folder: Path, overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder}: is a file. Name a folder for the model.")
    names = (*files.FILES, *files.subfolders())
    if not overwrite and (taken := [name for name in names if (folder / name).exists()]):
        raise UsageError(
            f"{folder}: already holds {taken[0]}. Name a new folder, or add --overwrite."
        )
