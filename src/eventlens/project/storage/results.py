"""What the model and the rules have made of a project's documents. All of it can be made again."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from eventlens.incidents.records import Incident
from eventlens.incidents.reports.report import Reports
from eventlens.project.storage.file import ProjectFile
from eventlens.project.teaching.pool import Pool, Words

_AT_ONCE = 200
_REPORTS, _ROWS = msgspec.msgpack.Decoder(Reports), msgspec.msgpack.Decoder(Incident)


class Result(NamedTuple):
    """`vague` counts the mentions that said too little to make a row."""

    document: int
    reports: Reports
    vague: int
    words: Words


class Results:
    def __init__(self, file: ProjectFile) -> None:
        self._file = file

    def unread(self, made_by: str) -> list[int]:
        """The documents that this model and schema have yet to read."""
        query = """SELECT number FROM documents LEFT JOIN readings ON document = number
                   WHERE made_by IS NOT ? ORDER BY made_by IS NOT NULL, number"""
        return [number for [number] in self._file.query(query, [made_by])]

    def behind(self) -> int:
        """The documents that are unread, or wait to be read again."""
        newest = self._file.query(
            "SELECT made_by FROM readings WHERE made_by != '' ORDER BY document LIMIT 1"
        )
        return len(self.unread(newest[0][0] if newest else "-"))

    def save(self, results: Sequence[Result], made_by: str) -> None:
        with self._file.writing() as database:
            for number, reports, vague, words in results:
                arrays = words.spans.astype("<i8").tobytes(), words.vectors.astype("<f2").tobytes()
                values = [number, msgspec.msgpack.encode(reports), *arrays]
                database.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?)", values)
                database.execute(
                    "INSERT OR REPLACE INTO readings VALUES (?, ?, ?)", [number, made_by, vague]
                )

    def mark_stale(self, documents: Collection[int] | None) -> None:
        """None stands for all."""
        with self._file.writing() as database:
            if documents is None:
                database.execute("UPDATE readings SET made_by = ''")
            statement = "UPDATE readings SET made_by = '' WHERE document = ?"
            database.executemany(statement, ([number] for number in documents or ()))

    def vague(self) -> int:
        return int(self._file.query("SELECT total(vague) FROM readings")[0][0])

    def reports(self) -> Iterator[Reports]:
        return (_REPORTS.decode(content) for _, content in self._all("reports"))

    def pool(self) -> Pool:
        words = []
        for number, spans, vectors in self._all("spans, vectors"):
            if len(own := np.frombuffer(spans, "<i8").reshape(-1, 2)):
                words.append(
                    (number, Words(own, np.frombuffer(vectors, "<f2").reshape(len(own), -1)))
                )
        return Pool(words)

    def rows(self) -> dict[str, Incident]:
        return {id: _ROWS.decode(content) for id, content in self._file.query("SELECT * FROM rows")}

    def replace_rows(self, old: Mapping[str, Incident], new: Mapping[str, Incident]) -> None:
        changed = [
            (id, msgspec.msgpack.encode(row)) for id, row in new.items() if old.get(id) != row
        ]
        with self._file.writing() as database:
            database.executemany(
                "DELETE FROM rows WHERE id = ?", ([id] for id in old.keys() - new.keys())
            )
            database.executemany("INSERT OR REPLACE INTO rows VALUES (?, ?)", changed)

    def _all(self, columns: str) -> Iterator[Any]:
        """A part at a time, so that a verdict never waits long for the file."""
        query, last = (
            f"SELECT document, {columns} FROM results WHERE document > ? ORDER BY 1 LIMIT ?",
            0,
        )
        while part := self._file.query(query, [last, _AT_ONCE]):
            yield from part
            last = part[-1][0]


def places_of(rows: Iterable[Incident]) -> set[tuple[str, int]]:
    """The document and the start of each of their mentions."""
    return {(mention.document, mention.start) for row in rows for mention in row.mentions}


def visible(found: Mapping[str, Incident], reviewed: Mapping[str, Incident]) -> dict[str, Incident]:
    """A person's rows, and those of the model's that have none of their mentions."""
    taken: Collection[tuple[str, int]] = places_of(reviewed.values())
    free = {
        id: row
        for id, row in found.items()
        if not any((mention.document, mention.start) in taken for mention in row.mentions)
    }
    return free | dict(reviewed)
