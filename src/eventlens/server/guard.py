"""Turns away strangers before any work is done, and keeps users' text out of the log."""

import hmac
import logging
import re
import traceback

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from eventlens.server.policy import Policy, is_loopback

_OPEN = ("/", "/text", "/health")  # They hold nothing of the model's or of a user's.
_HOST = re.compile(r"(?:\[([^]]*)\]|([^:]*))(?::[0-9]+)?")
_log = logging.getLogger(__name__)


class Guard:
    def __init__(self, app: ASGIApp, policy: Policy) -> None:
        self._app, self._policy = app, policy

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" else None
        try:
            await (refusal or self._app)(scope, receive, send)
        except Exception as error:
            # The message may quote the request, so only the place is logged.
            place = traceback.extract_tb(error.__traceback__)[-1]
            _log.error("%s at %s:%s.", type(error).__name__, place.filename, place.lineno)
            await _reply(500, "a fault in eventlens. Its log has the place.")(scope, receive, send)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers, token = Headers(scope=scope), self._policy.token
        host = headers.get("host", "")
        named = _HOST.fullmatch(host)
        # A web page can point a name of its own at 127.0.0.1, but its requests then carry that.
        if is_loopback(self._policy.host) and not (
            named and is_loopback(named[1] or named[2] or "")
        ):
            return _reply(403, "the Host header names another machine. Use localhost or 127.0.0.1.")
        is_foreign = headers.get("origin", f"://{host}").partition("://")[2] != host
        if is_foreign and (not token or scope["path"].startswith("/project/")):
            return _reply(403, "pages of other sites may not call this.")
        if not token:
            return None
        scheme, _, given = headers.get("authorization", "").partition(" ")
        right = scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), token.encode())
        if right or scope["path"] in _OPEN:
            return None
        message = "no right token. Send the header Authorization: Bearer TOKEN."
        return JSONResponse({"detail": message}, 401, {"WWW-Authenticate": "Bearer"})


def _reply(status: int, message: str) -> JSONResponse:
    return JSONResponse({"detail": message}, status)
