"""The one executor: an ordered map, on threads or on processes, that reads only a little ahead."""

import math
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self

from eventlens.errors import EventlensError

_IDLE_SECONDS = 120  # After this long without a task, a worker ends. Another starts when needed.

CANCELLED: ContextVar[threading.Event | None] = ContextVar("cancelled", default=None)
"""Once this event is set, the work of the thread that holds it stops at the next window."""


def raise_if_cancelled() -> None:
    if (cancelled := CANCELLED.get()) is not None and cancelled.is_set():
        raise CancelledError


def available_cores() -> int:
    """The cores that this process may use, within its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(filter(None, (cores, _quota())), default=1)


@cache
def _quota(root: Path = Path("/")) -> int | None:
    """The least that Linux's control groups allow this process, rounded up."""
    quotas = []
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if controllers and "cpu" not in controllers.split(","):
                continue
            names = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
            for folder in (group_path := Path(group.lstrip("/")), *group_path.parents):
                files = (root / "sys/fs/cgroup" / controllers / folder / name for name in names)
                with suppress(OSError, ValueError):  # No such group here, or no limit.
                    allowed, period = map(int, " ".join(map(Path.read_text, files)).split())
                    quotas += [math.ceil(allowed / period)] if allowed > 0 else []
    return min(quotas, default=None)


def ordered_map[In, Out](
    function: Callable[[In], Out],
    items: Iterable[In],
    *,
    threads: int,
    chunk: int,
    ahead: int = 4,
) -> Generator[Out]:
    """Like `map`. If `items` raises, the results of the items before that come first.

    Tasks grow from one item to `chunk`, so a small job spreads over the threads too. At most
    `ahead` of them wait for each thread.
    """
    if threads == 1:
        yield from map(function, items)
        return
    pending: deque[Future[list[Out]]] = deque()
    pool = ThreadPoolExecutor(threads)
    failure: list[Exception] = []

    def tasks() -> Iterator[list[In]]:
        task: list[In] = []
        try:
            for count, item in enumerate(items):
                task.append(item)
                if len(task) >= min(chunk, count // (4 * threads)):
                    yield task
                    task = []
        except Exception as error:
            failure.append(error)
        if task:
            yield task

    def work(task: list[In]) -> list[Out]:
        return [function(item) for item in task]

    waiting = tasks()
    first = list(islice(waiting, 2))
    if len(first) == 1:  # A thread would take longer to start than one sentence takes.
        yield from work(first.pop())
    try:
        for task in chain(first, waiting):
            pending.append(pool.submit(work, task))
            while pending and (len(pending) > ahead * threads or pending[0].done()):
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if failure:
        raise failure[0]


class Processes:
    """Worker processes, which start when first needed and end with the `with` block.

    They do not import the user's script, so it needs no `__main__` guard.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._pool: Any = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)

    def map[In, Out](self, function: Callable[[In], Out], items: Iterable[In]) -> Iterator[Out]:
        """As `ordered_map`, for a function that hands its work on with `call`.

        A thread waits for each worker, and one more has a task ready.
        """
        return ordered_map(function, items, threads=self._count + 1, chunk=1, ahead=2)

    def call[Out](self, function: Callable[..., Out], *arguments: object) -> Out:
        """The function's result, from a worker."""
        try:
            result: Out = self._started().submit(function, *arguments).result()
        except BrokenExecutor:
            raise EventlensError(
                "a worker has ended, perhaps for lack of memory. Repeat the command, "
                "with fewer --threads if it happens again."
            ) from None
        return result

    def _started(self) -> Any:
        from loky import ProcessPoolExecutor

        with self._lock:
            self._pool = self._pool or ProcessPoolExecutor(
                self._count,
                timeout=_IDLE_SECONDS,
                initializer=_follow,
                initargs=(os.getpid(),),
                env={"OMP_NUM_THREADS": "1", "PYTHONSAFEPATH": "1"},
            )
        return self._pool


def _follow(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and ends if that is killed."""

    def watch() -> None:
        while os.getppid() == own_parent:
            time.sleep(0.2)
        os._exit(1)

    # On Windows, a launcher may stand between the two, and a parent's id outlives it.
    own_parent = os.getppid() if os.name == "nt" else parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
