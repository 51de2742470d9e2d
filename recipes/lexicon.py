"""Counts how English words are used, for `incidents`: `python -m recipes.lexicon DATA WORK`."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import save
from sklearn.linear_model import LogisticRegression

from benchmarks.common import training_parser
from eventlens.incidents.lexicon import FILE, LEVELS, RAREST, UNSEEN, Usage
from eventlens.text.phrases import PREPOSITIONS
from eventlens.text.sentences import split_sentences
from recipes.frozen import encode
from recipes.inventory import records
from recipes.news import NEWS

_CORPORA = NEWS, "maven/train", "maven/train-inferred", "framenet/exemplars", "propbank-ewt/train"
_LEAST = 3
_EVENT_WORDS, _WIDTH = 12_000, 48
_PRIOR = 1.0  # Occurrences that each share starts from, at an unseen word's value.
_TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")
_DETERMINERS = {"the", "a", "an", "his", "its", "their", "our", "two", "three", "some", "many"}
_BEFORE_VERB = {
    "to", "will", "would", "can", "could", "should", "must", "he", "she", "they", "we", "i", "who",
    "has", "had", "have", "been", "be", "not", "was", "were", "is", "are",
}  # fmt: skip
_NUMBER = {"are": 1, "were": 1, "have": 1, "is": 0, "was": 0, "has": 0}
_SHARES = Usage._fields.index("rarity")
_KINDS = "person", "organization", "place", "event", "object", "time"  # As GUM names them.
_SEXES = "she woman girl mother Mary Anna Fatima Maria", "he man boy father John Peter Ahmed Jose"


def _sentences(data: Path) -> Iterator[list[str]]:
    for name in _CORPORA:
        file = data / (name if name == NEWS else f"{name}.jsonl.gz")
        for text in dict.fromkeys(record["text"] for record in records(file)):
            if not text.isupper():
                yield from (_TOKEN.findall(text[a:b]) for a, b in split_sentences(text))


def _observed(words: Sequence[str], lower: Sequence[str], at: int) -> list[int | None]:
    """For each share of `Usage`, whether this occurrence has it; None if it does not tell."""
    word, before, after = words[at], lower[at - 1], lower[at + 1]
    inside = before[0].isalnum() or before == ","
    return [
        word[0].isupper() if inside else None,
        word.isupper() and len(word) > 1,
        before in ("in", "near", "outside", "from") if word[0].isupper() else None,
        before in _DETERMINERS or (lower[at - 2] in _DETERMINERS and not after.islower()),
        before in _BEFORE_VERB,
        not after.isalnum() or after in PREPOSITIONS or after in _NUMBER,
        _NUMBER.get(after),
    ]


def count(data: Path) -> dict[str, list[float]]:
    """The fields of `Usage` up to `rarity`."""
    shares = _SHARES
    tallies: dict[str, list[int]] = defaultdict(lambda: [0] * (2 * shares))
    sentences = 0
    for sentence in _sentences(data):
        sentences += 1
        words = [".", ".", *sentence, ".", "."]
        lower = [word.lower() for word in words]
        for at in (at for at, word in enumerate(words) if word.isalpha()):
            tally = tallies[lower[at]]
            for number, seen in enumerate(_observed(words, lower, at)):
                if seen is not None:
                    tally[number] += seen
                    tally[shares + number] += 1
    return {
        word: [
            *(
                (tally[n] + _PRIOR * UNSEEN[n]) / (tally[shares + n] + _PRIOR)
                for n in range(shares)
            ),
            min(1, max(0, math.log(sentences / times) / RAREST)),
        ]
        for word, tally in sorted(tallies.items())
        if (times := tally[shares + 1]) >= _LEAST
    }


def guessed(data: Path, vectors: np.ndarray, counted: dict[str, list[float]]) -> np.ndarray:
    """The other fields of `Usage`, from each word's vector. GUM's entities teach the kinds."""
    inputs, rows = (
        np.hstack([4 * vectors, list(counted.values())]),
        {w: n for n, w in enumerate(counted)},
    )
    labels = {
        (rows[head], _KINDS.index(entity["type"]) if entity["type"] in _KINDS else len(_KINDS))
        for record in records(data / "gum/train.jsonl.gz")
        for entity in record["entities"]
        if entity["form"] != "pronoun"
        and (head := record["text"][slice(*entity["head"])].lower()) in rows
    }
    known, kinds = np.array(sorted(labels)).T
    classifier = LogisticRegression(max_iter=1000).fit(inputs[known], kinds)
    female, male = (vectors[[rows[word] for word in sex.lower().split()]].mean(0) for sex in _SEXES)
    leaning = vectors @ (female - male)
    femaleness = np.clip(0.5 + (leaning - np.median(leaning)) / (8 * leaning.std()), 0, 1)
    return np.column_stack([femaleness, classifier.predict_proba(inputs)[:, : len(_KINDS)]])


def main() -> None:
    options = training_parser(__doc__).parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    counted = count(options.data)
    vectors = encode(list(counted), options.work).numpy()
    table = np.hstack([list(counted.values()), guessed(options.data, vectors, counted)])
    use = Usage._make(table.T)
    # The commoner words that may name an event keep their vectors, in fewer dimensions.
    order = np.argsort(
        use.rarity + (use.capital > 0.6) + (use.event + use.verb < 0.1), kind="stable"
    )
    centred = vectors[order[:_EVENT_WORDS]] - vectors.mean(0)
    meanings = centred @ np.linalg.svd(centred, full_matrices=False)[2][:_WIDTH].T
    arrays = {
        "words": np.frombuffer(" ".join(np.array(list(counted))[order]).encode(), np.uint8),
        "usage": (table[order] * LEVELS).round().astype(np.uint8),
        "meanings": (127 * meanings / np.abs(meanings).max(1, keepdims=True))
        .round()
        .astype(np.int8),
    }
    FILE.write_bytes(save(arrays))


if __name__ == "__main__":
    main()
