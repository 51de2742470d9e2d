"""The incidents of a corpus."""

import datetime
import sqlite3
import threading
import weakref
from collections.abc import Callable, Collection, Iterable
from typing import Any, overload

import msgspec

from eventlens.executor import raise_if_cancelled
from eventlens.incidents.merging.clusters import clusters
from eventlens.incidents.merging.rows import incident_of
from eventlens.incidents.merging.store import Store
from eventlens.incidents.names.corpus import CorpusNames
from eventlens.incidents.records import Incident, Incidents
from eventlens.incidents.reports.reading import DocumentReader
from eventlens.incidents.reports.report import Reports
from eventlens.records import DRAWN_BY, Document
from eventlens.skips import SkipReport
from eventlens.text.excerpts import document_name

Progress = Callable[[str, int], object]
"""Is told what is being counted, such as "pairs compared", and how many there are so far."""
_ROWS = msgspec.msgpack.Decoder(Incident)
_VAGUE = "mentions say too little to make a row, and are left out (--vague keeps them)"


class IncidentTable(Incidents):
    """Rows in the order of their dates, read from a temporary database as they are asked for."""

    def __init__(self, database: sqlite3.Connection, documents: int, notes: list[str]) -> None:
        self._database, self._lock, self.documents, self.notes = (
            database,
            threading.Lock(),
            documents,
            notes,
        )
        database.executescript(
            """CREATE TABLE sorted (number INTEGER PRIMARY KEY, row);
            INSERT INTO sorted (row) SELECT rowid FROM rows ORDER BY position;"""
        )
        [self._size] = database.execute("SELECT count(*) FROM sorted").fetchone()
        weakref.finalize(self, database.close)

    def __len__(self) -> int:
        return int(self._size)

    @overload
    def __getitem__(self, index: int) -> Incident: ...
    @overload
    def __getitem__(self, index: slice) -> list[Incident]: ...
    def __getitem__(self, index: int | slice) -> Incident | list[Incident]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        query = "SELECT content FROM sorted JOIN rows ON rows.rowid = row WHERE number = ?"
        with self._lock:
            [content] = self._database.execute(query, [range(len(self))[index] + 1]).fetchone()
        return _ROWS.decode(content)

    def __repr__(self) -> str:
        return (
            f"<eventlens.IncidentTable, {len(self):,} incidents from {self.documents:,} documents>"
        )

    def _repr_html_(self) -> str:
        return DRAWN_BY[0]("incidents", self)


class Tabulator:
    """Takes each document's reports, and then gives the table.

    With `wanted`, a row needs a mention of one of those types. `vague` keeps the rows of mentions
    that name no victim, date or place.
    """

    def __init__(self, wanted: Collection[str] = (), *, vague: bool = False) -> None:
        self._wanted, self._keeps_vague = wanted, vague
        self._store, self._names, self.skips = Store(), CorpusNames(), SkipReport()
        self._documents = 0

    def read(self, document: Document, today: datetime.date | None) -> Reports:
        """Of the next document, which has its events."""
        if not document.events:
            return Reports([], {})
        reader, reports = DocumentReader(document, _name(document, self._documents + 1), today), []
        for group in reader.groups():
            if self._keeps_vague or not group.is_vague:
                reports.append(reader.report(group))
                continue
            for claim in (c for c in group.claims if c.event and self._is_wanted([c.type])):
                self.skips.note(_VAGUE, document, claim.event)
        return Reports(reports, reader.acronyms())

    def add(self, own: Reports) -> None:
        self._documents += 1
        for acronym, name in own.acronyms.items():
            self._names.define(acronym, name)
        for report in own.reports:
            self._store.add(report)
            for named in (*report.actors, *report.targets):
                if named.is_name:
                    self._names.add(named.evidence.value)

    def table(self, progress: Progress) -> IncidentTable:
        store, pairs = self._store, 0

        def tick() -> None:
            nonlocal pairs
            if not (pairs := pairs + 1) % 200:
                raise_if_cancelled()
                progress("pairs compared", pairs)

        for number, ranks in enumerate(clusters(store, tick), 1):
            reports = list(map(store.report, ranks))
            if self._is_wanted(name for report in reports for name in report.profile.types):
                row = incident_of(reports, self._names, self._wanted)
                position = f"{row.date or row.reported or '~'} {reports[0].key} {row.id}"
                store.database.execute(
                    "INSERT INTO rows VALUES (?, ?)", [position, msgspec.msgpack.encode(row)]
                )
            progress("rows", number)
        return IncidentTable(store.database, self._documents, self.skips.lines())

    def _is_wanted(self, types: Iterable[str]) -> bool:
        return not self._wanted or any(name in self._wanted for name in types)


def _name(document: Document, number: int) -> Any:
    is_plain = isinstance(document.id, str) or (
        isinstance(document.id, int) and abs(document.id) < 2**63
    )
    return document.id if is_plain else document_name(document, number)
