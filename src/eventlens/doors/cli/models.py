"""`train`, `evaluate` and `info`."""

import sys
from typing import Annotated

import msgspec
import typer

from eventlens.detection.folder import ModelFolder
from eventlens.doors import training
from eventlens.doors.cli.messages import say
from eventlens.doors.cli.options import Json, MinScore, Model, Threads
from eventlens.doors.detector import load
from eventlens.errors import InputError, UsageError, unknown
from eventlens.formats.jsonl import to_json
from eventlens.formats.sources import read
from eventlens.learning.settings import DEFAULT_ENCODER, DEFAULT_LAYERS, Settings
from eventlens.scoring import evaluation

_DEFAULTS = Settings()


def train(
    data: Annotated[
        list[str], typer.Argument(metavar="DATA...", help="Labelled JSON Lines files or folders.")
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="DIR", help="The model folder to write.")
    ],
    dev: Annotated[
        list[str] | None,
        typer.Option(
            metavar="DATA",
            help="Labels to choose the epoch and thresholds by. Default: a tenth of DATA.",
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"A Hugging Face encoder. Default: {DEFAULT_LAYERS} layers of {DEFAULT_ENCODER}.",
        ),
    ] = None,
    architecture: Annotated[
        str, typer.Option(metavar="NAME", help="The kind of network.")
    ] = _DEFAULTS.architecture,
    layers: Annotated[
        int | None, typer.Option(metavar="N", help="Keep only the encoder's first N layers.")
    ] = None,
    trigger_layers: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Find triggers with N layers; the others run only for roles and `happened`.",
        ),
    ] = None,
    start_from: Annotated[
        str | None, typer.Option(metavar="M", help='A model folder, or "builtin", to start from.')
    ] = None,
    freeze_triggers: Annotated[
        bool,
        typer.Option(
            "--freeze-triggers", help="With --start-from: learn only roles and `happened`."
        ),
    ] = False,
    partial_triggers: Annotated[
        bool, typer.Option(help='Whether documents with "labelled": false teach triggers too.')
    ] = _DEFAULTS.partial_triggers,
    epochs: Annotated[
        int | None, typer.Option(metavar="N", help="Default: 4, and up to 30 for small data.")
    ] = None,
    learning_rate: Annotated[
        float | None,
        typer.Option(metavar="R", help="The encoder's. Default: 2e-4, or 5e-5 for a large one."),
    ] = None,
    head_learning_rate: Annotated[
        float, typer.Option(metavar="R", help="The heads'.")
    ] = _DEFAULTS.head_learning_rate,
    batch_pieces: Annotated[
        int, typer.Option(metavar="N", help="Pieces in a batch.")
    ] = _DEFAULTS.batch_pieces,
    masking: Annotated[
        float, typer.Option(metavar="P", help="Share of sentences with hidden words.")
    ] = _DEFAULTS.masking,
    rare_weight: Annotated[
        float, typer.Option(metavar="P", help="Extra weight for rare types, from 0 (none) to 1.")
    ] = _DEFAULTS.rare_weight,
    precision: Annotated[
        str,
        typer.Option(metavar="NAME", help="int8, float32, or auto: int8 unless that hurts on dev."),
    ] = _DEFAULTS.precision,
    seed: Annotated[
        int, typer.Option(metavar="N", help="The same seed gives the same model.")
    ] = _DEFAULTS.seed,
    device: Annotated[
        str, typer.Option(metavar="NAME", help="auto, cpu or cuda.")
    ] = _DEFAULTS.device,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a model that is already in DIR.")
    ] = False,
) -> None:
    """Train a model on your labels. Repeat an interrupted command to resume it."""
    given = locals()
    settings = Settings(**{name: given[name] for name in Settings.__struct_fields__})
    training.train(data, output, dev=dev or None, settings=settings, overwrite=overwrite)
    say(f'Done. Try: eventlens explain --model {output} --text "..."')


def evaluate(
    gold: Annotated[
        str, typer.Argument(metavar="GOLD", help="A labelled JSON Lines file or folder.")
    ],
    model: Model = None,
    predictions: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Score this output of `detect` instead of running a model."
        ),
    ] = None,
    min_score: MinScore = None,
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Score a model, or stored predictions, on exact spans."""
    documents = read(gold, labels=True)
    if predictions is None:
        result = load(model, threads=threads, min_score=min_score).evaluate(documents)
    elif model is None and min_score is None:
        result = evaluation.evaluate(documents, read(predictions, labels=True))
    else:
        raise UsageError(
            "--predictions runs no model. Drop --model and --min-score, or drop --predictions."
        )
    if not result.documents:
        raise InputError(f"{gold}: holds no document. Give labelled JSON Lines.")
    if json:
        print(to_json(result.to_dict()))
    else:
        from eventlens.views import tables

        tables.write_evaluation(result, sys.stdout)


def info(
    model: Model = None,
    event_type: Annotated[
        str | None, typer.Option("--type", metavar="TYPE", help="Show only this type.")
    ] = None,
    json: Json = False,
) -> None:
    """Show a model's types, roles, training data and scores."""
    config = ModelFolder(model).config
    if event_type is not None and event_type not in config.type_names:
        raise unknown("event type", event_type, config.type_names)
    types = [each for each in config.types if event_type in (None, each.name)]
    if json:
        described = {"types": [msgspec.structs.asdict(each) for each in types]}
        print(to_json(msgspec.structs.asdict(config) | described))
        return

    from eventlens.views import tables

    if event_type is None:
        tables.write_info(config, sys.stdout)
    else:
        tables.write_types(types, sys.stdout)
