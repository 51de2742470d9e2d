"""`train`."""

from collections.abc import Callable
from typing import Any

import click

from eventlens.doors import training
from eventlens.doors.cli.messages import say
from eventlens.learning.settings import DEFAULT_ENCODER, DEFAULT_LAYERS, Settings

_Command = Callable[..., None]


def _setting(flag: str, kind: type, help: str) -> Callable[[_Command], _Command]:
    """The option for a field of `Settings`, with that field's default."""
    default = getattr(Settings(), flag.split("/")[0].removeprefix("--").replace("-", "_"))
    return click.option(
        flag, type=kind, is_flag=kind is bool, default=default, show_default=True, help=help
    )


@click.command(epilog="DATA is a labelled JSON Lines file, or a folder of them.")
@click.argument("data", nargs=-1, required=True)
@click.option("--output", "-o", required=True, metavar="DIR", help="The model folder to write.")
@click.option("--dev", multiple=True, metavar="DATA", help="Dev labels. Default: a tenth of DATA.")
@click.option("--overwrite", is_flag=True, help="Replace a model that is already in DIR.")
@_setting("--encoder", str, f"Default: {DEFAULT_LAYERS} layers of {DEFAULT_ENCODER}.")
@_setting("--architecture", str, "The kind of network.")
@_setting("--layers", int, "Keep only this many of the encoder's layers.")
@_setting("--trigger-layers", int, "Layers for triggers; the others run only for events.")
@_setting("--start-from", str, 'A model folder, or "builtin", to start from.')
@_setting("--freeze-triggers", bool, "With --start-from: learn only roles and `happened`.")
@_setting("--partial-triggers/--no-partial-triggers", bool, "Learn from incomplete documents too.")
@_setting("--epochs", int, "Default: 4, and up to 30 for small data.")
@_setting("--learning-rate", float, "The encoder's. Default: 2e-4, or 5e-5 for a large one.")
@_setting("--head-learning-rate", float, "The heads'.")
@_setting("--batch-pieces", int, "Pieces in a batch.")
@_setting("--masking", float, "Share of sentences with hidden words.")
@_setting("--rare-weight", float, "Extra weight for rare types, from 0 (none) to 1.")
@_setting("--precision", str, "int8, float32, or auto: int8 unless that hurts on dev.")
@_setting("--seed", int, "The same seed gives the same model.")
@_setting("--device", str, "auto, cpu or cuda.")
def train(
    data: tuple[str, ...], output: str, dev: tuple[str, ...], overwrite: bool, **settings: Any
) -> None:
    """Train a model on your labels. Repeat the command to resume."""
    training.train(
        data, output, dev=dev or None, settings=Settings(**settings), overwrite=overwrite
    )
    say(f'Done. Try: eventlens explain --model {output} --text "..."')
