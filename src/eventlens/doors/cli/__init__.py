"""The `eventlens` command. Exit status: 0 done, 1 some input failed, 2 wrong use."""

import io
import logging
import os
import signal
import sys
from typing import Annotated

import typer

import eventlens
from eventlens.doors.cli import events, models
from eventlens.doors.cli.messages import Messages, say
from eventlens.errors import EventlensError, UsageError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for _command in (events.detect, events.explain, models.train, models.evaluate, models.info):
    app.command()(_command)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Find the events in text, and see why each was found.

    Try: eventlens explain --text "The driver was beaten over the head by a thug."
    """
    if version or context.invoked_subcommand is None:
        print(f"eventlens {eventlens.__version__}" if version else context.get_help())
        raise typer.Exit(0 if version else 2)


def main() -> None:
    """Run the command line and exit."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    # As an exception, a request to stop removes the unfinished output on its way out.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    """Run one command, and turn each expected failure into one line and a status."""
    logger, handler = logging.getLogger("eventlens"), Messages()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        status = app(arguments, prog_name="eventlens", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        say(f"error: {error.format_message().rstrip('.')}. See --help.")
        return 2
    except EventlensError as error:
        say(f"error: {error}")
        return 2 if isinstance(error, UsageError) else 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        say(
            f"error: {error.filename or 'output'}: {error.strerror or error}. "
            "Check free space and permissions."
        )
        return 1
    finally:
        logger.removeHandler(handler)
    return int(status or 0)
