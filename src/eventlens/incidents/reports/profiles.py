"""The words by which reports of one incident are found among those of others."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from heapq import nlargest
from typing import Any

from eventlens.incidents.lexicon import usage

_TERM = re.compile(r"[^\W\d_]{3,}|\d[\d.,]*\d|\d")
_COMMONEST = 0.3  # The rarity under which a word says nothing of a topic.
_NAME_WEIGHT = 1.4


@cache
def _stemmer() -> Any:
    from snowballstemmer.english_stemmer import EnglishStemmer

    return EnglishStemmer


@lru_cache(50_000)
def stem(word: str) -> str:
    """A stemmer keeps its word in itself, so threads cannot share one."""
    return str(_stemmer()().stemWord(word))


@lru_cache(100_000)
def _term(word: str) -> tuple[str, float]:
    if word[0].isdigit():
        return word.replace(",", ""), 0.25 if len(word) == 1 else 0.4
    use = usage(word)
    weight = max(0, min(use.rarity, 0.9) - _COMMONEST) * (1 + (_NAME_WEIGHT - 1) * use.capital)
    return word[:6].removesuffix("s"), weight


def weighted(texts: Iterable[str], most: int) -> dict[str, float]:
    """The `most` telling words of texts in lower case, by tf-idf. Long words are cut short."""
    weights: dict[str, float] = {}
    for word, times in Counter(_TERM.findall(" ".join(texts))).items():
        term, weight = _term(word)
        if weight:
            weights[term] = weights.get(term, 0) + weight * times**0.6
    kept = nlargest(most, weights, key=weights.__getitem__) if len(weights) > most else weights
    length = math.hypot(*(weights[term] for term in kept))
    return {term: round(weights[term] / length, 3) for term in kept}


def cosine(one: dict[str, float], other: dict[str, float]) -> float:
    return math.fsum(one[term] * other[term] for term in one.keys() & other.keys())
