"""All that a person has decided, with the history that undoes it. No run ever writes here."""

import datetime
import hashlib
from collections.abc import Mapping
from typing import Any

import msgspec

from eventlens.errors import EventlensError
from eventlens.incidents.records import Incident
from eventlens.project.storage.file import ProjectFile

ROW, LABEL, SETTING = "row", "label", "setting"
SCHEMA = "schema"


class ConflictError(EventlensError):
    """A step was based on something that has since changed, such as in another tab."""


class Label(msgspec.Struct, frozen=True):
    """Whether a span is a trigger of a type. `example` is its sentence, in a schema's notation.

    One that was `sampled` measures precision, and so must not teach. `turn` orders labels.
    """

    document: str
    start: int
    end: int
    type: str
    holds: bool
    example: str
    turn: int
    sampled: bool = False

    @property
    def key(self) -> str:
        return msgspec.json.encode([self.document, self.start, self.end, self.type]).decode()


Changes = Mapping[tuple[str, str], Incident | Label | str | None]
"""New values by kind and key. None removes one."""
_KINDS: dict[str, type[Any]] = {ROW: Incident, LABEL: Label, SETTING: str}


def stamp(value: object) -> str:
    """What a client sends back, to show which version of a thing it has seen."""
    return hashlib.blake2b(msgspec.json.encode(value), digest_size=6).hexdigest()


class Ledger:
    """A row that a person has touched is kept whole, so that nothing later can change it.

    Its dictionaries are replaced and never changed, so another thread may read them at any time.
    """

    def __init__(self, file: ProjectFile) -> None:
        self._file = file
        self._state: dict[str, dict[str, Any]] = {kind: {} for kind in _KINDS}
        for kind, key, value in file.query("SELECT * FROM state"):
            self._state[kind][key] = msgspec.json.decode(value, type=_KINDS[kind])

    @property
    def rows(self) -> Mapping[str, Incident]:
        return self._state[ROW]

    @property
    def labels(self) -> Mapping[str, Label]:
        return self._state[LABEL]

    @property
    def schema(self) -> str | None:
        return self._state[SETTING].get(SCHEMA)

    def last_step(self) -> tuple[int, str] | None:
        """Its number and its title."""
        steps = self._file.query("SELECT number, title FROM history ORDER BY number DESC LIMIT 1")
        return steps[0] if steps else None

    def take(self, title: str | None, changes: Changes) -> None:
        """A step without a title cannot be undone."""
        before = [(kind, key, self._state[kind].get(key)) for kind, key in changes]
        now = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
        step = "INSERT INTO history SELECT NULL, ?1, ?2, ?3 WHERE ?2 IS NOT NULL"
        self._write(changes, step, [now, title, msgspec.json.encode(before).decode()])

    def undo(self, number: int) -> None:
        if (last := self.last_step()) is None or last[0] != number:
            raise ConflictError(
                "another step has been taken or undone since, perhaps in another tab. Look again, "
                "and repeat it."
            )
        [[before]] = self._file.query("SELECT before FROM history WHERE number = ?", [number])
        changes = {
            (kind, key): None if value is None else msgspec.convert(value, _KINDS[kind])
            for kind, key, value in msgspec.json.decode(before)
        }
        self._write(changes, "DELETE FROM history WHERE number = ?", [number])

    def _write(self, changes: Changes, statement: str, values: list[Any]) -> None:
        state = self._state | {kind: dict(self._state[kind]) for kind, _ in changes}
        with self._file.writing() as database:
            database.execute(statement, values)
            for (kind, key), value in changes.items():
                database.execute("DELETE FROM state WHERE kind = ? AND key = ?", [kind, key])
                state[kind].pop(key, None)
                if value is not None:
                    encoded = msgspec.json.encode(value).decode()
                    database.execute("INSERT INTO state VALUES (?, ?, ?)", [kind, key, encoded])
                    state[kind][key] = value
        self._state = state
