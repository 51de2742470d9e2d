"""Training data for `happened`: the UDS corpus, generated sentences, and plain MAVEN sentences."""

import dataclasses
import gzip
import json
import random
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from eventlens import Document, Event
from eventlens.records import ANY_TYPE

_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{(\w+)\}")
_LABEL = re.compile(r"\[([^\[\]]+)([+-])\]")
_ARTICLE = re.compile(r"\{a\}(?= \[?(.))")
# Any word that might mean that something in the sentence did not happen.
_DOUBT = re.compile(
    r"\b(?:no|not|nor|never|none|neither|without|if|unless|whether|would|could|should|might|may|"
    r"will|can|must|to(?! the| a)|for|before|instead|rather|nearly|almost|until)\b|n't|"
    r"plan|inten[dt]|propos|schedul|expect|hope|fear|threat|attempt|fail|refus|den[iy]|reject|"
    r"prevent|avoid|cancel|postpon|abandon|alleg|claim|possib|potential|predict|forecast|unk",
    re.IGNORECASE,
)
_JUST_DENIED = re.compile(
    r"(?:\b(?:not|never|cannot|n ' t|will|would|could|should|may|might|without|no immediate|"
    r"no reports of|no reported|no|instead of|"
    r"den(?:y|ies|ied)|(?:prevent|bann?|barr?)\w* \w+ from)|"
    r"\b(?:plan|intend|intention|threat|refus|fail|vow|promis|pledg|hope|expected|schedul|propos|"
    r"aim|seek|unable|declin|tr[yi]|attempt|plot|offer|agree)\w* to)"
    r"(?: (?:be|been|yet|also|longer|immediately|ever))?$"
)


def uds(path: Path) -> list[Document]:
    """UDS It Happened, its scores from -3 to 3 mapped onto 0 to 1."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [
            _document(
                record["text"],
                [(p["start"], p["end"], (p["score"] + 3) / 6) for p in record["predicates"]],
            )
            for record in map(json.loads, lines)
        ]


def plain_facts(documents: Iterable[Document], count: int) -> list[Document]:
    """Real sentences with no word of doubt, whose events, nouns too, are taken to have happened."""
    plain = [
        document for document in documents if document.events and not _DOUBT.search(document.text)
    ]
    return [
        dataclasses.replace(
            document,
            events=tuple(
                Event(type=e.type, start=e.start, end=e.end, happened=0.97) for e in document.events
            ),
            labelled=False,
        )
        for document in random.Random(0).sample(plain, count)
    ]


def by_rule(words: Sequence[str], place: int) -> float | None:
    """For a predicate in a real sentence, `happened` where the words before it settle that."""
    before = " ".join(words[:place]).replace(" ’ ", " ' ")
    if _JUST_DENIED.search(before):
        return 0.03
    # Most are plain facts, and a sample of those is enough.
    is_plain = len(words) % 3 == 0 and not _DOUBT.search(" ".join(words))
    return 0.97 if is_plain and words[place].endswith(("ed", "s")) else None


def generated(count: int) -> Iterator[Document]:
    """Sentences from the patterns in `factuality.toml`."""
    grammar = _Grammar()
    for _ in range(count):
        text, labels = "", []
        parts = _LABEL.split(grammar.sentence())
        for before, phrase, sign in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
            text += before
            labels.append(
                (len(text), len(text) + len(phrase.split()[0]), 0.98 if sign == "+" else 0.02)
            )
            text += phrase
        yield _document(text + parts[-1], labels)


def with_choices(pattern: str, choose: random.Random) -> str:
    """The pattern with one part of each (a|b) in its place."""
    while match := _CHOICE.search(pattern):
        chosen = choose.choice(match[1].split("|"))
        pattern = pattern[: match.start()] + chosen + pattern[match.end() :]
    return pattern


class _Grammar:
    def __init__(self) -> None:
        self._data = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
        self._random = random.Random(0)

    def sentence(self) -> str:
        text = self._expand(self._random.choice(self._data["patterns"]["sentences"]), {})
        return _ARTICLE.sub(lambda match: "an" if match[1] in "aeiou" else "a", text) + "."

    def _expand(self, pattern: str, own: dict[str, str]) -> str:
        pattern = with_choices(pattern, self._random)

        def fill(slot: re.Match[str]) -> str:
            name = slot[1]
            if name in ("yes", "no"):
                clause = self._random.choice(self._data["patterns"][name])
                return self._expand(clause, self._event("+" if name == "yes" else "-"))
            return (
                slot[0]
                if name == "a"
                else own.get(name) or self._expand(self._data["slots"][name], own)
            )

        return _SLOT.sub(fill, pattern)

    def _event(self, sign: str) -> dict[str, str]:
        pick = self._random.choice
        base, past, participle, gerund, noun, objects = pick(self._data["events"]).split(" ", 5)
        forms = {
            "V": base,
            "Vs": base + ("es" if base.endswith(("ch", "sh", "ss")) else "s"),
            "Vd": past,
            "Vn": participle,
            "Vg": gerund,
            "N": pick([noun, pick(self._data["nouns"])]),
            "Ns": pick(self._data["plural_nouns"]),
        }
        slots = {name: f"[{word}{sign}]" for name, word in forms.items()}
        if self._random.random() < 0.25:
            slots["N"] = f"{pick(self._data['modifiers'])} {slots['N']}"
        return slots | {"O": pick(objects.split("|"))}


def _document(text: str, labels: Iterable[tuple[int, int, float]]) -> Document:
    events = tuple(
        Event(type=ANY_TYPE, start=start, end=end, happened=value) for start, end, value in labels
    )
    return Document(text, events=events, labelled=False)
