"""The thousands of described types that teach the model to match a word with a definition.

There are four inventories: MAVEN's types, FrameNet's frames, PropBank's rolesets and GLEN's types.
A *sense* is a type of any of them, and they are numbered in that order.
"""

import gzip
import json
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from eventlens.model.config import EventType
from eventlens.text.sentences import split_sentences

MAVEN, FRAMES, ROLESETS, GLEN = range(4)
Senses = tuple[tuple[int, ...], ...]
"""For each inventory, the senses of which one is right for a word. None may be known."""

_PARTICLE_REACH = 4  # "laid 300 workers off"


def records(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def spaced(name: str) -> str:
    return name.replace("_", " ").lower()


class Inventory:
    """Every sense with two descriptions, and the words that can have it."""

    def __init__(self, data: Path) -> None:
        self.frames = {f["frame"]: f for f in records(data / "framenet/frames.jsonl.gz")}
        self.rolesets = {r["type"]: r for r in records(data / "propbank-frames/rolesets.jsonl.gz")}
        glen = [t for t in records(data / "glen/types.jsonl.gz") if not t["removed"]]
        maven = records(data / "maven/train.jsonl.gz")
        self.types_of_frame: dict[str, list[tuple[int, dict[str, str]]]] = defaultdict(list)
        names = sorted({event["type"] for record in maven for event in record["events"]})
        mapped = tomllib.loads(Path(__file__).with_name("frames.toml").read_text("utf-8"))
        self.types = [self._maven_type(n, name, mapped.get(name)) for n, name in enumerate(names)]

        described = [
            {t.name: _descriptions(t.name, t.definition) for t in self.types},
            {name: _frame_descriptions(frame) for name, frame in self.frames.items()},
            {name: _roleset_descriptions(roleset) for name, roleset in self.rolesets.items()},
            {t["type"]: _descriptions(t["name"], t["definition"]) for t in glen},
        ]
        self.names = [name for part in described for name in part]
        self.descriptions = [pair for part in described for pair in part.values()]
        self.index: list[dict[str, int]] = []
        self.ranges: list[range] = []
        for part in described:
            start = self.ranges[-1].stop if self.ranges else 0
            self.ranges.append(range(start, start + len(part)))
            self.index.append(dict(zip(part, self.ranges[-1], strict=True)))
        self._glen: dict[str, list[int]] = defaultdict(list)
        for entry in glen:
            for roleset in entry["rolesets"]:
                self._glen[roleset].append(self.index[GLEN][entry["type"]])
        self._index_words(records(data / "propbank-frames/examples.jsonl.gz"))

    def is_listed(self, word: str) -> bool:
        return word in self._entries

    def candidates(self, words: Sequence[str], place: int) -> tuple[list[str], list[str]]:
        """The rolesets and the frames that list the word at `place`, of lower-case `words`."""
        found: tuple[dict[str, None], dict[str, None]] = {}, {}
        after = words[place + 1 : place + 1 + _PARTICLE_REACH]
        for rest, is_frame, name in self._entries.get(words[place], ()):
            if list(after[: len(rest)]) == rest or (len(rest) == 1 and rest[0] in after):
                found[is_frame][name] = None
        return list(found[0]), list(found[1])

    def senses(
        self,
        words: Sequence[str],
        place: int,
        *,
        type: int | None = None,
        frame: str | None = None,
        roleset: str | None = None,
    ) -> Senses:
        """What a label in one inventory says about a word in all of them."""
        rolesets, frames = self.candidates(words, place)
        if roleset is not None:
            rolesets = [roleset]
            frames = [name for name in frames if name in self.rolesets[roleset]["framenet"]]
        else:
            frames = [frame] if frame else [f for f in frames if self._stands_for(f, type)]
            linked = [r for r in rolesets if {*frames} & {*self.rolesets[r]["framenet"]}]
            rolesets = linked or rolesets
        return (
            () if type is None else (type,),
            tuple(self.index[FRAMES][name] for name in frames),
            tuple(self.index[ROLESETS][name] for name in rolesets),
            tuple(dict.fromkeys(n for name in rolesets for n in self._glen.get(name, ()))),
        )

    def _stands_for(self, frame: str, type: int | None) -> bool:
        return any(number == type for number, _ in self.types_of_frame.get(frame, ()))

    def _maven_type(self, number: int, name: str, entry: dict[str, Any] | None) -> EventType:
        """It stands for the frame of its name, or for those in `frames.toml`."""
        entry = entry or {"frames": [name], "definition": _opening(self.frames[name]["definition"])}
        rename = entry.get("rename", {})
        roles = set()
        for frame in entry["frames"]:
            self.types_of_frame[frame].append((number, rename))
            roles |= {rename.get(r["name"], r["name"]) for r in self.frames[frame]["roles"]}
        return EventType(name, entry["definition"], tuple(sorted(roles)))

    def _index_words(self, examples: Iterable[dict[str, Any]]) -> None:
        irregular = defaultdict(set)
        for event in (event for example in examples for event in example["events"]):
            lemma, word = event["type"].split(".")[0].split("_")[0], event["text"].lower()
            if word.isalpha() and word[0] == lemma[0] and len(word) <= len(lemma) + 3:
                irregular[lemma].add(word)
        listed = [
            (alias["text"], alias["pos"], False, name)
            for name, roleset in self.rolesets.items()
            for alias in roleset["aliases"]
        ] + [
            (unit.rpartition(".")[0], unit.rpartition(".")[2], True, name)
            for name, frame in self.frames.items()
            for unit in frame["lexical_units"]
        ]
        self._entries: dict[str, list[tuple[list[str], bool, str]]] = defaultdict(list)
        for text, kind, is_frame, name in listed:
            if kind in ("v", "n", "j", "a") and (words := spaced(text).split()):
                forms = _forms(words[0], kind) | (irregular[words[0]] if kind == "v" else set())
                for form in forms:
                    self._entries[form].append((words[1:], is_frame, name))


def _forms(lemma: str, kind: str) -> set[str]:
    """The regular inflections, and some that are no words and so do no harm."""
    if kind not in "vn":
        return {lemma}
    british = _forms(lemma[:-3] + "ise", kind) if lemma.endswith("ize") else set()
    stem = lemma[:-1] + "i" if lemma.endswith("y") else lemma
    forms = {lemma, lemma + "s"} | ({stem + "es"} if lemma[-1] in "shxzoy" else set())
    if kind == "v":
        bare = lemma.removesuffix("e")
        forms |= {bare + "ed", stem + "ed", bare + "ing"}
        forms |= {lemma + lemma[-1] + ending for ending in ("ed", "ing")}
    return forms | british


def _descriptions(name: str, definition: str) -> tuple[str, str]:
    return f"{spaced(name)}: {definition}", definition or spaced(name)


def _frame_descriptions(frame: dict[str, Any]) -> tuple[str, str]:
    units = [unit.rpartition(".")[0] for unit in frame["lexical_units"][:8]]
    definition = _opening(frame["definition"]).replace("_", " ")
    name = spaced(frame["frame"])
    return f"{name}: {definition}", f"{name}: {', '.join(units)}"


def _roleset_descriptions(roleset: dict[str, Any]) -> tuple[str, str]:
    """The second is nearer to how people define a type: a noun, and who does what to whom."""
    lemma = spaced(roleset["type"].rpartition(".")[0])
    noun = next((spaced(a["text"]) for a in roleset["aliases"] if a["pos"] == "n"), lemma)
    roles = {role["role"]: role["definition"] for role in roleset["roles"]}
    clause = " ".join([roles.get("ARG0", ""), roleset["definition"], roles.get("ARG1", "")])
    return f"{lemma}: {roleset['definition']}", f"{noun}: {clause.strip()}"


def _opening(definition: str) -> str:
    """The first sentence; FrameNet goes on with notes and examples."""
    text = " ".join(definition.split())
    start, end = next(split_sentences(text), (0, 0))
    return text[start:end]
