"""Runs the service."""

import asyncio
import socket
from collections.abc import Callable

import h11
import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from eventlens.api.detector import Detector
from eventlens.errors import UsageError
from eventlens.project.workspace import Workspace
from eventlens.server.api import make_app
from eventlens.server.policy import HEADER_SECONDS, Policy


class _Connection(H11Protocol):
    """uvicorn limits the size of headers, but would wait for their end for ever."""

    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._watch()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        self._watch()

    def _watch(self) -> None:
        if self.conn.their_state is h11.IDLE:
            self._deadline = self._deadline or self.loop.call_later(HEADER_SECONDS, self._expire)
        elif self._deadline is not None:
            self._deadline.cancel()
            self._deadline = None

    def _expire(self) -> None:
        self._deadline = None
        if self.conn.their_state is h11.IDLE:
            self.transport.close()


def run(
    detector: Detector,
    policy: Policy,
    port: int,
    ready: Callable[[str], None],
    workspace: Workspace | None = None,
) -> None:
    """Until it is stopped. `ready` is given the address; port 0 takes any that is free."""
    host, family = policy.host, socket.AF_INET6 if ":" in policy.host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise UsageError(
            f"{host}, port {port}: {cause}. Choose another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        make_app(detector, policy, workspace),
        http=_Connection,
        access_log=False,  # A query may hold users' text.
        log_level="error",
        server_header=False,
        timeout_graceful_shutdown=5,
    )
    ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/")
    uvicorn.Server(config).run([listener])
