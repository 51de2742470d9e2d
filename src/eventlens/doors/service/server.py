"""Runs the service."""

import socket
from collections.abc import Callable

import uvicorn

from eventlens.doors.detector import Detector
from eventlens.doors.service.api import make_app
from eventlens.doors.service.policy import Policy
from eventlens.errors import UsageError


def run(detector: Detector, policy: Policy, port: int, ready: Callable[[str], None]) -> None:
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
        make_app(detector, policy),
        access_log=False,  # A query may hold users' text.
        log_level="error",
        server_header=False,
        timeout_graceful_shutdown=5,
    )
    ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/")
    uvicorn.Server(config).run([listener])
