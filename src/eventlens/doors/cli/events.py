"""`detect` and `explain`."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from eventlens.doors.cli import options
from eventlens.doors.cli.job import Job
from eventlens.doors.detector import Detector, load
from eventlens.explanation.methods import METHODS, OCCLUSION

_INPUT_HELP = "INPUT is text, JSON Lines, a table, an annotation file, a folder, or - for a pipe."


def _on_texts(command: Callable[..., None]) -> click.Command:
    """Make a command of a function that takes a job and a detector, and then its own options."""

    @click.command(epilog=_INPUT_HELP)
    @click.argument("inputs", nargs=-1, metavar="[INPUT]...")
    @click.option("--text", "-t", multiple=True, metavar="T", help="A text. May be repeated.")
    @click.option("--output", "-o", metavar="OUT", help="A .jsonl, .csv, .html or .parquet file.")
    @options.model
    @click.option("--no-arguments", is_flag=True, help="Triggers only: no roles, no `happened`.")
    @options.min_score
    @options.reading
    @options.target
    @options.threads
    @wraps(command)
    def run(**given: Any) -> None:
        job = Job(*map(given.pop, ("inputs", "text", "output", "target")), **given.pop("reading"))
        loading = given.keys() & {"model", "threads", "min_score", "type_map"}
        detector = load(**{name: given.pop(name) for name in loading})
        command(job, detector, arguments=not given.pop("no_arguments"), **given)

    return run


@_on_texts
@click.option(
    "--hide",
    multiple=True,
    metavar="START:END",
    help="Mask these words first, to check an explanation. May be repeated.",
)
@options.type_map
def detect(job: Job, detector: Detector, *, arguments: bool, hide: tuple[str, ...]) -> None:
    """Find the events in text."""
    if spans := [options.parse_span("--hide", value) for value in hide]:
        job.finish([detector.detect(job.only_document("--hide"), arguments=arguments, hide=spans)])
    else:
        job.finish(detector.pipe(job.documents(), arguments=arguments))


@_on_texts
@click.option("--method", default=OCCLUSION, metavar="NAME", help=f"One of: {', '.join(METHODS)}.")
@options.unit
@click.option("--at", metavar="START:END", help="Explain this span: why is it no event?")
@click.option("--type", metavar="TYPE", help="With --at: why not this type? Alone: only this type.")
@click.option("--flip/--no-flip", default=True, help="Search for words that flip the decision.")
def explain(job: Job, detector: Detector, *, at: str | None, **choices: Any) -> None:
    """Give each event's reason, or say why a span is no event."""
    if at is not None:
        span = options.parse_span("--at", at)
        job.finish([detector.explain(job.only_document("--at"), at=span, **choices)])
    else:
        job.finish(detector.explain_all(job.documents(), **choices))
