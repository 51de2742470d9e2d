"""A project's documents. Each has a name of its own, by which rows and labels refer to it."""

import datetime
import hashlib
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

import msgspec

from eventlens.errors import InputError, UsageError
from eventlens.incidents.dates.column import DateColumn
from eventlens.io.jsonl import to_json
from eventlens.project.storage.file import ProjectFile
from eventlens.records import Document
from eventlens.skips import SkipReport
from eventlens.text.excerpts import document_name

MAX_DOCUMENTS = 50_000
_LISTED = 200


class Stored(NamedTuple):
    number: int
    document: Document
    day: datetime.date | None


class Added(NamedTuple):
    documents: int
    notes: list[str]


class Library:
    def __init__(self, file: ProjectFile) -> None:
        self._file = file

    def __len__(self) -> int:
        return int(self._file.query("SELECT coalesce(max(number), 0) FROM documents")[0][0])

    def add(
        self,
        items: Iterable[Document | InputError],
        date_column: str | None = None,
        date_order: str | None = None,
    ) -> Added:
        """All or, after an error that stops the reading, none. A bad record is only noted."""
        skips, errors = SkipReport(), list[str]()

        def readable() -> Iterable[Document]:
            for number, item in enumerate(items, len(self) + 1):
                if isinstance(item, InputError):
                    errors.append(str(item))
                elif number - len(errors) > MAX_DOCUMENTS:
                    raise InputError(
                        f"a project holds {MAX_DOCUMENTS:,} documents. For more, use `eventlens "
                        "incidents`."
                    )
                else:
                    yield item

        dates = DateColumn(date_column, date_order, skips)
        waiting = [(d, dates(d), to_json(dict(d.extra))) for d in dates.settled(readable())]
        with self._file.writing() as database:
            before = len(self)
            for number, (document, day, fields) in enumerate(waiting, before + 1):
                name = document_name(document, number)
                digest = hashlib.sha256(to_json([name, day, document.text]).encode()).hexdigest()
                if self._file.query("SELECT 1 FROM documents WHERE digest = ?", [digest]):
                    skips.note("documents are in the project already", document)
                    continue
                values = [self._free(name), digest, day and day.isoformat(), fields, document.text]
                database.execute("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?)", values)
            added = len(self) - before
        more = [f"And {len(errors) - _LISTED:,} more errors."] * (len(errors) > _LISTED)
        return Added(added, [*errors[:_LISTED], *more, *skips.lines()])

    def by_number(self, number: int) -> Stored:
        return self._found("number", number)

    def by_name(self, name: str) -> Stored:
        return self._found("name", name)

    def names(self) -> list[str]:
        return [name for [name] in self._file.query("SELECT name FROM documents ORDER BY name")]

    def number_of(self, name: str) -> int:
        """0 if there is no such document."""
        found = self._file.query("SELECT number FROM documents WHERE name = ?", [name])
        return int(found[0][0]) if found else 0

    def _found(self, column: str, value: int | str) -> Stored:
        query = f"SELECT number, name, day, fields, text FROM documents WHERE {column} = ?"
        for number, name, day, fields, text in self._file.query(query, [value]):
            document = Document(text, name, extra=msgspec.json.decode(fields), origin=name)
            return Stored(number, document, datetime.date.fromisoformat(day) if day else None)
        raise UsageError(f"the project has no document {value!r}. Load the page again.")

    def _free(self, name: str) -> str:
        names = (name if n == 1 else f"{name} ({n})" for n in count(1))
        return next(n for n in names if not self.number_of(n))
