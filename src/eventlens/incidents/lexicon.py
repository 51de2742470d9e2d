"""How English words are commonly used. `python -m recipes.lexicon` counts it."""

from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

FILE = Path(__file__).with_name("lexicon.safetensors")
LEVELS = 255
RAREST = 12.0  # The rarity of a word that was never seen.


class Usage(NamedTuple):
    """Numbers from 0 to 1. The first seven are shares of a word's occurrences.

    From `female` on, they are guessed from its meaning: the chance that, as the head of a noun
    phrase, it stands for each kind of thing.
    """

    capital: float  # With a capital letter, inside a sentence.
    acronym: float  # In capitals throughout.
    place: float  # After "in", "near" and the like, of those with a capital.
    noun: float  # After a determiner, or a determiner and one more word.
    verb: float  # After "to", a modal, or a pronoun that is a subject.
    last: float  # Before a mark, a preposition or an auxiliary: at the end of a phrase.
    plural: float  # Before "are", "were" or "have", of those before any such verb.
    rarity: float  # Less the logarithm of the share of sentences that have it, over `RAREST`.
    female: float
    person: float
    organization: float
    location: float
    event: float
    thing: float
    time: float


UNSEEN = Usage(0.8, 0.05, 0.2, 0.2, 0.0, 0.5, 0.3, 1.0, 0.5, 0.45, 0.15, 0.25, 0.0, 0.05, 0.0)


@cache
def _table() -> tuple[dict[str, int], bytes, np.ndarray]:
    from safetensors.numpy import load_file

    stored = load_file(FILE)
    words = stored["words"].tobytes().decode().split()
    return (
        dict(zip(words, range(len(words)), strict=True)),
        stored["usage"].tobytes(),
        stored["meanings"],
    )


@lru_cache(100_000)
def usage(word: str) -> Usage:
    """Of a word in lower case."""
    rows, levels, _ = _table()
    if (row := rows.get(word)) is None:
        return UNSEEN
    width = len(UNSEEN)
    return Usage(*(level / LEVELS for level in levels[row * width : (row + 1) * width]))


@lru_cache(100_000)
def synonymy(word: str, other: str) -> float:
    """How alike two words for events are in meaning, up to 1. The table has such words first."""
    rows, _, meanings = _table()
    pair = [rows.get(word, len(meanings)), rows.get(other, len(meanings))]
    if word == other or max(pair) >= len(meanings):
        return float(word == other)
    first, second = meanings[pair].astype(np.float32)
    return float(first @ second / np.sqrt((first @ first) * (second @ second)))


def is_common(word: str) -> bool:
    """Whether a word, in any case, is an ordinary word more often than a name."""
    return usage(word.lower()).capital < 0.6
