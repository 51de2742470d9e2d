"""The options that all readers share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import IO

from eventlens.data.account import Account


@dataclass(frozen=True)
class Reading:
    """`labels` says whether events are read: always, never, or (None) where a record has them."""

    labels: bool | None = False
    text_column: str = "text"
    trigger_labels: Sequence[str] = ()
    account: Account = field(default_factory=Account)
    open: list[IO[bytes]] = field(default_factory=list)  # The latest file, to measure progress.

    def is_trigger(self, label: str) -> bool:
        """Whether `trigger_labels` names this label. In those, * stands for any letters."""
        return any(
            fnmatchcase(label, pattern.replace("[", "[[]")) for pattern in self.trigger_labels
        )
