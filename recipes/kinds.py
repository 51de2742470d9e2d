"""Generated sentences that teach a type, and its roles, in a form that the corpora hardly have."""

import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from eventlens.model.arguments import RoleSpan
from eventlens.model.triggers import FIRST_TYPE, INSIDE, NO_EVENT
from eventlens.schemas.notation import parse_example
from recipes.factuality import with_choices
from recipes.inventory import MAVEN
from recipes.labels import Labels
from recipes.sentences import Predicate, Sentence

_PER_PATTERN = 120


def generated_kinds(labels: Labels) -> Iterator[Sentence]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    choose = random.Random(0)
    for name, patterns in listed["patterns"].items():
        for pattern in patterns * _PER_PATTERN:
            filled = re.sub(r"\{(\w+)\}", lambda match: listed["fillers"][match[1]], pattern)
            yield _sentence(labels, name, with_choices(filled, choose) + ".")


def _sentence(labels: Labels, name: str, written: str) -> Sentence:
    example = parse_example(written, "kinds.toml")
    [window] = labels.splitter.windows(example.text)
    assert example.trigger is not None
    words, sentence = (
        window.words_in(example.trigger.start, example.trigger.end),
        Sentence.unlabelled(window),
    )
    if (number := labels.inventory.index[MAVEN].get(name)) is None:
        sentence.set_classes(words.start, {NO_EVENT: 1.0})
        return sentence
    for word in words:
        sentence.set_classes(word, {FIRST_TYPE + number if word == words.start else INSIDE: 1.0})
    roles = labels.inventory.types[number].roles
    spans = [
        RoleSpan(window.words_in(a.start, a.end), roles.index(a.role)) for a in example.arguments
    ]
    sentence.predicates.append(Predicate(words, (), number, labels.type_roles[number], spans))
    return sentence
