"""The local engine: a process for each core.

A worker ends when its input does, so it cannot outlive a killed run by more than a part.
"""

import os
import subprocess
import sys
from collections.abc import Generator, Iterable
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import IO

from eventlens.detection.parallel import ordered_map
from eventlens.doors.bulk.parts import Part
from eventlens.doors.bulk.task import perform
from eventlens.errors import EventlensError

_Worker = subprocess.Popen[bytes]


def run(
    task: bytes, parts: Iterable[Part], workers: int
) -> Generator[tuple[Part, bytes], None, None]:
    """Each part with its file's contents, in order. Workers start as they are needed."""
    idle: SimpleQueue[_Worker] = SimpleQueue()

    def start() -> _Worker:
        worker = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=2**16,
            env=os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
        )
        running.callback(_stop, worker)
        return worker

    def work(part: Part) -> tuple[Part, bytes]:
        try:
            worker = idle.get_nowait()
        except Empty:
            worker = start()
        assert worker.stdin is not None
        assert worker.stdout is not None
        try:
            _send(worker.stdin, task, bytes(part.records))
            failure, content = _receive(worker.stdout), _receive(worker.stdout)
        except (EOFError, BrokenPipeError):
            raise EventlensError(
                "a worker has ended, perhaps for lack of memory. Repeat the command to carry on, "
                "with fewer --threads if it happens again."
            ) from None
        if failure:
            raise EventlensError(failure.decode())
        idle.put(worker)
        return part, content

    with ExitStack() as running:
        yield from ordered_map(work, parts, threads=workers, chunk=1, ahead=2)


def _stop(worker: _Worker) -> None:
    with suppress(BrokenPipeError), worker:
        worker.kill()


def _send(stream: IO[bytes], *messages: bytes) -> None:
    for message in messages:
        stream.write(len(message).to_bytes(8) + message)
    stream.flush()


def _receive(stream: IO[bytes]) -> bytes:
    size = int.from_bytes(head := stream.read(8))
    if len(head) < 8 or len(message := stream.read(size)) < size:
        raise EOFError
    return message


def serve() -> None:
    """A worker's whole life."""
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt), open(os.dup(1), "wb") as replies:
        os.dup2(2, 1)  # Whatever a library prints must not get among the replies.
        while True:
            task, records = _receive(sys.stdin.buffer), _receive(sys.stdin.buffer)
            try:
                _send(replies, b"", perform(task, records))
            except EventlensError as error:
                _send(replies, str(error).encode(errors="replace"), b"")
