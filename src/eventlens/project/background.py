"""A thread for long work, which gives way to a person's requests."""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from eventlens.errors import EventlensError

_QUIET = 0.7  # Seconds after a request in which work waits, as the next may follow at once.
_log = logging.getLogger(__name__)


class _Stopped(Exception):
    pass


class Background:
    """Calls `step` until that returns False, and again when woken.

    After a failure it is paused, and `problem` says why.
    """

    def __init__(self, step: Callable[[], bool]) -> None:
        self._step, self._changed = step, threading.Condition()
        self._wakes, self._done, self._requests, self._quiet_from = 1, 0, 0, 0.0
        self._is_closed = self.is_paused = False
        self.problem: str | None = None
        self._thread = threading.Thread(target=self._run, daemon=True)

    @property
    def is_busy(self) -> bool:
        return self._done < self._wakes and not self.is_paused

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        with self._changed:
            self._wakes += 1
            self._changed.notify_all()

    def pause(self, is_paused: bool) -> None:
        self.is_paused, self.problem = is_paused, None
        self.wake()

    def fail(self, problem: str) -> None:
        self.is_paused, self.problem = True, problem

    def wait(self) -> None:
        """Until there is nothing more to do."""
        with self._changed:
            self._changed.wait_for(lambda: not self.is_busy)

    def close(self) -> None:
        self._is_closed = True
        self.wake()
        if self._thread.is_alive():
            self._thread.join()

    @contextmanager
    def giving_way(self) -> Iterator[None]:
        """While the block runs, the work waits at its next `checkpoint`."""
        with self._changed:
            self._requests += 1
        try:
            yield
        finally:
            with self._changed:
                self._requests, self._quiet_from = self._requests - 1, time.monotonic() + _QUIET

    def checkpoint(self, *_: object) -> None:
        """The work calls this often. It ends the step if the work was paused or closed."""
        while not (self.is_paused or self._is_closed):
            if not self._requests and time.monotonic() >= self._quiet_from:
                return
            time.sleep(0.05)
        raise _Stopped

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.notify_all()
                self._changed.wait_for(lambda: self.is_busy or self._is_closed)
                if self._is_closed:
                    return
                wakes = self._wakes
            try:
                self.checkpoint()
                if not self._step():
                    self._done = wakes
            except _Stopped:
                pass
            except EventlensError as error:
                self.fail(str(error))
            except Exception as error:  # Its message may quote the user's text.
                place = traceback.extract_tb(error.__traceback__)[-1]
                _log.error("%s at %s:%s.", type(error).__name__, place.filename, place.lineno)
                self.fail("a fault in eventlens. Its log has the place.")
