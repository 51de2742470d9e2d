"""`incidents`."""

import sys
from collections.abc import Sequence
from typing import Any

import click

from eventlens.api.detector import load
from eventlens.api.incident_output import FORMATS, incident_format, write_incidents, write_to
from eventlens.cli import options
from eventlens.cli.job import Input, check_output, feed_of
from eventlens.cli.messages import Meter, say
from eventlens.incidents.records import Incident
from eventlens.io.earlier_output import remember
from eventlens.io.feed import Feed
from eventlens.io.folders import is_stored_result
from eventlens.text.excerpts import counted

_CHOICES = "type", "date_column", "date_order", "vague"
_CHANGE_THE_EVENTS = "model", "schema", "type_map", "min_score"


@click.command(epilog=f"{options.INPUT_HELP} It may also be what `detect` wrote.")
@options.inputs
@click.option(
    "--output",
    "-o",
    metavar="OUT",
    help="A .csv, .xlsx, .html, .jsonl, .json, .geojson or .parquet file.",
)
@options.overwrite
@options.schema
@options.types
@options.dating
@click.option(
    "--stored/--no-stored",
    default=None,
    help=(
        "Take the input's own events. Default: if `detect` wrote it, and no model or schema is "
        "named."
    ),
)
@click.option(
    "--explain/--no-explain", default=None, help="Give each event's reason. Default: for .html."
)
@click.option("--vague", is_flag=True, help="Keep mentions that name no victim, date or place.")
@options.model
@options.type_map
@options.min_score
@options.reading
@click.option("--to", "target", metavar="F", help=f"One of: {', '.join(FORMATS)}.")
@options.threads
@options.device
def incidents(
    inputs: Sequence[str],
    text: Sequence[str],
    reading: dict[str, Any],
    output: str | None,
    overwrite: bool,
    target: str | None,
    stored: bool | None,
    explain: bool | None,
    **given: Any,
) -> None:
    """Make one row for each incident: who, to whom, when, where, how many, and the sources."""
    output = None if output == "-" else output
    format = _format(output, target)
    feed, choices = feed_of(inputs, text, reading), {name: given.pop(name) for name in _CHOICES}
    if output is not None:
        check_output(output, feed.sources, "incidents", overwrite)
    if stored is None:
        is_as_it_was = not text and all(given[name] is None for name in _CHANGE_THE_EVENTS)
        stored = is_as_it_was and all(is_stored_result(source.path) for source in feed.sources)
        if stored:
            say("Taking the events that the input holds. --no-stored finds them anew.")
    if stored:
        feed = Feed([source.path for source in feed.sources], labels=True, **reading)
    detector, source = load(**given), Input(feed, output)
    feed.workers = detector.threads
    if explain is None:  # Stored events can be explained only by the model that found them.
        explain = format == "html" and not (
            stored and given["model"] is None and given["schema"] is None
        )
    with Meter() as meter:
        table = detector.incidents(
            source.documents(), stored=stored, explain=explain, progress=meter, **choices
        )
    table.notes[:0] = source.notes()
    send_incidents(table, output, format)
    if output is not None:
        remember(output, "incidents")
        rows, documents = counted(len(table), "incident"), counted(table.documents, "document")
        say(f"Wrote {rows} from {documents} to {output}.")
    source.finish()


def send_incidents(rows: Sequence[Incident], output: str | None, target: str | None) -> None:
    """To a file, or else to standard output."""
    if output is None:
        write_to(rows, sys.stdout, _format(output, target))
    else:
        write_incidents(rows, output, format=target)


def _format(output: str | None, target: str | None) -> str:
    shown = "view" if sys.stdout.isatty() else "jsonl"
    return incident_format(output, target or (None if output else shown))
