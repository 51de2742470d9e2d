"""The steps that a person can take. Each names what it was based on, so that none is lost."""

from typing import Annotated

import msgspec

from eventlens.project.edits import Cell

_Offset = Annotated[int, msgspec.Meta(ge=0, le=2**31)]
_Line = Annotated[str, msgspec.Meta(max_length=2000)]


class _Step(
    msgspec.Struct, frozen=True, tag_field="step", tag=str.lower, forbid_unknown_fields=True
):
    pass


class Seen(msgspec.Struct, frozen=True):
    """A row, and its `stamp` when the person looked at it."""

    id: str
    stamp: str


class Selection(msgspec.Struct, frozen=True):
    document: str
    start: _Offset
    end: _Offset


class Accept(_Step, frozen=True):
    row: Seen


class Reject(_Step, frozen=True):
    row: Seen


class Retype(_Step, frozen=True):
    row: Seen
    type: str


class Mend(_Step, frozen=True):
    """A cell takes typed `text`, or else the words of a `selection`."""

    row: Seen
    cell: Cell
    text: _Line = ""
    selection: Selection | None = None


class Move(_Step, frozen=True):
    """The row's mention that is nearest to the selection takes that as its trigger."""

    row: Seen
    selection: Selection


class Merge(_Step, frozen=True):
    rows: Annotated[list[Seen], msgspec.Meta(min_length=2, max_length=1000)]


class Split(_Step, frozen=True):
    """Those of the row's mentions, by position, become a row of their own."""

    row: Seen
    mentions: list[int]


class Add(_Step, frozen=True):
    """An event that the model missed."""

    selection: Selection
    type: str


class Answer(_Step, frozen=True):
    """Yes or no to a question."""

    selection: Selection
    type: str
    holds: bool
    sampled: bool = False


class Define(_Step, frozen=True):
    """A new type, from a definition, a selected word, or both."""

    name: Annotated[str, msgspec.Meta(min_length=1, max_length=100)]
    definition: _Line = ""
    selection: Selection | None = None


class Rewrite(_Step, frozen=True):
    """The whole schema, as TOML. `stamp` is that of the schema that it replaces."""

    text: str
    stamp: str


class Undo(_Step, frozen=True):
    number: _Offset


RowStep = Accept | Reject | Retype | Mend | Move | Merge | Split | Add | Answer
Step = RowStep | Define | Rewrite | Undo
