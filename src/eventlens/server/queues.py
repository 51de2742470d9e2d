"""A bounded queue with threads of its own, so that one kind of work cannot hold up another."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any

import anyio.to_thread
import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from eventlens.errors import InputError
from eventlens.executor import CANCELLED, raise_if_cancelled
from eventlens.io import jsonl
from eventlens.server.policy import BODY_SECONDS


class RequestQueue:
    def __init__(self, threads: int, places: int, body_bytes: int) -> None:
        self._threads, self._pool = asyncio.Semaphore(threads), anyio.CapacityLimiter(threads)
        self._places, self.body_bytes, self.taken = places, body_bytes, 0

    async def serve(self, request: Request, work: Callable[[Any], Response]) -> Response:
        """Give `work` the request's JSON, on a thread."""
        return await self.serve_bytes(request, lambda body: work(_decoded(body)))

    async def serve_bytes(
        self, request: Request, work: Callable[[bytearray], Response]
    ) -> Response:
        if int(request.headers.get("content-length", 0)) > self.body_bytes:
            raise self._too_large()
        if self.taken >= self._places:
            message = f"{self._places} requests are waiting already. Try again shortly."
            raise HTTPException(429, message, {"Retry-After": "1"})
        self.taken += 1
        try:
            body = await self._body(request)
            # Once the body is read, the next message says that the client has left.
            cancelled, left = threading.Event(), asyncio.ensure_future(request.receive())
            left.add_done_callback(lambda _: cancelled.set())
            try:
                async with self._threads:
                    return await anyio.to_thread.run_sync(
                        _work, work, body, cancelled, limiter=self._pool, abandon_on_cancel=True
                    )
            finally:
                left.cancel()
        except ClientDisconnect:
            raise HTTPException(400, "the client has left.") from None
        finally:
            self.taken -= 1

    async def _body(self, request: Request) -> bytearray:
        body = bytearray()
        try:
            async with asyncio.timeout(BODY_SECONDS):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > self.body_bytes:
                        raise self._too_large()
        except TimeoutError:
            raise HTTPException(408, f"the body took over {BODY_SECONDS} s. Send less.") from None
        return body

    def _too_large(self) -> HTTPException:
        remedy = "Send less at a time, raise --max-body, or use the command line."
        return HTTPException(413, f"the body is over {self.body_bytes:,} bytes. {remedy}")


def _work(work: Callable[[Any], Response], body: bytearray, cancelled: threading.Event) -> Response:
    CANCELLED.set(cancelled)  # Each call on a thread has a context of its own.
    try:
        raise_if_cancelled()
        return work(body)
    except CancelledError:
        raise ClientDisconnect from None


def checked(body: Any, kind: Any) -> Any:
    """A request's JSON as that kind of record."""
    try:
        return msgspec.convert(body, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"the body: {error}. Load the page again.") from None


def _decoded(body: bytearray) -> Any:
    try:
        text = body.decode("utf-8-sig")
        return jsonl.decode(text, "the body", 'Send JSON, such as {"text": "..."}.')
    except UnicodeError as error:
        raise HTTPException(400, f"the body is not UTF-8 ({error}). Send it as UTF-8.") from None
    except InputError as error:
        raise HTTPException(400, str(error)) from None
