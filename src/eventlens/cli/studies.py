"""`diagnose`, `compare`, `fit` and `atlas`."""

import os
import sys
from collections.abc import Sequence
from typing import Any

import click

from eventlens.analysis.results import COMPARED
from eventlens.api.detector import load
from eventlens.api.studies import StudyResult, report_format, write_study, write_view
from eventlens.cli import options
from eventlens.cli.job import check_output
from eventlens.cli.messages import say
from eventlens.explanation.method import METHODS
from eventlens.io.earlier_output import remember
from eventlens.io.feed import read
from eventlens.io.jsonl import to_json
from eventlens.io.sources import find_sources
from eventlens.saliency_ed.settings import SAMPLE
from eventlens.tae.settings import FitSettings

_report = click.option("--output", "-o", metavar="OUT", help="A .html report, or a .json file.")
_data = click.argument("data", nargs=-1, required=True)
_DEFAULTS = FitSettings()
_limit = click.option(
    "--limit", default=_DEFAULTS.limit, show_default=True, help="Events to study."
)
_groups = click.option("--groups", default=_DEFAULTS.groups, show_default=True, help="Of neurons.")
_DATA_HELP = "DATA is text in any form that `detect` reads. It needs no labels."


@click.command(epilog="TRAIN and GOLD are labelled files, or folders of them.")
@click.argument("train", nargs=-1, required=True)
@click.option(
    "--test",
    required=True,
    multiple=True,
    metavar="GOLD",
    help="Labels that the model has not seen.",
)
@options.model
@options.schema
@_report
@options.overwrite
@options.json
@click.option("--quick", is_flag=True, help="No saliency: takes seconds, and needs no PyTorch.")
@click.option("--sample", default=SAMPLE, show_default=True, help="Sentences a type for saliency.")
@options.setting("--epochs", int, "Of the sentence classifier. Default: by the size of TRAIN.")
@options.setting("--seed", int, "For the classifier and the sample.")
@options.setting("--device", str, "auto, cpu or cuda.")
@options.attribution
@options.reading
def diagnose(
    train: tuple[str, ...],
    test: tuple[str, ...],
    model: str | None,
    schema: str | None,
    output: str | None,
    overwrite: bool,
    as_json: bool,
    reading: dict[str, Any],
    **more: Any,
) -> None:
    """Show which event types fail, and why. A repeated run reuses its results."""
    _check(output, [*train, *test], overwrite)
    detector = load(model, schema=schema)
    _show(
        detector.diagnose(
            read(*train, labels=True, **reading), read(*test, labels=True, **reading), **more
        ),
        output,
        as_json,
    )


@click.command(epilog=_DATA_HELP)
@_data
@options.model
@options.schema
@click.option(
    "--methods", multiple=True, metavar="A,B", help=f"Of: {', '.join(METHODS)}. Default: all."
)
@options.unit
@click.option("--limit", default=COMPARED, show_default=True, help="Events to explain.")
@_report
@options.overwrite
@options.json
@options.reading
def compare(
    data: tuple[str, ...],
    model: str | None,
    schema: str | None,
    methods: tuple[str, ...],
    output: str | None,
    overwrite: bool,
    as_json: bool,
    reading: dict[str, Any],
    **more: Any,
) -> None:
    """Measure how faithful, sparse and costly each explainer is on your model and text."""
    _check(output, data, overwrite)
    _show(
        load(model, schema=schema).compare(
            read(*data, **reading), methods=options.names(methods) or None, **more
        ),
        output,
        as_json,
    )


@click.command(epilog=_DATA_HELP)
@_data
@click.option("--model", "-m", required=True, metavar="M", help="The model folder to add to.")
@_limit
@_groups
@click.option("--keep", default=_DEFAULTS.keep, show_default=True, help="Open gates' share.")
@click.option("--hold", default=_DEFAULTS.hold, show_default=True, help="Of the score, to keep.")
@click.option("--divergence", type=float, help="Instead, keep enough to hold KL within this.")
@click.option("--words/--no-words", default=True, help="Fit DiffMask on words too.")
@click.option("--support", default=_DEFAULTS.support, help="model, or paper for Eq. 7 as printed.")
@options.reading
def fit(data: tuple[str, ...], model: str, reading: dict[str, Any], **more: Any) -> None:
    """Fit TAE and DiffMask to a model, once, so that `explain` can use them."""
    if figures := load(model).fit(read(*data, labels=None, **reading), **more):
        say("; ".join(f"{name}: {value:g}" for name, value in figures.items()) + ".")
    method = "tae" if figures else "diffmask"
    say(f'Done. Try: eventlens explain --model {model} --method {method} --text "..."')


@click.command(epilog=_DATA_HELP)
@_data
@options.model
@options.schema
@_limit
@_groups
@_report
@options.overwrite
@options.json
@options.reading
def atlas(
    data: tuple[str, ...],
    model: str | None,
    schema: str | None,
    output: str | None,
    overwrite: bool,
    as_json: bool,
    reading: dict[str, Any],
    **more: Any,
) -> None:
    """Show what a model's neurons stand for: types, triggers or roles."""
    _check(output, data, overwrite)
    _show(
        load(model, schema=schema).atlas(read(*data, labels=None, **reading), **more),
        output,
        as_json,
    )


def _check(output: str | None, inputs: Sequence[str], overwrite: bool) -> None:
    """A study is long, so its path is checked before it starts."""
    if output is not None:
        report_format(output)
        check_output(
            output, find_sources(inputs) if os.path.isfile(output) else [], "study", overwrite
        )


def _show(study: StudyResult, output: str | None, as_json: bool) -> None:
    if output is not None:
        write_study(study, output)
        remember(output, "study")
        say(f"Wrote {output}.")
    if as_json:
        print(to_json(study.to_dict()))
    elif output is None:
        write_view(study, sys.stdout, html=False)
