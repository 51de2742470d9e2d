"""Reads the labelled corpora that may teach the built-in model."""

import dataclasses
import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from eventlens import Document, Event
from eventlens.model.arguments import RoleSpan
from eventlens.model.triggers import FIRST_TYPE, INSIDE
from eventlens.records import SLOTS
from eventlens.text.windows import Placement, Splitter
from recipes import factuality
from recipes.inventory import FRAMES, MAVEN, ROLESETS, Inventory, records, spaced
from recipes.sentences import OTHER, PREDICATE, Predicate, RoleTable, Sentence

PROPBANK_SLOTS = dict(zip(("ARG0", "ARG1", "ARGM-TMP", "ARGM-LOC"), SLOTS, strict=True))
EXEMPLARS_PER_WORD = 15  # For one spelling in a frame that no built-in type stands for.
GENERATED, PLAIN_FACTS = 14_000, 2000
_LONGEST = 90  # Pieces. The few longer sentences cost more than they teach.
_HELD_OUT = ("framenet", "factuality", "maven", "propbank-ewt")


def is_auxiliary(roleset: str) -> bool:
    """Be, have and do, and light verbs, are predicates to PropBank but are no events."""
    return roleset.split(".")[0] in ("be", "have", "do") or roleset.endswith(".LV")


def letters(text: str) -> str:
    return re.sub(r"\W+", "", text.lower())


class Labels:
    """Each method gives one corpus. No sentence of any corpus's dev or test split is learned."""

    def __init__(self, data: Path, inventory: Inventory, splitter: Splitter) -> None:
        self.data, self.inventory, self.splitter = data, inventory, splitter
        self.roles = RoleTable()
        self.slots = tuple(self.roles.row(slot, "") for slot in SLOTS)
        self.type_roles = [self._rows(event_type.roles) for event_type in inventory.types]
        self.held_out = {
            letters(" ".join(window.lower_words()))
            for corpus in _HELD_OUT
            for split in ("dev", "test")
            for record in self._records(f"{corpus}/{split}")
            for window in splitter.windows(record["text"])
            if len(window) > 5  # "Thank you." is no leak.
        }

    def training(self) -> dict[str, list[Sentence]]:
        maven = [document_of(record) for record in self._records("maven/train")]
        sets = {
            "maven": self.maven("train"),
            "inferred": self.maven("train-inferred"),
            "full-text": self.framenet("train"),
            "exemplars": self.framenet("exemplars"),
            "ewt": self.propbank("propbank-ewt/train"),
            "propbank": self.propbank("propbank-frames/examples"),
            "uds": self.happened(factuality.uds(self.data / "factuality/train.jsonl.gz")),
            "generated": self.happened(factuality.generated(GENERATED)),
            "facts": self.happened(factuality.plain_facts(maven, PLAIN_FACTS)),
        }
        return {name: list(filter(self.may_learn, part)) for name, part in sets.items()}

    def may_learn(self, sentence: Sentence) -> bool:
        short = len(sentence.window.ids) <= _LONGEST
        return short and letters("".join(sentence.words)) not in self.held_out

    def maven(self, split: str) -> Iterator[Sentence]:
        for sentence, events in self._placed(map(document_of, self._records(f"maven/{split}"))):
            owned = sentence.window.owned
            sentence.shares[owned.start : owned.stop, 0] = 1
            for words, event in events:
                number = self.inventory.index[MAVEN][event.type]
                sentence.classes[words.start, 0] = FIRST_TYPE + number
                sentence.classes[words.start + 1 : words.stop, 0] = INSIDE
                sentence.set_kind(words, PREDICATE)
                senses = self.inventory.senses(sentence.words, words.start, type=number)
                sentence.predicates.append(Predicate(words, senses))
            yield sentence

    def framenet(self, split: str) -> Iterator[Sentence]:
        inventory = self.inventory
        for sentence, events in self._placed(self._framenet_documents(split)):
            for words, event in events:
                sentence.set_kind(words, OTHER, PREDICATE)  # FrameNet labels things too.
                senses = inventory.senses(sentence.words, words.start, frame=event.type)
                frame = inventory.index[FRAMES][event.type]
                for number, rename in inventory.types_of_frame.get(event.type) or [(frame, {})]:
                    if number == frame:
                        names = [role["name"] for role in inventory.frames[event.type]["roles"]]
                    else:
                        names = list(inventory.types[number].roles)
                    places = {name: place for place, name in enumerate(names)}
                    places |= {old: places[new] for old, new in rename.items()}
                    spans = _spans(sentence, event, places)
                    sentence.predicates.append(
                        Predicate(words, senses, number, self._rows(names), spans)
                    )
                    senses = ()  # They are learned once, though two types may share the frame.
            if events:
                yield sentence

    def borrowed(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Those of FrameNet's `sentences` with a frame of `borrowed.toml`, under its type."""
        inventory = self.inventory
        listed = tomllib.loads(Path(__file__).with_name("borrowed.toml").read_text("utf-8"))
        for sentence in sentences:
            predicates = []
            for predicate in sentence.predicates:
                frame = inventory.names[predicate.type or 0]
                if predicate.type in inventory.ranges[FRAMES] and (entry := listed.get(frame)):
                    number = inventory.index[MAVEN][entry["type"]]
                    roles = inventory.types[number].roles
                    names = [
                        entry.get(r["name"], r["name"]) for r in inventory.frames[frame]["roles"]
                    ]
                    spans = [
                        span._replace(role=roles.index(names[span.role]))
                        for span in predicate.arguments or ()
                        if names[span.role] in roles
                    ]
                    predicates.append(
                        Predicate(predicate.words, (), number, self.type_roles[number], spans)
                    )
            if predicates:
                yield dataclasses.replace(sentence, predicates=predicates)

    def propbank(self, name: str) -> Iterator[Sentence]:
        """Every other predicate gets the four slots as they are, and the rest with descriptions."""
        inventory, places = self.inventory, {role: n for n, role in enumerate(PROPBANK_SLOTS)}
        for record in self._records(name):
            for sentence, events in self._placed([document_of(record)]):
                for start, end in record.get("labelled_spans", ()):
                    labelled = sentence.window.mask_of(sentence.window.words_in(start, end))
                    sentence.kinds[labelled] = [kind == OTHER for kind in range(3)]
                for words, event in events:
                    if is_auxiliary(event.type):
                        continue
                    sentence.set_kind(words, PREDICATE)
                    if (roleset := inventory.rolesets.get(event.type)) is None:
                        continue
                    described = {role["role"]: role["definition"] for role in roleset["roles"]}
                    roles = self.slots
                    if event.start % 2:
                        pairs = PROPBANK_SLOTS.items()
                        roles = tuple(self.roles.row(s, described.get(r, "")) for r, s in pairs)
                    senses = inventory.senses(sentence.words, words.start, roleset=event.type)
                    number, spans = (
                        inventory.index[ROLESETS][event.type],
                        _spans(sentence, event, places),
                    )
                    sentence.predicates.append(Predicate(words, senses, number, roles, spans))
                if not sentence.kinds.all():
                    yield sentence

    def happened(self, documents: Iterable[Document]) -> Iterator[Sentence]:
        for sentence, events in self._placed(documents):
            sentence.predicates += [Predicate(words, happened=e.happened) for words, e in events]
            if events:
                yield sentence

    def _framenet_documents(self, split: str) -> Iterator[Document]:
        """One document a text, as FrameNet repeats an exemplar for each of its targets."""
        seen: Counter[tuple[str, str]] = Counter()
        by_text: dict[str, list[Event]] = {}
        for document in map(document_of, self._records(f"framenet/{split}")):
            for event in document.events:
                seen[key := (event.type, document.text[event.start : event.end].lower())] += 1
                plenty = split == "exemplars" and seen[key] > EXEMPLARS_PER_WORD
                if not plenty or event.type in self.inventory.types_of_frame:
                    by_text.setdefault(_as_people_type(document.text), []).append(event)
        return (Document(text, events=tuple(events)) for text, events in by_text.items())

    def _placed(
        self, documents: Iterable[Document]
    ) -> Iterator[tuple[Sentence, list[tuple[range, Event]]]]:
        for document in documents:
            events_in = Placement(document.text, document.events)
            for window in self.splitter.windows(document.text):
                events = [(window.words_in(e.start, e.end), e) for e in events_in(window)]
                yield Sentence.unlabelled(window), events

    def _rows(self, names: Iterable[str]) -> tuple[int, ...]:
        return tuple(self.roles.row(name, spaced(name)) for name in names)

    def _records(self, name: str) -> Iterator[dict[str, Any]]:
        return records(self.data / f"{name}.jsonl.gz")


def document_of(record: dict[str, Any]) -> Document:
    return Document(record["text"], events=msgspec.convert(record["events"], tuple[Event, ...]))


def _spans(sentence: Sentence, event: Event, places: dict[str, int]) -> list[RoleSpan]:
    return [
        RoleSpan(words, places[argument.role])
        for argument in event.arguments
        if argument.role in places
        and (words := sentence.window.words_in(argument.start, argument.end))
    ]


def _as_people_type(text: str) -> str:
    """Undo Treebank quotes and contractions without moving any offset."""
    return text.replace("``", '" ').replace("''", ' "').replace(" n't ", "n't  ")
