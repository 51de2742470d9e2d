"""The child process that starts and drives a Ray of our own, in an environment of its own.

It ends when its input does, so it cannot outlive a killed run by more than one request.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import IO, Any

import msgspec

from eventlens.bulk_runs.parts import Shard
from eventlens.errors import EventlensError


class Child:
    """Runs the function `main` of a module, which is to call `serve`."""

    def __init__(self, module: str, environment: Mapping[str, str]) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {module} import main; main()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=2**16,
            env={**environment, "OMP_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
        )

    def contents(self, task: bytes, parts: list[Shard]) -> Iterator[bytes]:
        """The contents of each part's file, in order."""
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        try:
            _send(self._process.stdin, (task, [part.for_worker() for part in parts]))
            for _ in parts:
                failure, content = _receive(self._process.stdout)
                if failure:
                    raise EventlensError(failure)
                yield content
        except EOFError, BrokenPipeError:
            raise EventlensError(
                "a worker has ended, perhaps for lack of memory. Repeat the command to carry on, "
                "with fewer --threads if it happens again."
            ) from None

    def stop(self, *, at_once: bool) -> None:
        """Unless `at_once`, wait for it to notice that its pipes are closed, and to tidy up."""
        with suppress(BrokenPipeError), self._process:
            if at_once:
                self._process.kill()


def serve(work: Callable[[bytes, list[bytes]], Iterable[bytes]]) -> None:
    """Answer the parent until it leaves. `work` is given the task and each part's records."""
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt), open(os.dup(1), "wb") as replies:
        os.dup2(2, 1)  # Whatever a library prints must not get among the replies.
        while True:
            try:
                for content in work(*_receive(sys.stdin.buffer)):
                    _send(replies, ("", content))
            except EventlensError as error:
                _send(replies, (str(error).encode(errors="replace").decode(), b""))


def _send(stream: IO[bytes], value: object) -> None:
    message = msgspec.msgpack.encode(value)
    stream.write(len(message).to_bytes(8) + message)
    stream.flush()


def _receive(stream: IO[bytes]) -> Any:
    size = int.from_bytes(head := stream.read(8))
    if len(head) < 8 or len(message := stream.read(size)) < size:
        raise EOFError
    return msgspec.msgpack.decode(message)
