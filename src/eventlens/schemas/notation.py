"""Examples as the terminal prints events: `[Employer: Norvex] *laid off* 300 staff`."""

import re

import msgspec

from eventlens.errors import InputError
from eventlens.records import Argument, Document, Event, Span

_MARKS = re.compile(
    r"\\(?P<escaped>[\\*\[\]])|\[(?P<role>[^\[\]*:\\\n]{1,60}):[ ]*|(?P<mark>[\[\]*])"
)


class Example(msgspec.Struct, frozen=True):
    """`written` has the marks, and `text` has not. `origin` names the file and line."""

    written: str
    text: str
    trigger: Span | None
    arguments: tuple[Argument, ...]
    origin: str

    def labelled(self, type: str) -> Document:
        """As a document to train on. Its other words may be events too."""
        assert self.trigger is not None
        event = Event(type=type, **msgspec.structs.asdict(self.trigger), arguments=self.arguments)
        return Document(self.text, events=(event,), labelled=False, origin=self.origin)


def parse_example(written: str, origin: str) -> Example:
    """A bracket without a role, as in `[sic]`, is text. A backslash makes any mark text."""
    text, done = "", 0
    stars: list[int] = []
    opened: list[tuple[str | None, int]] = []
    arguments = []
    for match in _MARKS.finditer(written):
        text, done = text + written[done : match.start()], match.end()
        if match["role"] is not None:
            opened.append((match["role"].strip(), len(text)))
        elif match["mark"] == "*":
            stars.append(len(text))
        elif match["mark"] == "]" and opened and opened[-1][0] is not None:
            role, start = opened.pop()
            if not role or not text[start:].strip():
                raise InputError(f"{origin}: an argument is empty. Write [Role: some words].")
            arguments.append(Argument(role=role, start=start, end=len(text), text=text[start:]))
        else:
            if match["mark"] == "[":
                opened.append((None, len(text)))
            elif match["mark"] == "]" and opened:
                opened.pop()
            text += match["escaped"] or match["mark"]
    text += written[done:]
    if role := next((role for role, _ in opened if role is not None), None):
        raise InputError(f'{origin}: "[{role}:" is not closed. End the argument with "]".')
    if len(stars) not in (0, 2):
        raise InputError(
            f"{origin}: an example has {len(stars)} asterisk{'s' * (len(stars) > 1)}. Mark one "
            "trigger, as in *laid off*, and repeat the sentence for a second one."
        )
    trigger = Span(start=stars[0], end=stars[1], text=text[stars[0] : stars[1]]) if stars else None
    return Example(written, text, trigger, tuple(arguments), origin)


def write_example(text: str, event: Event) -> str:
    """An event in its `text`, in the notation. Its arguments must not cross each other."""
    marks = [(event.start, 2, "*"), (event.end, -2, "*")]
    for argument in event.arguments:
        marks += [(argument.start, 1, f"[{argument.role}: "), (argument.end, -1, "]")]
    written, done = "", 0
    for place, _, mark in [*sorted(marks), (len(text), 0, "")]:
        written, done = written + re.sub(r"[\\*\[\]]", r"\\\g<0>", text[done:place]) + mark, place
    return written
