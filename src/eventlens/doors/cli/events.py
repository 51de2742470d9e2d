"""`detect` and `explain`."""

import os
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Annotated

import typer

from eventlens.data.records import Document
from eventlens.doors.cli.messages import say, with_progress
from eventlens.doors.cli.options import MinScore, Model, Threads, parse_span
from eventlens.doors.detector import load
from eventlens.doors.output import output_format, write, write_stream
from eventlens.errors import InputError, UsageError
from eventlens.formats.sources import STDIN, find_sources

Inputs = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[INPUT]...",
        help="Text files, JSON Lines (also .gz), folders, or - for standard input.",
    ),
]
Texts = Annotated[
    list[str] | None,
    typer.Option("--text", "-t", metavar="T", help="A text to read. May be repeated."),
]
Output = Annotated[
    str | None,
    typer.Option(
        "--output",
        "-o",
        metavar="OUT",
        help="A .jsonl, .csv or .html file. Default: standard output.",
    ),
]
From = Annotated[
    str | None,
    typer.Option(
        "--from",
        metavar="F",
        help="text, lines (a document a line) or jsonl. Default: by extension.",
    ),
]
To = Annotated[
    str | None,
    typer.Option(
        "--to",
        metavar="F",
        help="jsonl, csv, html or view. Default: by extension; view on a terminal.",
    ),
]
NoArguments = Annotated[
    bool, typer.Option("--no-arguments", help="Triggers and types only: no roles, no `happened`.")
]


def detect(
    inputs: Inputs = None,
    text: Texts = None,
    output: Output = None,
    model: Model = None,
    no_arguments: NoArguments = False,
    hide: Annotated[
        list[str] | None,
        typer.Option(
            metavar="START:END",
            help="Mask these words first, to check an explanation. May be repeated.",
        ),
    ] = None,
    min_score: MinScore = None,
    source_format: From = None,
    target_format: To = None,
    threads: Threads = None,
) -> None:
    """Find the events in text."""
    job = _Job(inputs or [], text or [], output, source_format, target_format)
    spans = [parse_span("--hide", value) for value in hide or ()]
    detector = load(model, threads=threads, min_score=min_score)
    if spans:
        job.finish(
            [detector.detect(job.only_document("--hide"), arguments=not no_arguments, hide=spans)]
        )
    else:
        job.finish(detector.pipe(job.documents(), arguments=not no_arguments))


def explain(
    inputs: Inputs = None,
    text: Texts = None,
    output: Output = None,
    model: Model = None,
    method: Annotated[
        str, typer.Option(metavar="NAME", help="How words are weighed.")
    ] = "occlusion",
    at: Annotated[
        str | None, typer.Option(metavar="START:END", help="Explain this span: why is it no event?")
    ] = None,
    event_type: Annotated[
        str | None,
        typer.Option(
            "--type",
            metavar="TYPE",
            help="With --at: why is it not this type? Alone: only this type.",
        ),
    ] = None,
    no_arguments: NoArguments = False,
    no_flip: Annotated[
        bool, typer.Option("--no-flip", help="Skip the search for words that flip the decision.")
    ] = False,
    min_score: MinScore = None,
    source_format: From = None,
    target_format: To = None,
    threads: Threads = None,
) -> None:
    """Find the events in text, each with its reason; or say why a span is no event."""
    job = _Job(inputs or [], text or [], output, source_format, target_format)
    span = None if at is None else parse_span("--at", at)
    detector = load(model, threads=threads, min_score=min_score)
    arguments, flip = not no_arguments, not no_flip
    if span is not None:
        document = job.only_document("--at")
        job.finish(
            [
                detector.explain(
                    document,
                    method=method,
                    at=span,
                    type=event_type,
                    arguments=arguments,
                    flip=flip,
                )
            ]
        )
    else:
        job.finish(
            detector.explain_all(
                job.documents(), method=method, type=event_type, arguments=arguments, flip=flip
            )
        )


class _Job:
    """The input and output of one command. Bad records are named, and the rest is done."""

    def __init__(
        self,
        inputs: list[str],
        texts: list[str],
        output: str | None,
        source_format: str | None,
        target_format: str | None,
    ) -> None:
        if not inputs and not texts:
            if sys.stdin is None or sys.stdin.isatty():
                raise UsageError('no input. Name files or folders, or give --text "...".')
            inputs = [STDIN]
        self._texts, self._sources = texts, find_sources(inputs, format=source_format)
        self._output = None if output == "-" else output
        self._read = self._failed = 0
        if self._output is None:
            self._format = target_format or ("view" if sys.stdout.isatty() else "jsonl")
            return
        self._format = output_format(self._output, target_format)
        if os.path.isfile(self._output) and any(
            source.is_file(self._output) for source in self._sources
        ):
            raise UsageError(
                f"{self._output}: is also an input. Write to a file outside the input."
            )

    def documents(self) -> Iterator[Document]:
        for text in self._texts:
            self._read += 1
            yield Document(text)
        for source in self._sources:
            for item in source.read(labels=False):
                if isinstance(item, InputError):
                    self._failed += 1
                    say(f"error: {item}")
                else:
                    self._read += 1
                    yield item
        if self._failed and not self._read:
            raise typer.Exit(1)  # An empty result must not replace an older output.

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
            raise typer.Exit(1)
