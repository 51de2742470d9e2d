"""`export`."""

import sys
from collections.abc import Sequence
from contextlib import closing, nullcontext
from pathlib import Path

import click

from eventlens.api.files import check_is_a_file, writing_text
from eventlens.api.output import write, write_stream
from eventlens.cli import options
from eventlens.cli.incidents import send_incidents
from eventlens.cli.job import check_output
from eventlens.cli.messages import say
from eventlens.io.earlier_output import remember
from eventlens.io.sources import Source

_STATES = "unreviewed", "accepted", "edited", "rejected"


@click.command()
@click.argument("project")
@click.option("--output", "-o", metavar="OUT", help="For rows, any file that `incidents` writes.")
@options.overwrite
@click.option(
    "--what",
    type=click.Choice(["rows", "schema", "labels"]),
    default="rows",
    help="The table, the schema as taught, or the verdicts as training data. Default: rows.",
)
@click.option(
    "--review",
    type=click.Choice(_STATES),
    multiple=True,
    default=_STATES[:-1],
    help="Keep rows in this state. May be repeated. Default: all but the rejected.",
)
@options.types
@click.option("--to", "target", metavar="F", help="A format, as for `incidents` or `convert`.")
def export(
    project: str,
    output: str | None,
    overwrite: bool,
    what: str,
    review: Sequence[str],
    type: Sequence[str],
    target: str | None,
) -> None:
    """Write a project's rows, schema or labels. The project may be open in `serve`."""
    from eventlens.project.export import labelled_documents, rows_of, taught_schema
    from eventlens.project.storage.file import ProjectFile
    from eventlens.project.storage.ledger import Ledger
    from eventlens.project.storage.library import Library
    from eventlens.project.storage.results import Results

    with closing(ProjectFile(project, create=False)) as file:
        if output is not None:
            check_is_a_file(output, "Name a file in it.")
            check_output(output, [Source(project)], "incidents", overwrite)
        if what == "schema":
            with (
                writing_text(Path(output), "utf-8") if output else nullcontext(sys.stdout) as stream
            ):
                stream.write(taught_schema(Ledger(file)))
        elif what == "labels":
            documents = labelled_documents(Ledger(file), Library(file))
            if output:
                write(documents, output, format=target)
            else:
                write_stream(documents, sys.stdout, target or "jsonl")
        else:
            rows = [r for r in rows_of(file) if r.review in review and (not type or r.type in type)]
            send_incidents(rows, output, target)
            if waiting := Results(file).behind():
                say(
                    f"note: {waiting:,} documents wait to be read. `eventlens serve --project` "
                    "reads them."
                )
    if output is not None:
        remember(output, "incidents")
