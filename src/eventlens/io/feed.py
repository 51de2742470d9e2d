"""All the input of one command, as one stream that knows how far it is."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from eventlens.errors import InputError
from eventlens.executor import Processes, available_cores
from eventlens.io.reading import ReadOptions
from eventlens.io.sources import STDIN, PathLike, Source, find_sources
from eventlens.records import Document
from eventlens.skips import SkipReport

_MANY_PDFS = 20  # Fewer are parsed before workers would have started.
_Parsed = tuple[list[Document | InputError], SkipReport]


class Feed:
    """Yields `texts`, then the documents of files and folders, and an error for each bad one.

    The other options are those of `read`.
    """

    def __init__(
        self,
        paths: PathLike | Iterable[PathLike],
        *,
        texts: Sequence[str] = (),
        format: str | None = None,
        labels: bool | None = False,
        text_column: str = "text",
        trigger_labels: Sequence[str] = (),
        encoding: str | None = None,
        empty_is_negative: bool = False,
    ) -> None:
        named = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        self.paths = [path for path in named if path != STDIN]
        self.sources, self._texts = find_sources(named, format=format, labels=labels), texts
        patterns = [trigger_labels] if isinstance(trigger_labels, str) else trigger_labels
        self._reading = ReadOptions(labels, text_column, patterns, encoding, empty_is_negative)
        self.skips = self._reading.skips
        self.sizes = [source.size for source in self.sources]
        self._total = 0 if None in self.sizes else sum(filter(None, self.sizes))
        self._finished = self._current = 0
        self.workers = available_cores()  # The processes that may parse PDFs.

    def __iter__(self) -> Iterator[Document | InputError]:
        yield from map(Document, self._texts)
        with Processes(self.workers) as processes:
            sources = zip(self.sources, self.sizes, strict=True)
            for size, items in self._parsed(sources, processes):
                self._finished, self._current = self._finished + self._current, size or 0
                yield from items
        self._reading.skips.report("In the input")

    def share_read(self) -> float | None:
        """Of all bytes. It is not known for a pipe."""
        if not self._total:
            return None
        places = (os.lseek(f.fileno(), 0, os.SEEK_CUR) for f in self._reading.open if not f.closed)
        return (self._finished + next(places, self._current)) / self._total

    def _parsed(
        self, sources: Iterable[tuple[Source, int | None]], processes: Processes
    ) -> Iterator[tuple[int | None, Iterable[Document | InputError]]]:
        """Each source's size and contents. Many PDFs are parsed by workers, a little ahead."""
        if self.workers == 1 or sum(map(_is_pdf, self.sources)) < _MANY_PDFS:
            yield from ((size, source.read(self._reading)) for source, size in sources)
            return
        fresh = replace(self._reading, skips=SkipReport(), open=[])

        def parse(source: Source) -> _Parsed | None:
            return processes.call(_read_whole, source, fresh) if _is_pdf(source) else None

        for (source, size), parsed in zip(sources, processes.map(parse, self.sources), strict=True):
            if parsed is not None:
                self._reading.skips.update(parsed[1])
            yield size, source.read(self._reading) if parsed is None else parsed[0]


def _is_pdf(source: Source) -> bool:
    return source.format in (None, "pdf") and source.path.lower().endswith(".pdf")


def _read_whole(source: Source, reading: ReadOptions) -> _Parsed:
    return list(source.read(reading)), reading.skips


def read(
    *paths: PathLike,
    format: str | None = None,
    labels: bool | None = False,
    text_column: str = "text",
    trigger_labels: Sequence[str] = (),
    encoding: str | None = None,
    empty_is_negative: bool = False,
) -> Iterator[Document]:
    """Stream the documents of files and folders; raise `InputError` at the first bad one.

    With `labels`, every record must carry its events, whose offsets are checked. With None,
    those that do are read with them. What is left out is counted in a warning at the end.
    """
    for item in Feed(
        paths,
        format=format,
        labels=labels,
        text_column=text_column,
        trigger_labels=trigger_labels,
        encoding=encoding,
        empty_is_negative=empty_is_negative,
    ):
        if isinstance(item, InputError):
            raise item
        yield item
