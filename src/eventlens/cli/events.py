"""`detect` and `explain`."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from eventlens.api.detector import Detector, load, parse_span
from eventlens.api.files import names_a_folder
from eventlens.cli import options
from eventlens.cli.bulk import run_bulk
from eventlens.cli.job import Job, feed_of
from eventlens.errors import UsageError
from eventlens.explanation.method import DEFAULT, METHODS

_LOADING = {"model", "schema", "threads", "min_score", "type_map", "device"}
_OUTPUT_HELP = (
    "A .jsonl, .json, .csv, .html or .parquet file; or DIR/ for a run that can be resumed."
)


def _on_texts(command: Callable[..., None]) -> click.Command:
    """Make a command of a function that takes a job and a detector, and then its own options."""

    @click.command(epilog=options.INPUT_HELP)
    @options.inputs
    @click.option("--output", "-o", metavar="OUT", help=_OUTPUT_HELP)
    @options.overwrite
    @options.model
    @options.schema
    @options.types
    @options.type_map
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
        feed = feed_of(*map(given.pop, ("inputs", "text", "reading")))
        loading = {name: given.pop(name) for name in given.keys() & _LOADING}
        overwrite, given["type"] = given.pop("overwrite"), list(given["type"]) or None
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
            job, detector = Job(feed, output, target, "results", overwrite), load(**loading)
            feed.workers = detector.threads
            command(job, detector, **given)

    return run


@_on_texts
@click.option(
    "--hide",
    multiple=True,
    metavar="START:END",
    help="Mask these words first, to check an explanation. May be repeated.",
)
def detect(job: Job, detector: Detector, *, hide: tuple[str, ...], **choices: Any) -> None:
    """Find the events in text."""
    if spans := [parse_span("--hide", value) for value in hide]:
        job.finish([detector.detect(job.only_document("--hide"), hide=spans, **choices)])
    else:
        job.finish(detector.pipe(job.documents(), **choices))


@_on_texts
@click.option("--method", default=DEFAULT, metavar="NAME", help=f"One of: {', '.join(METHODS)}.")
@options.unit
@click.option(
    "--at", metavar="START:END", help="Explain this span: why is it no event, or no --type?"
)
@click.option("--flip/--no-flip", default=True, help="Search for words that flip the decision.")
def explain(job: Job, detector: Detector, *, at: str | None, **choices: Any) -> None:
    """Give each event's reason, or say why a span is no event."""
    if at is not None:
        span = parse_span("--at", at)
        job.finish([detector.explain(job.only_document("--at"), at=span, **choices)])
    else:
        job.finish(detector.explain_all(job.documents(), **choices))
