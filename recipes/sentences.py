"""What the built-in model learns from: sentences with whichever labels their corpus has."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from eventlens.model.arguments import RoleSpan
from eventlens.text.windows import Bools, Floats, Ints, Window
from recipes.inventory import Senses

OTHER, CONTINUES, PREDICATE = range(3)
"""The kinds of word, whatever the type. A predicate is a word that can be a trigger."""
SHARES = 3  # The most classes between which a word's target is shared.


@dataclass(slots=True)
class Predicate:
    """One labelled trigger. None stands for "not labelled"."""

    words: range
    senses: Senses = ()
    type: int | None = None  # The sense that the reader is told.
    roles: tuple[int, ...] = ()  # Rows of the `RoleTable`.
    arguments: list[RoleSpan] | None = None
    happened: float | None = None


@dataclass(slots=True)
class Sentence:
    window: Window
    words: list[str]  # In lower case.
    kinds: Bools  # [words, 3], true at the kinds that a word may be of.
    classes: Ints  # [words, SHARES], of the built-in types' head.
    shares: Floats  # [words, SHARES], all zero for a word that teaches that head nothing.
    predicates: list[Predicate] = field(default_factory=list)

    @classmethod
    def unlabelled(cls, window: Window) -> Sentence:
        shape = len(window), SHARES
        kinds = np.ones((len(window), 3), bool)
        return cls(
            window, window.lower_words(), kinds, np.zeros(shape, int), np.zeros(shape, np.float32)
        )

    def set_kind(self, words: range, *kinds: int) -> None:
        """The first word is of one of these kinds, and the others continue it."""
        self.kinds[words.start : words.stop] = False
        self.kinds[words.start, list(kinds)] = True
        self.kinds[words.start + 1 : words.stop, CONTINUES] = True
        self.kinds[words.stop : words.stop + 1, CONTINUES] = False

    def set_classes(self, word: int, shares: dict[int, float]) -> None:
        self.shares[word] = 0
        for column, (label, share) in enumerate(Counter(shares).most_common(SHARES)):
            self.classes[word, column], self.shares[word, column] = label, share


class RoleTable:
    """Numbers the roles. Each has a name, whose vector is learned, and a description."""

    def __init__(self) -> None:
        self.rows: dict[tuple[str, str], int] = {}

    def row(self, name: str, description: str) -> int:
        return self.rows.setdefault((name, description), len(self.rows))
