"""The `eventlens` command. Exit status: 0 done, 1 some input failed, 2 wrong use."""

import gc
import io
import logging
import os
import signal
import sys

import click

import eventlens
from eventlens.cli import convert, events, export, incidents, models, serve, studies, train
from eventlens.cli.messages import Messages, say
from eventlens.errors import EventlensError, UsageError


@click.group(
    commands=[
        incidents.incidents,
        events.detect,
        events.explain,
        train.train,
        models.evaluate,
        studies.diagnose,
        studies.compare,
        studies.fit,
        studies.atlas,
        convert.convert,
        serve.serve,
        export.export,
        models.info,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(eventlens.__version__, message="eventlens %(version)s")
def app() -> None:
    """Find the events in text, and see why each was found.

    Try: eventlens explain --text "Rebels attacked the port on Monday."
    """


def main() -> None:
    """Run the command line and exit."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    # As an exception, a request to stop removes the unfinished output on its way out.
    for name in ("SIGTERM", "SIGHUP"):
        if (stop := getattr(signal, name, None)) and signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    # What is imported stays for good. Searching it for garbage would slow the start and the exit.
    gc.freeze()
    gc.set_threshold(50_000)
    status = run(sys.argv[1:])
    if "triton" not in sys.modules:  # It reports what is not collected at the exit as a leak.
        gc.freeze()
    sys.exit(status)


def run(arguments: list[str]) -> int:
    """Run one command, and turn each expected failure into one line and a status."""
    logger, handler = logging.getLogger("eventlens"), Messages()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        status = app(arguments or ["--help"], prog_name="eventlens", standalone_mode=False)
        sys.stdout.flush()
    except click.Abort:  # Ctrl-C
        return 130
    except click.ClickException as error:
        say(f"error: {error.format_message().rstrip('.?')}. See --help.")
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
