"""The record that serves input, labels and predictions.

Offsets are half-open and count code points of `Document.text` exactly as it was given.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

SLOTS = ("actor", "target", "time", "place")
"""What an argument is to its event, in terms that all types share."""

ANY_TYPE = "*"
"""The type of a gold event that is labelled for `happened` alone."""

Scale = Literal["probability", "log-odds", "rank", "gate"]
"""What a weight measures. A rank's is one over its place; a gate is open above 0.5."""


def is_fact(happened: float) -> bool:
    """Whether a value of `happened` counts as "it happened", in views and in scores."""
    return happened >= 0.5


DRAWN_BY: list[Callable[[str, object], str]] = []
"""What gives a record's HTML when a notebook asks for it. `eventlens.api.plugins` sets it."""


class _Record(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """Records hold no cycles, and searching many thousands of them for some would take long."""


class Span(_Record, frozen=True, kw_only=True):
    """A stretch of a document's text."""

    start: int
    end: int
    text: str = ""


class Argument(_Record, frozen=True, kw_only=True):
    """A span that fills one role of an event. `slot` is one of `SLOTS`, if one fits the role."""

    role: str
    start: int
    end: int
    text: str = ""
    score: float | None = None
    fragments: tuple[Span, ...] = ()
    event: str | int | None = None
    entity: str | None = None
    slot: str | None = None


class Part(_Record, frozen=True, kw_only=True):
    """A share of an event's score: the trigger alone, one argument, or the other words."""

    kind: Literal["trigger", "argument", "rest"]
    role: str | None = None
    start: int | None = None
    end: int | None = None
    text: str = ""
    weight: float


class WordWeight(_Record, frozen=True, kw_only=True):
    """How far a word or a phrase speaks for (positive) or against (negative) the event's type."""

    start: int
    end: int
    text: str = ""
    weight: float


class Flip(_Record, frozen=True, kw_only=True):
    """Words whose hiding changes the decision. `becomes` is None for "no event"."""

    hidden: tuple[Span, ...]
    becomes: str | None
    score: float | None = None


class Rival(_Record, frozen=True, kw_only=True):
    """Another reading of the trigger. `type` is None for "no event"."""

    type: str | None
    score: float


class Cue(_Record, frozen=True, kw_only=True):
    """Words that a decision rests on. `score` is what the decision's score is with them hidden.

    For a role, `becomes` is the other role that the argument then takes, if it takes one.
    Words that are `removed` were taken out of the sentence, and not masked.
    """

    start: int
    end: int
    text: str = ""
    score: float
    becomes: str | None = None
    removed: bool = False


class Reason(_Record, frozen=True, kw_only=True):
    """Why `happened`, or one argument's role, has its `score`. The strongest cue is first."""

    summary: str = ""
    role: str | None = None
    start: int | None = None
    end: int | None = None
    text: str = ""
    score: float
    cues: tuple[Cue, ...]


class LabelCount(_Record, frozen=True, kw_only=True):
    """How often the trigger's words had one label in training. `type` is None for "no event"."""

    type: str | None
    count: int


class NearExample(_Record, frozen=True, kw_only=True):
    """An example of a schema's type as it was written, or a `counter` example.

    `likeness` is the cosine between its trigger and the event's, at most 1.
    """

    text: str
    likeness: float
    counter: bool = False


class Completeness(_Record, frozen=True, kw_only=True):
    """How well an integral converged: `gap` is the share of the change that its weights miss."""

    steps: int
    gap: float


class Neuron(_Record, frozen=True, kw_only=True):
    """A neuron, and what it stands for in this event, if anything. `iou` says how closely."""

    index: int
    weight: float
    kind: Literal["type", "trigger", "role"] | None = None
    name: str | None = None
    iou: float | None = None


class Candidate(_Record, frozen=True, kw_only=True):
    """A type's structure: how many of the neurons that carry the type fire, and their concepts.

    `group` holds most of those that fire. `arguments` fill the type's roles in this sentence.
    """

    type: str
    group: int
    firing: int
    of: int
    concepts: tuple[str, ...]
    score: float | None = None
    arguments: tuple[Argument, ...] = ()


class Support(Part, frozen=True, kw_only=True):
    """An argument that drives some neurons, which choose the event's type over its `rival`.

    `weight` is the score that is lost when the argument is hidden. `restored` is the share of
    that which returns when only these neurons are then put back. A neuron's weight is its part in
    the log-odds against the rival, which is None for "no event".
    """

    neurons: tuple[Neuron, ...] = ()
    restored: float | None = None
    rival: str | None = None


class Structure(_Record, frozen=True, kw_only=True):
    """An explanation by neurons. `score` and `likeliest` are what those listed give alone."""

    trigger: Span
    candidates: tuple[Candidate, ...]
    neurons: tuple[Neuron, ...]
    of: int
    scale: Scale
    score: float
    likeliest: str
    support: tuple[Support, ...]
    type: str | None = None


class Explanation(_Record, frozen=True, kw_only=True):
    """Why a trigger has its score. It holds its sentence, so it can be shown by itself."""

    method: str
    summary: str = ""
    sentence: Span | None = None
    parts: tuple[Part, ...] = ()
    words: tuple[WordWeight, ...] = ()
    word_unit: Scale = "probability"
    completeness: Completeness | None = None
    flip: Flip | None = None
    rivals: tuple[Rival, ...] = ()
    structure: Structure | None = None
    phrases: tuple[WordWeight, ...] = ()
    happened: Reason | None = None
    roles: tuple[Reason, ...] = ()
    training: tuple[LabelCount, ...] | None = None
    examples: tuple[NearExample, ...] = ()

    def _repr_html_(self) -> str:
        return DRAWN_BY[0]("explanation", self)


class Event(_Record, frozen=True, kw_only=True):
    """A trigger with its type. `detected` is false only in the answer to "why not?".

    `page` counts from 1, in a text whose pages end in form feeds, as those of a PDF do.
    """

    type: str
    start: int
    end: int
    text: str = ""
    score: float | None = None
    happened: float | None = None
    page: int | None = None
    arguments: tuple[Argument, ...] = ()
    detected: bool = True
    explanation: Explanation | None = None
    id: str | int | None = None
    attributes: dict[str, Any] | None = None
    fragments: tuple[Span, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """The event as JSON data. `happened` and `arguments` are always there."""
        data = {"happened": None, "arguments": (), **msgspec.to_builtins(self)}
        return {name: data[name] for name in self.__struct_fields__ if name in data}


@dataclass(frozen=True, slots=True)
class Document:
    """A text and its events.

    `labelled` is false where the events are not complete, so other words are no negatives.
    `extra` holds the user's own fields. `origin` names the file and line, for messages.
    """

    text: str
    id: Any = None
    events: tuple[Event, ...] = ()
    labelled: bool = True
    extra: Mapping[str, Any] = field(default_factory=dict)
    origin: str = field(default="", compare=False, repr=False)

    def with_events(self, events: Iterable[Event]) -> Document:
        """The same document with these events, taken as complete, in place of its own."""
        return Document(self.text, self.id, tuple(events), True, self.extra, self.origin)

    def to_dict(self) -> dict[str, Any]:
        """The document as JSON data: one line of a JSON Lines file."""
        data = {} if self.id is None else {"id": self.id}
        data |= {"text": self.text, **self.extra}
        if not self.labelled:
            data["labelled"] = False
        return data | {"events": [event.to_dict() for event in self.events]}

    def _repr_html_(self) -> str:
        return DRAWN_BY[0]("document", self)


class CandidateSpan(_Record, frozen=True, kw_only=True):
    """One of the spans that MAVEN lists as possible triggers."""

    id: str
    start: int
    end: int


def candidates_of(document: Document) -> list[CandidateSpan] | None:
    """The field `candidates`, if it is such a list and not some other field of the user's."""
    try:
        return msgspec.convert(document.extra.get("candidates"), list[CandidateSpan])
    except msgspec.ValidationError:
        return None
