"""`detect` and `explain`."""

import sys
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import click

from eventlens.doors.cli import options
from eventlens.doors.cli.bulk import run_bulk
from eventlens.doors.cli.job import Job
from eventlens.doors.detector import Detector, load, parse_span
from eventlens.doors.output import names_a_folder
from eventlens.errors import UsageError
from eventlens.explanation.methods import METHODS, OCCLUSION
from eventlens.formats.feed import Feed
from eventlens.formats.sources import STDIN

_LOADING = {"model", "threads", "min_score", "type_map", "device"}
_INPUT_HELP = "INPUT is text, JSON Lines, a table, an annotation file, a folder, or - for a pipe."
_OUTPUT_HELP = "A .jsonl, .csv, .html or .parquet file; or DIR/ for a run that can be resumed."


def _on_texts(command: Callable[..., None]) -> click.Command:
    """Make a command of a function that takes a job and a detector, and then its own options."""

    @click.command(epilog=_INPUT_HELP)
    @click.argument("inputs", nargs=-1, metavar="[INPUT]...")
    @click.option("--text", "-t", multiple=True, metavar="T", help="A text. May be repeated.")
    @click.option("--output", "-o", metavar="OUT", help=_OUTPUT_HELP)
    @options.model
    @click.option("--no-arguments", is_flag=True, help="Triggers only: no roles, no `happened`.")
    @options.min_score
    @options.reading
    @options.target
    @options.threads
    @options.device
    @click.option("--engine", default="local", metavar="E", help="With -o DIR/: local or ray.")
    @click.option("--address", metavar="A", help="The Ray cluster to join. Default: one here.")
    @wraps(command)
    def run(
        *, output: str | None, target: str | None, engine: str, address: str | None, **given: Any
    ) -> None:
        feed = _feed(*map(given.pop, ("inputs", "text", "reading")))
        loading = {name: given.pop(name) for name in given.keys() & _LOADING}
        given["arguments"] = not given.pop("no_arguments")
        if output is not None and names_a_folder(output) and target != "brat":
            if any([given.pop("at", None), given.pop("hide", None)]):
                raise UsageError("--at and --hide ask about one document. Write to a file.")
            where = {"format": target or "jsonl", "engine": engine, "address": address}
            explaining = command.__name__ == "explain"
            run_bulk(feed, output, detector=load(**loading), explain=explaining, **where, **given)
        elif engine != "local" or address is not None:
            raise UsageError("--engine and --address write to a folder. Add -o DIR/.")
        else:
            command(Job(feed, output, target), load(**loading), **given)

    return run


def _feed(inputs: Sequence[str], texts: Sequence[str], reading: dict[str, Any]) -> Feed:
    if not inputs and not texts:
        if sys.stdin is None or sys.stdin.isatty():
            raise UsageError('no input. Name files or folders, or give --text "...".')
        inputs = [STDIN]
    return Feed(inputs, texts=texts, **reading)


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
    if spans := [parse_span("--hide", value) for value in hide]:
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
        span = parse_span("--at", at)
        job.finish([detector.explain(job.only_document("--at"), at=span, **choices)])
    else:
        job.finish(detector.explain_all(job.documents(), **choices))
