"""Where a command's documents come from, and where its results go."""

import os
import sys
from collections.abc import Iterable, Iterator
from itertools import islice

from click.exceptions import Exit

from eventlens.data.records import Document
from eventlens.doors.cli.messages import say, with_progress
from eventlens.doors.output import output_format, write, write_stream
from eventlens.errors import InputError, UsageError
from eventlens.formats.feed import Feed


class Job:
    """The input and output of one command. Bad records are named, and the rest is done."""

    def __init__(self, feed: Feed, output: str | None, target_format: str | None) -> None:
        self._feed, self._output = feed, None if output == "-" else output
        self._read = self._failed = 0
        if self._output is None:
            self._format = target_format or ("view" if sys.stdout.isatty() else "jsonl")
            return
        self._format = output_format(self._output, target_format)
        if os.path.isfile(self._output) and any(s.is_file(self._output) for s in feed.sources):
            raise UsageError(
                f"{self._output}: is also an input. Write to a file outside the input."
            )

    def documents(self) -> Iterator[Document]:
        for item in self._feed:
            if isinstance(item, InputError):
                self._failed += 1
                say(f"error: {item}")
            else:
                self._read += 1
                yield item
        if self._failed and not self._read:
            raise Exit(1)  # An empty result must not replace an older output.

    def only_document(self, option: str) -> Document:
        documents = list(islice(self.documents(), 2))
        if len(documents) != 1:
            raise UsageError(
                f"{option} counts offsets in one document. Give one --text or one text file."
            )
        return documents[0]

    def finish(self, results: Iterable[Document]) -> None:
        if self._output is not None:
            write(with_progress(results), self._output, format=self._format)
        else:
            write_stream(
                results if sys.stdout.isatty() else with_progress(results), sys.stdout, self._format
            )
        if self._failed:
            raise Exit(1)
