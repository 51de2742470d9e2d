"""`diagnose`."""

import sys
from collections.abc import Sequence
from typing import Any

import click

from eventlens.doors.cli import options
from eventlens.doors.cli.messages import say
from eventlens.doors.detector import load
from eventlens.doors.studies import Study, check_report_path, write_study, write_view
from eventlens.formats.jsonl import to_json
from eventlens.formats.sources import read
from eventlens.learning.settings import SAMPLE

_report = click.option("--output", "-o", metavar="OUT", help="A .html report, or a .json file.")


@click.command(epilog="TRAIN and GOLD are labelled files, or folders of them.")
@click.argument("train", nargs=-1, required=True)
@click.option("--test", required=True, metavar="GOLD", help="Labels that the model has not seen.")
@options.model
@_report
@options.json
@click.option("--sample", default=SAMPLE, show_default=True, help="Sentences a type for saliency.")
@options.setting("--epochs", int, "Of the sentence classifier. Default: by the size of TRAIN.")
@options.setting("--seed", int, "For the classifier and the sample.")
@options.setting("--device", str, "auto, cpu or cuda.")
@options.attribution
def diagnose(
    train: tuple[str, ...],
    test: str,
    model: str | None,
    output: str | None,
    as_json: bool,
    **more: Any,
) -> None:
    """Show which event types fail, and why. A repeated run reuses its results."""
    _check(output, [*train, test])
    detector = load(model)
    _show(
        detector.diagnose(read(*train, labels=True), read(test, labels=True), **more),
        output,
        as_json,
    )


def _check(output: str | None, inputs: Sequence[str]) -> None:
    if output is not None:
        check_report_path(output, inputs)


def _show(study: Study, output: str | None, as_json: bool) -> None:
    if output is not None:
        write_study(study, output)
        say(f"Wrote {output}.")
    if as_json:
        print(to_json(study.to_dict()))
    elif output is None:
        write_view(study, sys.stdout, html=False)
