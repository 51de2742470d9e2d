"""`evaluate` and `info`."""

import sys
from typing import Any

import click
import msgspec

from eventlens.api.detector import load
from eventlens.cli import options
from eventlens.errors import InputError, UsageError, unknown
from eventlens.io.feed import read
from eventlens.io.jsonl import to_json
from eventlens.schemas.folder import open_model
from eventlens.scoring import evaluation


@click.command(epilog="GOLD is an annotation file in any format, or a folder of them.")
@click.argument("gold")
@options.model
@options.schema
@click.option("--predictions", metavar="FILE", help="Score this output of `detect` instead.")
@options.min_score
@options.type_map
@options.reading
@options.threads
@options.json
def evaluate(
    gold: str,
    model: str | None,
    schema: str | None,
    predictions: str | None,
    min_score: float | None,
    type_map: str | None,
    reading: dict[str, Any],
    threads: int | None,
    as_json: bool,
) -> None:
    """Score a model, or stored predictions, on exact spans."""
    documents = read(gold, labels=True, **reading)
    if predictions is None:
        detector = load(
            model, schema=schema, threads=threads, min_score=min_score, type_map=type_map
        )
        result = detector.evaluate(documents)
    elif {model, schema, min_score, type_map} == {None}:
        result = evaluation.evaluate(
            documents, read(predictions, labels=True, trigger_labels=reading["trigger_labels"])
        )
    else:
        raise UsageError(
            "--predictions runs no model. "
            "Drop it, or --model, --schema, --min-score and --type-map."
        )
    if not result.documents:
        raise InputError(f"{gold}: holds no document. Give an annotation file.")
    if as_json:
        print(to_json(result.to_dict()))
    else:
        from eventlens.views import tables

        tables.write_evaluation(result, sys.stdout)


@click.command()
@options.model
@options.schema
@click.option(
    "--type", "names", multiple=True, metavar="T", help="Show this type. May be repeated."
)
@options.json
def info(model: str | None, schema: str | None, names: tuple[str, ...], as_json: bool) -> None:
    """Show a model's types, roles, training data and scores."""
    config = open_model(model, schema).config
    if foreign := [name for name in names if name not in config.type_names]:
        raise unknown("event type", foreign[0], config.type_names)
    types = [each for each in config.types if each.name in names or not names]
    if as_json:
        print(to_json(msgspec.structs.replace(config, types=tuple(types)).to_dict()))
        return

    from eventlens.views import tables

    if not names and schema is None:
        tables.write_info(config, sys.stdout)
    else:
        tables.write_types(types, sys.stdout)
