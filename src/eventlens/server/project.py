"""The routes of a project's page, each a thin call on a `Workspace`."""

import io
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from fastapi import FastAPI, Query, Request, Response
from fastapi.responses import JSONResponse
from msgspec.structs import replace
from pydantic import BaseModel

from eventlens.api.detector import Detector
from eventlens.api.incident_output import write_incidents
from eventlens.errors import InputError, UsageError
from eventlens.incidents.records import Incident, Mention
from eventlens.io import jsonl
from eventlens.io.reading import ReadOptions
from eventlens.io.registry import suffix
from eventlens.io.sources import Source
from eventlens.project import export, steps
from eventlens.project.questions import standing
from eventlens.project.storage.file import StorageError
from eventlens.project.storage.ledger import ConflictError, stamp
from eventlens.project.workspace import Workspace
from eventlens.schemas.schema import READY, ready_names
from eventlens.server import schema
from eventlens.server.page import SUFFIXES, unframed
from eventlens.server.policy import Policy
from eventlens.server.queues import RequestQueue, checked
from eventlens.views import workspace as view
from eventlens.views.incidents.cells import for_browser

MAX_FILE = 256 * 2**20
_REMEMBERED = 30  # Revisions of the table from which a page can ask for only the changes.
_EXPLAINED = 8  # Mentions of one row.
_READ = [*SUFFIXES, ".parquet"]


class Adding(BaseModel, extra="forbid"):
    name: Annotated[str, Query(max_length=1000)]
    text_column: str = "text"
    date_column: str | None = None
    date_order: Literal["day-first", "month-first"] | None = None


class Asking(msgspec.Struct):
    type: str
    sampled: bool = False
    skipped: Annotated[list[steps.Selection], msgspec.Meta(max_length=1000)] = []


class Looking(msgspec.Struct):
    """At a row's evidence, by its id, or at a document, by its name."""

    at: str
    explained: bool = True


class Pausing(msgspec.Struct):
    paused: bool


class Exporting(msgspec.Struct):
    """`rows` are the ids of those that a table holds."""

    format: Literal["csv", "xlsx", "html", "jsonl", "geojson", "schema", "labels"]
    rows: list[str] = []


BODIES = steps.Step, Asking, Looking, Pausing, Exporting


class _Table:
    """Gives a page the rows that have changed since it last asked."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._earlier: dict[int, Mapping[str, Incident]] = {}

    def since(self, revision: int) -> dict[str, Any]:
        now, rows = self._workspace.table
        before = self._earlier.get(revision)
        self._earlier = dict([*self._earlier.items()][-_REMEMBERED:]) | {now: rows}
        changed = (row for id, row in rows.items() if before is None or before.get(id) is not row)
        return {
            "revision": now,
            "is_whole": before is None,
            "removed": list((before or {}).keys() - rows.keys()),
            "changed": list(map(_listed, changed)),
        }


def add_routes(app: FastAPI, workspace: Workspace, policy: Policy) -> None:
    queue = RequestQueue(3, policy.max_queue, max(policy.body_bytes, 4 * 2**20))
    files, table = RequestQueue(1, 4, MAX_FILE), _Table(workspace)
    page = view.whole(_READ, MAX_FILE)

    def route(path: str, kind: Any) -> Callable[[Callable[[Any], Any]], None]:
        """Makes a route of a function from a checked body to JSON data, or to a response."""

        def add(answer: Any) -> None:
            async def serve(request: Request) -> Response:
                return await queue.serve(request, lambda body: _json(answer(checked(body, kind))))

            named = {"name": answer.__name__, "description": answer.__doc__}
            app.post(f"/project/{path}", **named, **schema.on_body(kind))(serve)

        return add

    @app.get("/", include_in_schema=False)
    async def whole() -> Response:
        return unframed(page)

    @app.get("/project/status")
    def status() -> Response:
        """How far the work is, the last step, and the types."""
        work = workspace.background
        return _json(
            {
                "name": workspace.file.path.name,
                "revision": workspace.table[0],
                "documents": len(workspace.library),
                "waiting": workspace.waiting,
                "vague": workspace.results.vague(),
                "is_busy": work.is_busy,
                "is_paused": work.is_paused,
                "problem": work.problem,
                "last_step": workspace.ledger.last_step(),
                "types": {own.name: own.definition for own in workspace.types.plain.types},
            }
        )

    @app.get("/project/rows", responses=schema.refusals())
    def rows(since: int = 0) -> Response:
        """The table, or its changes since an earlier answer's `revision`."""
        return _json(table.since(since))

    @app.get("/project/schema")
    def schema_text() -> Response:
        """The schema as TOML, and the ready ones."""
        ready = {name: (READY / f"{name}.toml").read_text("utf-8") for name in ready_names()}
        text = workspace.ledger.schema
        return _json({"text": text, "stamp": stamp(text), "ready": ready})

    @app.get("/project/documents")
    def names() -> Response:
        """The documents' names."""
        return _json({"names": workspace.library.names()})

    @app.post("/project/documents", **schema.on_body(None))
    async def documents(request: Request, options: Annotated[Adding, Query()]) -> Response:
        """Add the documents of a file, which is the body."""

        def work(body: bytearray) -> Response:
            if suffix(options.name) not in _READ:
                raise InputError(
                    f"{options.name}: a project reads {', '.join(_READ)}. Save it as one."
                )
            reading = ReadOptions(text_column=options.text_column)
            items = Source(options.name, None, bytes(body)).read(reading)
            added = workspace.add(
                items, date_column=options.date_column, date_order=options.date_order
            )
            return _json(
                {"documents": added.documents, "notes": [*added.notes, *reading.skips.lines()]}
            )

        return await files.serve_bytes(request, work)

    @route("steps", steps.Step)
    def take(step: steps.Step) -> Any:
        """Take a step. It is on the disk when this answers."""
        workspace.take(step)
        return {"last_step": workspace.ledger.last_step()}

    @route("question", Asking)
    def question(asked: Asking) -> Any:
        """The next word to judge for a type, and the estimate of its precision."""
        return standing(workspace, asked.type, sampled=asked.sampled, skipped=asked.skipped)

    @route("evidence", Looking)
    def evidence(row: Looking) -> Any:
        """A row's evidence and explanations, as HTML."""
        with workspace.background.giving_way():
            count = _EXPLAINED * row.explained
            own, explain = (
                _row(workspace, row.at),
                partial(_explained, Detector(workspace.pipeline())),
            )
            mentions = (*map(explain, own.mentions[:count]), *own.mentions[count:])
            return {
                "html": view.evidence(replace(own, mentions=mentions)),
                "mentions": own.mentions,
            }

    @route("document", Looking)
    def document(named: Looking) -> Any:
        """A document's text."""
        return {"text": workspace.library.by_name(named.at).document.text}

    @route("pause", Pausing)
    def pause(asked: Pausing) -> Any:
        """Stop the work in the background, or resume it."""
        workspace.background.pause(asked.paused)
        return {}

    @route("export", Exporting)
    def exported(asked: Exporting) -> Any:
        """A table of some rows, the schema as taught, or the labels as training data."""
        if asked.format == "schema":
            return Response(export.taught_schema(workspace.ledger), media_type="application/toml")
        if asked.format == "labels":
            jsonl.write(
                export.labelled_documents(workspace.ledger, workspace.library),
                stream := io.StringIO(),
            )
            return Response(stream.getvalue(), media_type="application/jsonl")
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, f"incidents.{asked.format}")
            write_incidents([_row(workspace, id) for id in asked.rows], file)
            return Response(file.read_bytes(), media_type="application/octet-stream")

    for kind, code in ((ConflictError, 409), (StorageError, 507)):
        app.add_exception_handler(kind, partial(_refused, code))


def _listed(row: Incident) -> dict[str, Any]:
    """By its `triggers` the page knows a row that has come back under another id."""
    triggers = [f"{mention.start} {mention.document}" for mention in row.mentions]
    return for_browser(row) | {"stamp": stamp(row), "triggers": triggers}


def _row(workspace: Workspace, id: str) -> Incident:
    if (row := workspace.table[1].get(id)) is None:
        raise ConflictError("the table has changed since it was shown. Look at it again.")
    return row


def _explained(detector: Detector, mention: Mention) -> Mention:
    """The model reads a sentence at a time, so the sentence alone gives the same reason."""
    with suppress(UsageError):  # The schema no longer has its type.
        [event] = detector.explain(mention.sentence, at=mention.within, type=mention.type).events
        return replace(mention, explanation=event.explanation)
    return mention


def _json(value: Any) -> Response:
    if isinstance(value, Response):
        return value
    return Response(jsonl.to_json(value), media_type="application/json")


def _refused(status: int, _: Request, error: Exception) -> Response:
    return JSONResponse({"detail": str(error)}, status)
