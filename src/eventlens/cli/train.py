"""`train`."""

from typing import Any

import click

from eventlens.api import training
from eventlens.cli import options
from eventlens.cli.messages import say
from eventlens.saliency_ed.settings import Settings
from eventlens.training.settings import DEFAULT_ENCODER, DEFAULT_LAYERS, trainable


@click.command(epilog="DATA is an annotation file in any format, or a folder of them.")
@click.argument("data", nargs=-1, required=True)
@click.option("--output", "-o", required=True, metavar="DIR", help="The model folder to write.")
@click.option("--dev", multiple=True, metavar="DATA", help="Dev labels. Default: a tenth of DATA.")
@click.option("--overwrite", is_flag=True, help="Replace a model that is already in DIR.")
@options.setting("--encoder", str, f"Default: {DEFAULT_LAYERS} layers of {DEFAULT_ENCODER}.")
@options.setting("--architecture", str, f"One of: {', '.join(trainable())}.")
@options.setting("--layers", int, "Keep only this many of the encoder's layers.")
@options.setting("--trigger-layers", int, "Layers for triggers; the others run only for events.")
@options.setting("--start-from", str, 'A model folder, or "builtin", to start from.')
@options.setting("--schema", str, "A schema whose types, examples and definitions to start from.")
@options.setting("--freeze-triggers", bool, "With --start-from: learn only roles and `happened`.")
@options.setting(
    "--partial-triggers/--no-partial-triggers", bool, "Learn from incomplete documents too."
)
@options.setting("--epochs", int, "Default: 4, and up to 30 for small data.")
@options.setting("--learning-rate", float, "The encoder's. Default: 2e-4, or 5e-5 for a large one.")
@options.setting("--head-learning-rate", float, "The heads'.")
@options.setting("--batch-pieces", int, "Pieces in a batch.")
@options.setting("--masking", float, "Share of sentences with hidden words.")
@options.setting("--rare-weight", float, "Extra weight for rare types, from 0 (none) to 1.")
@options.setting("--calibrate/--no-calibrate", bool, "Make scores mean what they say, on dev.")
@options.setting("--precision", str, "int8, float32, or auto: int8 unless that hurts on dev.")
@options.setting("--seed", int, "The same seed gives the same model.")
@options.setting("--device", str, "auto, cpu or cuda.")
@options.setting("--split", str, "SaliencyED: saliency, random, count, dev-f1, or none.")
@options.setting(
    "--saliency-embeddings/--no-saliency-embeddings", bool, "SaliencyED. On in saliency-full."
)
@options.setting("--evidence", str, "SaliencyED: salient (saliency-full's), none, gold-arguments.")
@options.setting("--masked-attention", bool, "SaliencyED: hide a word from its own attention.")
@options.setting("--salient-from", float, "SaliencyED: a word's threshold; 0 takes the paper's λ.")
@options.setting("--training-saliency", str, "SaliencyED: out-of-fold, in-sample or gold.")
@options.setting("--saliency-dropout", float, "SaliencyED: share of sentences without saliency.")
@options.setting("--classifier-epochs", int, "SaliencyED. Default: as --epochs.")
@options.attribution
@options.reading
def train(
    data: tuple[str, ...],
    output: str,
    dev: tuple[str, ...],
    overwrite: bool,
    cache: str | None,
    reading: dict[str, Any],
    **settings: Any,
) -> None:
    """Train a model on your labels. Repeat the command to resume."""
    training.train(
        data,
        output,
        dev=dev or None,
        settings=Settings(**settings),
        overwrite=overwrite,
        cache=cache,
        **reading,
    )
    say(f'Done. Try: eventlens explain --model {output} --text "..."')
