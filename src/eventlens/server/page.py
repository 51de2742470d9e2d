"""What the web page asks for. These routes serve it alone, and are no part of the API."""

import io
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse

from eventlens.api.detector import Detector
from eventlens.api.output import write_stream
from eventlens.errors import InputError, UsageError
from eventlens.io.reading import ReadOptions
from eventlens.io.registry import BY_SUFFIX, FORMATS, suffix
from eventlens.io.sources import Source
from eventlens.records import Document
from eventlens.server.queues import RequestQueue, checked
from eventlens.views import page as view

MAX_CHARACTERS, MAX_DOCUMENTS = 2_000_000, 10_000  # More would make a browser slow.
SUFFIXES = [
    s
    for s, format in BY_SUFFIX.items()
    if FORMATS[format].kind not in ("standoff", "tags") and format != "parquet"
]


class Upload(msgspec.Struct):
    """Pasted text or a file. For a download, `keep` numbers the events that pass the filters."""

    text: str = ""
    name: str = ""
    content: bytes | None = None
    text_column: str = "text"
    keep: frozenset[int] | None = None


class InspectionRequest(msgspec.Struct):
    """A span of one sentence, with some of the other words hidden."""

    text: str
    at: tuple[int, int]
    type: str | None = None
    hide: list[tuple[int, int]] = []


def add_routes(
    app: FastAPI, detector: Detector, detecting: RequestQueue, explaining: RequestQueue, at: str
) -> None:
    whole = view.whole(detector.min_score, SUFFIXES, detecting.body_bytes)

    @app.get(at, include_in_schema=False)
    async def page() -> Response:
        return unframed(whole)

    @app.post("/page/events", include_in_schema=False)
    async def events(request: Request) -> Response:
        def work(body: Any) -> Response:
            documents, notes = _read(checked(body, Upload))
            return JSONResponse(
                {"html": view.results(detector.pipe(documents), notes, detector.splitter)}
            )

        return await detecting.serve(request, work)

    @app.post("/page/download/{format}", include_in_schema=False)
    async def download(request: Request, format: view.Download) -> Response:
        def work(body: Any) -> Response:
            upload, numbers, stream = checked(body, Upload), count(), io.StringIO(newline="")
            found = detector.pipe(_read(upload)[0])
            if (keep := upload.keep) is not None:
                kept = (d.with_events(e for e in d.events if next(numbers) in keep) for d in found)
                found = (replace(document, labelled=False) for document in kept if document.events)
            write_stream(found, stream, format)
            return Response(stream.getvalue().encode("utf-8-sig" if format == "csv" else "utf-8"))

        return await detecting.serve(request, work)

    @app.post("/page/inspect", include_in_schema=False)
    async def inspect(request: Request) -> Response:
        def work(body: Any) -> Response:
            asked = checked(body, InspectionRequest)
            explain = partial(
                detector.explain, asked.text, at=asked.at, type=asked.type, hide=asked.hide
            )
            [event], path = explain().events, None
            with suppress(UsageError):  # It is no event, or the model has no fit.
                path = explain(method="tae").events[0].explanation
            shown = {"html": view.inspection(event, asked.hide, path), "word": event.text}
            facts = {"at": [event.start, event.end], "type": event.type, "score": event.score}
            return JSONResponse(shown | facts | {"detected": event.detected})

        return await explaining.serve(request, work)


def unframed(html: str) -> Response:
    """A page that no other site may show inside its own."""
    return HTMLResponse(html, headers={"Content-Security-Policy": "frame-ancestors 'none'"})


def _read(upload: Upload) -> tuple[list[Document], list[str]]:
    """The documents, and a note for whatever was not read."""
    if upload.content is not None and suffix(upload.name) not in SUFFIXES:
        raise InputError(f"{upload.name}: the page reads {', '.join(SUFFIXES)}. Save it as one.")
    reading = ReadOptions(text_column=upload.text_column)
    source = Source(upload.name, None, upload.content)
    documents, notes, size = [], [], 0
    for item in [Document(upload.text)] if upload.content is None else source.read(reading):
        if isinstance(item, InputError):
            notes.append(str(item))
        else:
            documents.append(item)
            size += len(item.text)
        if size > MAX_CHARACTERS or len(documents) + len(notes) > MAX_DOCUMENTS:
            raise InputError(
                f"the page takes {MAX_CHARACTERS:,} characters in {MAX_DOCUMENTS:,} documents. "
                "For more, use `eventlens serve --project` or `eventlens detect`."
            )
    if notes and not documents:
        raise InputError(notes[0])
    return documents, [*notes, *(f"In the file, {line}." for line in reading.skips.lines())]
