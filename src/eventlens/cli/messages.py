"""What the command line says on standard error: one safe line a message, and progress."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from typing import Self

from eventlens.records import Document
from eventlens.text.excerpts import printable

_CLEAR_LINE = "\r\x1b[K"


def say(message: str) -> None:
    """Write one line, in place of any progress that is showing."""
    print(
        (_CLEAR_LINE if sys.stderr.isatty() else "") + printable(message),
        file=sys.stderr,
        flush=True,
    )


def show(progress: str) -> None:
    """Replace the progress that a terminal is showing."""
    print(_CLEAR_LINE + progress, end="", file=sys.stderr, flush=True)


class Messages(logging.Handler):
    """Shows the package's log."""

    def emit(self, record: logging.LogRecord) -> None:
        say(("note: " if record.levelno >= logging.WARNING else "") + record.getMessage())


class Meter:
    """Shows how much is done, once a run has lasted a second. A log gets a line a minute."""

    def __init__(self) -> None:
        self._started = self._shown = time.monotonic()
        self._is_terminal = sys.stderr.isatty()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_terminal:
            show("")

    def __call__(self, unit: str, count: int) -> None:
        if (now := time.monotonic()) - self._shown > (1 if self._is_terminal else 60):
            self._shown = now
            (show if self._is_terminal else say)(f"{count:,} {unit}, {now - self._started:.0f} s")


def with_progress(documents: Iterable[Document]) -> Iterator[Document]:
    """Count documents and events on a terminal."""
    if not sys.stderr.isatty():
        yield from documents
        return
    events = 0
    with Meter() as meter:
        for count, document in enumerate(documents, 1):
            events += len(document.events)
            meter(f"documents, {events:,} events", count)
            yield document
