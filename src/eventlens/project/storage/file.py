"""The project's SQLite file. Whatever a call has returned from is on the disk."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from eventlens.errors import EventlensError, InputError

FORMAT_VERSION = 1
_APPLICATION = int.from_bytes(b"EvLn")
# `documents`, `state` and `history` are the user's. The other tables can be made again.
_LAYOUT = f"""
    BEGIN;
    PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE documents (
        number INTEGER PRIMARY KEY, name TEXT UNIQUE, digest TEXT UNIQUE,
        day TEXT, fields TEXT, text TEXT
    );
    CREATE TABLE state (kind TEXT, key TEXT, value TEXT, PRIMARY KEY (kind, key));
    CREATE TABLE history (
        number INTEGER PRIMARY KEY AUTOINCREMENT, time TEXT, title TEXT, before TEXT
    );
    CREATE TABLE readings (document INTEGER PRIMARY KEY, made_by TEXT, vague INTEGER);
    CREATE TABLE results (document INTEGER PRIMARY KEY, reports BLOB, spans BLOB, vectors BLOB);
    CREATE TABLE rows (id TEXT PRIMARY KEY, incident BLOB);
    COMMIT;
"""


class StorageError(EventlensError):
    """The project's file cannot be written. Nothing of the failed step is in it."""


class ProjectFile:
    """Threads may share it. With `create`, a file that is missing or empty becomes a project."""

    def __init__(self, path: str | os.PathLike[str], *, create: bool) -> None:
        self.path, self._lock = Path(path), threading.RLock()
        is_new = not self.path.is_file() or not self.path.stat().st_size
        if is_new and not create:
            raise InputError(f"{path}: no such project. `eventlens serve --project` makes one.")
        try:
            if is_new:
                self.path.touch(0o600)
            self._database = sqlite3.connect(
                self.path, timeout=30, isolation_level=None, check_same_thread=False
            )
            self._database.execute("PRAGMA synchronous = FULL")
            if not self.query("SELECT 1 FROM sqlite_master") and create:
                self._database.executescript(_LAYOUT)
            [[application]], [[version]] = (
                self.query(f"PRAGMA {n}") for n in ("application_id", "user_version")
            )
        except (OSError, sqlite3.OperationalError) as error:
            raise InputError(
                f"{path}: cannot be opened ({error}). Check its folder and free space."
            ) from None
        except sqlite3.DatabaseError:
            application = version = 0
        if application != _APPLICATION:
            raise InputError(
                f"{path}: is no project of eventlens, or is damaged. Name another file."
            )
        if version > FORMAT_VERSION:
            raise InputError(f"{path}: has the newer format {version}. Upgrade eventlens.")

    def query(self, statement: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._lock:
            return self._database.execute(statement, values).fetchall()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of the block's statements take effect, or none."""
        with self._lock:
            try:
                with self._database:
                    self._database.execute("BEGIN IMMEDIATE")
                    yield self._database
            except sqlite3.OperationalError as error:
                raise StorageError(
                    f"{self.path.name}: cannot be written ({error}), so the latest change is not "
                    "saved. Free some space on its disk, and then repeat or resume."
                ) from None

    def close(self) -> None:
        with self._lock:
            self._database.close()
