"""The service's routes, each a thin call on a `Detector`."""

import io
from collections.abc import Callable, Iterable
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from eventlens.api.detector import Detector, parse_span
from eventlens.api.incident_output import write_to
from eventlens.errors import InputError, UsageError
from eventlens.io.jsonl import to_json
from eventlens.io.records import from_dict
from eventlens.project.workspace import Workspace
from eventlens.records import Document
from eventlens.server import page, project, schema
from eventlens.server.guard import Guard
from eventlens.server.policy import EXPLAINED_SHARE, Policy
from eventlens.server.queues import RequestQueue
from eventlens.version import __version__

MAX_BATCH = 10_000


def make_app(detector: Detector, policy: Policy, workspace: Workspace | None = None) -> FastAPI:
    app = FastAPI(
        title="eventlens",
        version=__version__,
        docs_url=None,  # These two pages load their scripts from elsewhere.
        redoc_url=None,
        # The environment could otherwise have queries and errors' messages sent to a collector.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guard, policy=policy)
    detecting = RequestQueue(detector.threads + 1, policy.max_queue, policy.body_bytes)
    explaining = RequestQueue(2, policy.max_queue, int(policy.body_bytes * EXPLAINED_SHARE))

    @app.post("/detect", **schema.on_records())
    async def detect(request: Request, options: Annotated[schema.Detecting, Query()]) -> Response:
        """Find the events in a text, or in each of a list."""
        hide = [parse_span("hide", span) for span in options.hide]
        choices = options.model_dump(exclude={"hide"})

        def find(documents: list[Document]) -> Iterable[Document]:
            if hide:
                return [detector.detect(_only(documents), hide=hide, **choices)]
            return detector.pipe(documents, **choices)

        return await detecting.serve(request, lambda body: _answer(body, find))

    @app.post("/explain", **schema.on_records())
    async def explain(request: Request, options: Annotated[schema.Explaining, Query()]) -> Response:
        """Give each event's reason, or say why a span is no event."""
        hide = [parse_span("hide", span) for span in options.hide]
        at = None if options.at is None else parse_span("at", options.at)
        choices = options.model_dump(exclude={"at", "hide"})

        def find(documents: list[Document]) -> Iterable[Document]:
            if hide or at:
                return [detector.explain(_only(documents), at=at, hide=hide, **choices)]
            return detector.explain_all(documents, **choices)

        return await explaining.serve(request, lambda body: _answer(body, find))

    @app.post("/incidents", **schema.on_corpus())
    async def incidents(
        request: Request, options: Annotated[schema.Tabulating, Query()]
    ) -> Response:
        """Make one row for each incident that a list of texts reports."""

        def work(body: Any) -> Response:
            documents = _documents(
                body if isinstance(body, list) else [body], labels=options.stored
            )
            table = detector.incidents(documents, **options.model_dump(exclude={"format"}))
            write_to(table, stream := io.StringIO(newline=""), options.format)
            return Response(stream.getvalue(), media_type=schema.INCIDENT_FORMATS[options.format])

        return await (explaining if options.explain else detecting).serve(request, work)

    @app.get("/info")
    async def info() -> Response:
        """The model's types, roles, training data and scores."""
        return _json(detector.info.to_dict() | {"threshold": detector.min_score})

    @app.get("/health")
    async def health() -> Response:
        """Answers at once, with the requests that run or wait."""
        return _json({"status": "ok", "detecting": detecting.taken, "explaining": explaining.taken})

    page.add_routes(app, detector, detecting, explaining, "/text" if workspace else "/")
    if workspace:
        project.add_routes(app, workspace, policy)
    for kind in (InputError, UsageError, RequestValidationError):
        app.add_exception_handler(kind, _refused)
    description = app.openapi()
    description.setdefault("components", {}).setdefault("schemas", {}).update(
        schema.components(*project.BODIES if workspace else ())
    )
    if policy.token:
        description["components"]["securitySchemes"] = {
            "token": {"type": "http", "scheme": "bearer"}
        }
        description["security"] = [{"token": []}]
    return app


def _answer(body: Any, find: Callable[[list[Document]], Iterable[Document]]) -> Response:
    if not isinstance(body, list):
        [result] = find([from_dict(body, "the body", labels=False)])
        return _json(result.to_dict())
    lines = (to_json(result.to_dict()) for result in find(_documents(body, labels=False)))
    return Response(f"[{','.join(lines)}]", media_type="application/json")


def _documents(records: list[Any], *, labels: bool) -> list[Document]:
    if len(records) > MAX_BATCH:
        raise HTTPException(413, f"over {MAX_BATCH:,} records. Send fewer at a time.")
    return [from_dict(item, f"item {n}", labels=labels) for n, item in enumerate(records, 1)]


def _only(documents: list[Document]) -> Document:
    if len(documents) != 1:
        raise UsageError("`at` and `hide` count offsets in one text. Send one record.")
    return documents[0]


def _json(value: object) -> Response:
    return Response(to_json(value), media_type="application/json")


def _refused(_: Request, error: Exception) -> Response:
    message = str(error)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        message = f"the option {first['loc'][1]!r}: {first['msg']}. See /openapi.json."
    return JSONResponse({"detail": message}, 422)
