"""Where a command's documents come from, and where its results go."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from click.exceptions import Exit

from eventlens.api.output import configuration_beside, output_format, write, write_stream
from eventlens.cli.messages import say, with_progress
from eventlens.errors import InputError, UsageError
from eventlens.io.earlier_output import Product, check_replaceable, remember
from eventlens.io.feed import Feed
from eventlens.io.sources import STDIN, Source
from eventlens.records import Document

_LISTED = 200


def check_output(path: str, sources: Iterable[Source], product: Product, overwrite: bool) -> None:
    """Raise if writing there would lose something of the user's."""
    if os.path.isfile(path) and any(source.is_file(path) for source in sources):
        raise UsageError(f"{path}: is also an input. Write to a file outside the input.")
    if not overwrite:
        check_replaceable(path, product)


def feed_of(inputs: Sequence[str], texts: Sequence[str], reading: dict[str, Any]) -> Feed:
    if not inputs and not texts:
        if sys.stdin is None or sys.stdin.isatty():
            raise UsageError('no input. Name files or folders, or give --text "...".')
        inputs = [STDIN]
    return Feed(inputs, texts=texts, **reading)


class Input:
    """The documents of one command. Bad records are named, and the rest is done."""

    def __init__(self, feed: Feed, output: str | None) -> None:
        self._feed, self._output = feed, output
        self._read = self._failed = 0
        self._errors: list[str] = []

    def documents(self) -> Iterator[Document]:
        for item in self._feed:
            if isinstance(item, InputError):
                self._failed += 1
                self._errors += [str(item)] * (self._failed <= _LISTED)
                say(f"error: {item}")
            else:
                self._read += 1
                yield item
        # An empty result must not replace an older output.
        if self._failed and not self._read:
            raise Exit(1)
        older = self._output and os.path.isfile(self._output) and os.path.getsize(self._output)
        if older and not self._read:
            raise InputError(f"the input is empty, so {self._output} is kept. Check the input.")

    def notes(self) -> list[str]:
        """What was not read so far, for a report to list."""
        more = [f"And {self._failed - _LISTED:,} more errors."] * (self._failed > _LISTED)
        return [*self._errors, *more, *self._feed.skips.lines()]

    def finish(self) -> None:
        if self._failed:
            raise Exit(1)


@dataclass
class _Noted:
    """Results, and what a report should say of the input that they lack."""

    results: Iterable[Document]
    notes: Callable[[], list[str]]

    def __iter__(self) -> Iterator[Document]:
        return iter(self.results)


class Job:
    """The input and output of a command that gives documents."""

    def __init__(
        self, feed: Feed, output: str | None, format: str | None, product: Product, overwrite: bool
    ) -> None:
        self._output = None if output == "-" else output
        self._input = Input(feed, self._output)
        self._product: Product = product
        self.documents = self._input.documents
        if self._output is None:
            self.format = format or ("view" if sys.stdout.isatty() else "jsonl")
            return
        self.format, self._files = output_format(self._output, format), [self._output]
        if self.format == "label-studio":
            self._files.append(str(configuration_beside(self._output)))
        for file in self._files:
            check_output(file, feed.sources, product, overwrite)

    def only_document(self, option: str) -> Document:
        documents = list(islice(self.documents(), 2))
        if len(documents) != 1:
            raise UsageError(
                f"{option} counts offsets in one document. Give one --text or one text file."
            )
        return documents[0]

    def finish(self, results: Iterable[Document]) -> None:
        if self._output is not None or not sys.stdout.isatty():
            results = with_progress(results)
        results = _Noted(results, self._input.notes)
        if self._output is not None:
            write(results, self._output, format=self.format)
            for file in self._files:
                remember(file, self._product)
        else:
            write_stream(results, sys.stdout, self.format)
        self._input.finish()
