"""An open project: what the page shows, and what a person's steps do to it."""

import hashlib
import os
import threading
import time
from collections.abc import Iterable, Mapping, Sequence

import filelock
import numpy as np

from eventlens.errors import InputError, UsageError
from eventlens.locations import cache_folder
from eventlens.model.folder import ModelFolder
from eventlens.pipeline.runner import Pipeline
from eventlens.project import reading, steps
from eventlens.project.background import Background
from eventlens.project.storage.file import ProjectFile, StorageError
from eventlens.project.storage.ledger import SCHEMA, SETTING, ConflictError, Label, Ledger, stamp
from eventlens.project.storage.library import Added, Library, Stored
from eventlens.project.storage.results import Results, visible
from eventlens.project.teaching.taught import Types, first_schema, with_type
from eventlens.project.teaching.teacher import Teacher
from eventlens.project.verdicts import Verdicts
from eventlens.records import Document
from eventlens.schemas.compiler import Compiler
from eventlens.schemas.schema import SchemaSource, as_written, parse_schema
from eventlens.text.windows import Floats

_BATCH_CHARACTERS = 30_000
_READING_TO_LINKING = 4  # While documents wait, the table is made again at most this seldom.


class Workspace:
    """One process has a project open at a time. A `schema` replaces the project's, as a step.

    The other options are those of `load`. Work starts with `start`.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        model: str | None = None,
        schema: SchemaSource | None = None,
        threads: int | None = None,
        min_score: float | None = None,
        device: str = "cpu",
    ) -> None:
        self._folder, self._min_score, self._running = (
            ModelFolder(model),
            min_score,
            (threads, device),
        )
        given = None if schema is None else as_written(schema)
        self._owner, self._compiler = _owned(path), Compiler(self._folder)
        self.file = ProjectFile(path, create=True)
        self.ledger, self.library, self.results = (
            Ledger(self.file),
            Library(self.file),
            Results(self.file),
        )
        self.background, self._lock = Background(self._work), threading.RLock()
        text = given or self.ledger.schema or first_schema(self._folder)
        self.types = self._ready(text)
        if text != self.ledger.schema:
            self.ledger.take(self.ledger.schema and "change the schema", {(SETTING, SCHEMA): text})
        self._found = self.results.rows()
        # The rows that can be seen, after a number that differs whenever they do.
        self.table = time.time_ns() // 1000, visible(self._found, self.ledger.rows)
        self.teacher = Teacher(self.types, self.results.pool())
        self._teach()
        self._pipeline: tuple[Floats, Pipeline] | None = None
        self._is_linked, self._next_link, self.waiting, self._changes = False, 0.0, 0, 0

    def start(self) -> None:
        self.background.start()

    def close(self) -> None:
        self.background.close()
        self.file.close()
        self._owner.release()

    def add(self, items: Iterable[Document | InputError], **dating: str | None) -> Added:
        added = self.library.add(items, **dating)
        self.background.pause(False)
        return added

    def take(self, step: steps.Step) -> None:
        """When this returns, the step is on the disk, and the rows and the teacher show it."""
        with self.background.giving_way(), self._lock:
            labels, text, before = self.ledger.labels, self.ledger.schema, self.teacher.decisions()
            if isinstance(step, steps.Undo):
                self.ledger.undo(step.number)
            elif isinstance(step, steps.Define | steps.Rewrite):
                self._change_schema(step)
            else:
                title, changes = self._verdicts().changes(step)
                # A label that the model cannot read must stop the step before it is saved.
                self.types.corrections(new for new in changes.values() if isinstance(new, Label))
                self.ledger.take(title, changes)
            if self.ledger.schema != text:
                self.types = self._ready(self.ledger.schema or "")
                self.teacher = Teacher(self.types, self.teacher.pool)
            if self.ledger.schema != text or self.ledger.labels is not labels:
                self._teach()
                self._mark_stale(step, labels, before)
            self._is_linked = False
            self._show()
        self.background.wake()

    def pipeline(self) -> Pipeline:
        """With the types as they are taught now."""
        with self._lock:
            if self._pipeline is None or self._pipeline[0] is not self._moves:
                self._pipeline = self._moves, self.types.pipeline(self._moves, *self._running)
            return self._pipeline[1]

    def _verdicts(self) -> Verdicts:
        return Verdicts(self.ledger, self.library, self.table[1], self.types.names, self.pipeline)

    def _ready(self, text: str) -> Types:
        return Types(
            self._folder, parse_schema(text, "the schema"), self._compiler, self._min_score
        )

    def _change_schema(self, step: steps.Define | steps.Rewrite) -> None:
        if isinstance(step, steps.Define):
            example = self._verdicts().example(step.selection) if step.selection else None
            title, text = (
                f"define {step.name}",
                with_type(self.ledger.schema or "", step.name, step.definition, example),
            )
        elif step.stamp != stamp(self.ledger.schema):
            raise ConflictError(
                "the schema has changed in another tab. Copy your text, and open it again."
            )
        else:
            title, text = "change the schema", step.text
        self._ready(text)  # A fault in it stops the step.
        self.ledger.take(title, {(SETTING, SCHEMA): text})

    def _teach(self) -> None:
        self._moves = self.types.corrections(self.ledger.labels.values())
        self.teacher.correct(self._moves)

    def _mark_stale(
        self, step: steps.Step, labels: Mapping[str, Label], decisions: np.ndarray
    ) -> None:
        """Documents are read again where a label or a decision has changed."""
        changed = {label.document for _, label in labels.items() ^ self.ledger.labels.items()}
        numbers = {self.library.number_of(name) for name in changed}
        numbers.update(self.teacher.pool.documents[decisions != self.teacher.decisions()].tolist())
        # A missed event may be like words that were too unlikely to keep.
        self._changes += 1
        try:
            self.results.mark_stale(None if isinstance(step, steps.Add) else numbers)
        except StorageError as error:  # The step itself is saved.
            self.background.fail(str(error))

    def _show(self) -> None:
        self.table = self.table[0] + 1, visible(self._found, self.ledger.rows)

    def _work(self) -> bool:
        """One piece of what is due. False if nothing is."""
        unread = self.results.unread(self.types.made_by)
        self.waiting = len(unread)
        if not self._is_linked and (not unread or time.monotonic() > self._next_link):
            self._link()
        elif unread:
            self._read(unread)
        return bool(unread) or not self._is_linked

    def _read(self, numbers: Sequence[int]) -> None:
        batch, size = list[Stored](), 0
        for number in numbers:
            batch.append(self.library.by_number(number))
            if (size := size + 100 + len(batch[-1].document.text)) > _BATCH_CHARACTERS:
                break
        with self._lock:
            pipeline, labels, changes = self.pipeline(), self.ledger.labels, self._changes
        results = list(reading.read(pipeline, batch, labels.values(), self.background.checkpoint))
        with self._lock:
            if changes == self._changes:  # Or else a step has outdated them meanwhile.
                self.results.save(results, self.types.made_by)
                self._is_linked = False

    def _link(self) -> None:
        started, reviewed = time.monotonic(), self.ledger.rows
        found = reading.link(self.results.reports(), reviewed.values(), self.background.checkpoint)
        found = {
            id: old if (old := self._found.get(id)) == row else row for id, row in found.items()
        }
        # A row that a person has taken up stays beneath theirs, so that Undo shows it at once.
        shown = visible(self._found, reviewed)
        found = {id: row for id, row in self._found.items() if shown.get(id) is not row} | found
        teacher = Teacher(self.types, self.results.pool())
        self.background.checkpoint()
        self.results.replace_rows(self._found, found)
        with self._lock:
            self._found, self._is_linked = found, reviewed is self.ledger.rows
            if teacher.types is self.types:
                teacher.correct(self._moves)
                self.teacher = teacher
            self._show()
        self._next_link = time.monotonic() + 1 + _READING_TO_LINKING * (time.monotonic() - started)


def _owned(path: str | os.PathLike[str]) -> filelock.BaseFileLock:
    """The lock is in the cache folder, so that a project stays one file."""
    name = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()
    (folder := cache_folder() / "projects").mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / f"{name}.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise UsageError(
            f"{path}: another `eventlens serve` has it open. Use that one, or stop it."
        ) from None
    return lock
