"""`serve`."""

from typing import Any

import click

from eventlens.api.detector import load
from eventlens.cli import options
from eventlens.cli.messages import say
from eventlens.extras import require
from eventlens.server.policy import Policy


@click.command()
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
    port: int, host: str, token: str | None, max_body: float, max_queue: int, **loading: Any
) -> None:
    """Serve an HTTP API and a web page."""
    policy = Policy(host, token, max_body, max_queue)
    require("serve", "serve")
    from eventlens.server.server import run

    run(load(**loading), policy, port, lambda url: say(f"Serving on {url} until Ctrl-C."))
