"""`serve`."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

import click

from eventlens.api.detector import Detector, load
from eventlens.cli import options
from eventlens.cli.messages import say
from eventlens.errors import UsageError
from eventlens.extras import require
from eventlens.io.feed import Feed
from eventlens.server.policy import Policy
from eventlens.text.excerpts import counted


@click.command(epilog="With --project, each INPUT is added to it: a file or a folder.")
@click.argument("inputs", nargs=-1, metavar="[INPUT]...")
@click.option("--project", metavar="FILE", help="Keep documents, types and verdicts in this file.")
@options.dating
@options.reading
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="Default: 8000.")
@click.option("--host", default=Policy.host, help="Default: this machine alone. Else, see --token.")
@click.option(
    "--token",
    envvar="EVENTLENS_TOKEN",
    metavar="T",
    help="What clients must send as a bearer token. Better: set EVENTLENS_TOKEN.",
)
@click.option("--max-body", type=float, default=Policy.max_body, metavar="MB", help="Default: 4.")
@click.option("--max-queue", type=int, default=Policy.max_queue, metavar="N", help="Default: 128.")
@options.model
@options.schema
@options.min_score
@options.threads
@options.device
def serve(
    inputs: Sequence[str],
    project: str | None,
    reading: dict[str, Any],
    port: int,
    host: str,
    token: str | None,
    max_body: float,
    max_queue: int,
    **loading: Any,
) -> None:
    """Serve an HTTP API and a web page; with --project, a workspace for reviewing incidents."""
    policy = Policy(host, token, max_body, max_queue)
    dating = {name: loading.pop(name) for name in ("date_column", "date_order")}
    if inputs and project is None:
        raise UsageError("input files go into a project. Add --project FILE.")
    require("serve", "serve")
    from eventlens.project.workspace import Workspace
    from eventlens.server.server import run

    def ready(url: str) -> None:
        say(f"Serving on {url} until Ctrl-C.")

    if project is None:
        run(load(**loading), policy, port, ready)
        return
    feed = Feed(inputs, **reading)
    with closing(Workspace(project, **loading)) as workspace:
        if inputs:
            added = workspace.add(feed, **dating)
            for line in (
                *(f"note: {note}" for note in added.notes),
                f"Added {counted(added.documents, 'document')}.",
            ):
                say(line)
        workspace.start()
        run(Detector(workspace.pipeline()), policy, port, ready, workspace)
