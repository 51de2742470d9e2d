"""`convert`."""

from typing import Any

import click

from eventlens.doors.cli import options
from eventlens.doors.cli.job import Job
from eventlens.formats.feed import Feed


@click.command(epilog="Whatever the output format cannot hold is counted in a note.")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("--output", "-o", required=True, metavar="OUT", help="A file, or a folder for brat.")
@options.target
@options.reading
def convert(
    inputs: tuple[str, ...], output: str, target: str | None, reading: dict[str, Any]
) -> None:
    """Turn labels or results from one format into another."""
    job = Job(Feed(inputs, labels=None, **reading), output, target)
    job.finish(job.documents())
