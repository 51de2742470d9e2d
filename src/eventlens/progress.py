"""Progress of a long job: a bar on a terminal, and otherwise a line in the log now and then."""

import logging
import sys
from typing import Any, NoReturn

from tqdm import tqdm

_LOG_EVERY_SECONDS = 60
_log = logging.getLogger(__name__)


class _Lines:
    def write(self, text: str) -> None:
        if text.strip():
            _log.info("%s", text.strip())

    def flush(self) -> None:
        pass


def progress_bar(
    total: int, title: str, unit: str, quiet: bool = False, done: int = 0
) -> tqdm[NoReturn]:
    """A job that is soon over shows nothing."""
    style: dict[str, Any] = {"delay": 1}
    if not sys.stderr.isatty():
        style = {
            "file": _Lines(),
            "delay": _LOG_EVERY_SECONDS,
            "mininterval": _LOG_EVERY_SECONDS,
            "maxinterval": 10 * _LOG_EVERY_SECONDS,
            "bar_format": "{desc}: {percentage:.0f}%, about {remaining} left",
        }
    hidden = quiet or not _log.isEnabledFor(logging.INFO)
    return tqdm(
        total=total, initial=done, desc=title, unit=unit, disable=hidden, leave=False, **style
    )
