"""Self-training on news: the first stage's model labels it, and model-labelled lists correct it.

PropBank says which senses a word can have, and the model chooses among those. `senses.toml` then
says which built-in type a sense is, if any. For words whose sense the model often mistakes,
`contexts.toml` has rules, and `verdicts.tsv` settles single mentions.
"""

import csv
import random
import re
import tomllib
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from eventlens.model.triggers import FIRST_TYPE, INSIDE, NO_EVENT
from eventlens.training.optimiser import mixed_precision
from recipes import factuality
from recipes.course import batches
from recipes.inventory import FRAMES, MAVEN, ROLESETS, Inventory, records
from recipes.labels import Labels, is_auxiliary
from recipes.learner import SHARPNESS, Learner
from recipes.sentences import PREDICATE, SHARES, Predicate, Sentence

NEWS = "wikipedia-current-events/train.jsonl.gz"
_PER_WORD = 40  # An item is taken if it has a possible predicate that has come fewer times.
_SURE = 0.7
_LISTED_SHARE = 0.9  # Of a word's target, for the type that its sense is listed under.
_UNLABELLED_SHARE = 0.12  # The same, where MAVEN's annotators left the word unlabelled.
_FIRST_STAGE_SHARE = 0.15  # Of a target in MAVEN. It keeps repeated passes from memorising.
# MAVEN's labels for these senses and words are not learned.
_OVERRULED, _PEOPLE = ("protest.01", "strike.02", "fire.02"), ("terrorists", "attackers")
_RARE_IN_MAVEN = 3


def is_held_out(item: dict[str, Any]) -> bool:
    """A fifth of the days are never trained on, so that benchmarks can use them."""
    return zlib.crc32(item["group"].encode()) % 5 == 0


class View(NamedTuple):
    """What the model makes of one word."""

    classes: dict[int, float]  # Its likeliest.
    predicate: float
    rolesets: dict[str, float]  # Those that list the word. Their probabilities add up to 1.


def read_news(labels: Labels, wanted: Iterable[str] = ()) -> list[tuple[str, Sentence]]:
    """Sentences with their items' ids: the `wanted` items, and enough for each word."""
    items = [item for item in records(labels.data / NEWS) if not is_held_out(item)]
    random.Random(0).shuffle(items)
    wanted, found = set(wanted), []
    seen: Counter[str] = Counter()
    for item in items:
        words = {word.strip('.,;"()') for word in item["text"].lower().split()}
        words = set(filter(labels.inventory.is_listed, words))
        if item["id"] in wanted or any(seen[word] < _PER_WORD for word in words):
            seen.update(words)
            sentences = map(Sentence.unlabelled, labels.splitter.windows(item["text"]))
            found += [
                (item["id"], sentence) for sentence in sentences if labels.may_learn(sentence)
            ]
    return found


@torch.no_grad()
def views(
    learner: Learner, inventory: Inventory, sentences: Sequence[Sentence]
) -> Iterator[tuple[Sentence, list[View]]]:
    descriptions = learner.descriptions.mean(0)
    for batch in batches(sentences, 2048):
        with mixed_precision(torch.device("cpu")):
            rows = [sentence.window.firsts[:-1] for sentence in batch]
            vectors = learner.eval().encode([sentence.window.ids for sentence in batch], rows)
            shares, classes = learner.classify(vectors).softmax(-1).topk(SHARES)
            predicate = learner.kinds(vectors).float().softmax(-1)[..., PREDICATE]
            senses = learner.project(learner.sense, vectors)
        for number, sentence in enumerate(batch):
            columns = (column[number].tolist() for column in (classes, shares, predicate))
            yield (
                sentence,
                [
                    View(
                        dict(zip(labels, of_labels, strict=True)),
                        chance,
                        _rolesets(inventory, descriptions, sentence, word, senses[number])
                        if chance > 0.05 or of_labels[0] < 0.9 or labels[0] != NO_EVENT
                        else {},
                    )
                    for word, labels, of_labels, chance in zip(
                        range(len(sentence.words)), *columns, strict=False
                    )
                ],
            )


def _rolesets(
    inventory: Inventory, descriptions: Tensor, sentence: Sentence, word: int, senses: Tensor
) -> dict[str, float]:
    names = inventory.candidates(sentence.words, word)[0]
    if len(names) < 2:
        return dict.fromkeys(names, 1.0)
    rows = descriptions[[inventory.index[ROLESETS][name] for name in names]]
    return dict(zip(names, (rows @ senses[word] * SHARPNESS).softmax(0).tolist(), strict=True))


class Corrections:
    """The model-labelled lists, and what they make of each kind of sentence."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory, here = inventory, Path(__file__).parent
        self._class_of = {name: FIRST_TYPE + n for name, n in inventory.index[MAVEN].items()}
        self._class_of["none"] = NO_EVENT
        self._classes: dict[str, list[int]] = defaultdict(list)  # Of a roleset, or of a word.
        for name, listed in tomllib.loads((here / "senses.toml").read_text("utf-8")).items():
            for entry in listed.split():
                if "." in entry and entry not in inventory.rolesets:
                    raise SystemExit(f"senses.toml: {entry} is no roleset.")
                self._classes[entry].append(self._class_of[name])
        rows = tomllib.loads((here / "contexts.toml").read_text("utf-8"))["rows"]
        self._contexts = [(*map(re.compile, row[:3]), row[3]) for row in rows]
        self._is_hard = re.compile("|".join(row[0] for row in rows)).fullmatch
        self.verdicts: dict[str, dict[int, str]] = defaultdict(dict)
        with (here / "verdicts.tsv").open(encoding="utf-8") as lines:
            for row in csv.DictReader(lines, delimiter="\t"):
                self.verdicts[row["item"]][int(row["start"])] = row["sense"]

    def news(self, sentence: Sentence, seen: Sequence[View], item: str) -> bool:
        """Give an unlabelled sentence its targets. True if a verdict or a rule settled a word."""
        settled = False
        for word, view in enumerate(seen):
            if self._is_hard(sentence.words[word]) or item in self.verdicts:
                sense = self.verdicts.get(item, {}).get(sentence.window.starts[word])
                if sense := sense or self._by_context(sentence.words, word):
                    settled, view = True, self._as_view(sense, view)
                elif self._is_hard(sentence.words[word]):
                    continue
            if not sentence.shares[word].any():
                sentence.set_classes(word, self._corrected(sentence.words[word], view))
            if view.rolesets and view.predicate >= _SURE:
                self._add_predicate(sentence, word, view)
        return settled

    def _by_context(self, words: Sequence[str], place: int) -> str | None:
        before, after = " ".join(words[:place]), " ".join(words[place + 1 :]) + " "
        for word, left, right, sense in self._contexts:
            if word.fullmatch(words[place]) and left.search(before) and right.search(after):
                return str(sense)
        return None

    def _as_view(self, sense: str, view: View) -> View:
        if sense in self._inventory.rolesets:
            return View(view.classes, 1.0, {sense: 1.0})
        return View(_mostly(self._class_of[sense]), 0.0, {})

    def maven(self, sentence: Sentence, seen: Sequence[View]) -> None:
        """MAVEN leaves real events unlabelled, so its "no event" is not taken as certain."""
        for word, view in enumerate(seen):
            label = int(sentence.classes[word, 0])
            overruled = sum(view.rolesets.get(name, 0) for name in _OVERRULED) >= _SURE
            if overruled or sentence.words[word] in _PEOPLE:
                sentence.set_classes(word, self._corrected(sentence.words[word], view))
            elif sentence.shares[word, 0]:
                shares = defaultdict(
                    float, {c: _FIRST_STAGE_SHARE * p for c, p in view.classes.items()}
                )
                for name, chance in view.rolesets.items() if label == NO_EVENT else ():
                    if listed := self._classes.get(name):
                        shares[listed[0]] += _UNLABELLED_SHARE * chance * view.predicate
                shares[label] += 1 - sum(shares.values())
                sentence.set_classes(word, shares)

    def labelled(self, sentence: Sentence, in_maven: Counter[str]) -> None:
        """A sense that people have labelled teaches the built-in types too."""
        inventory = self._inventory
        for predicate in (predicate for predicate in sentence.predicates if predicate.senses):
            first, names = (
                predicate.words.start,
                [inventory.names[n] for n in predicate.senses[ROLESETS]],
            )
            frames = [inventory.names[n] for n in predicate.senses[FRAMES]]
            types = [FIRST_TYPE + n for f in frames for n, _ in inventory.types_of_frame.get(f, ())]
            listed = self._classes.get(names[0], []) if len(names) == 1 else []
            is_gold = predicate.type in inventory.ranges[ROLESETS]
            is_linked = len(names) == 1 and {*frames} & {*inventory.rolesets[names[0]]["framenet"]}
            if listed and (is_gold or is_linked or {*types} & {*listed}):
                label = next((label for label in listed if label in types), listed[0])
            elif len(types) == 1 and names and in_maven[sentence.words[first]] < _RARE_IN_MAVEN:
                label = types[0]
            else:
                label = None
            if label is not None and self._classes.get(sentence.words[first]) != [NO_EVENT]:
                sentence.set_classes(first, _mostly(label))
            if len(predicate.words) == 2 and sentence.words[first + 1] in _PARTICLES:
                sentence.set_classes(first + 1, _mostly(INSIDE))

    def _corrected(self, word: str, view: View) -> dict[int, float]:
        def as_listed(listed: Sequence[int]) -> dict[int, float]:
            return _mostly(max(listed, key=lambda label: view.classes.get(label, 0)))

        if listed := self._classes.get(word):
            return as_listed(listed)
        shares: dict[int, float] = defaultdict(float)
        for name, chance in view.rolesets.items():
            if listed := self._classes.get(name):
                weight = chance * (1 if listed == [NO_EVENT] else min(1, 1.5 * view.predicate))
                for label, share in as_listed(listed).items():
                    shares[label] += weight * share
        rest = 1 - sum(shares.values())
        for label, share in view.classes.items():
            shares[label] += rest * share
        return shares

    def _add_predicate(self, sentence: Sentence, word: int, view: View) -> None:
        inventory, words = self._inventory, range(word, word + 1)
        best = max(view.rolesets, key=view.rolesets.__getitem__)
        if is_auxiliary(best):
            return
        if view.rolesets[best] >= _SURE:
            senses = inventory.senses(sentence.words, word, roleset=best)
            particle = best.rpartition(".")[0].partition("_")[2]
            if particle in _PARTICLES and sentence.words[word + 1 : word + 2] == [particle]:
                sentence.set_classes(word + 1, _mostly(INSIDE))
        else:
            senses = inventory.senses(sentence.words, word)
        sentence.set_kind(words, PREDICATE)
        sentence.kinds[word + 1 : word + 2] = True
        happened = factuality.by_rule(sentence.words, word)
        sentence.predicates.append(Predicate(words, senses, happened=happened))


_PARTICLES = frozenset({"up", "down", "off", "out", "away", "back", "over"})


def _mostly(label: int) -> dict[int, float]:
    return (
        {NO_EVENT: 1.0}
        if label == NO_EVENT
        else {label: _LISTED_SHARE, NO_EVENT: 1 - _LISTED_SHARE}
    )
