"""Writes a folder for brat: each text with its `.ann`, and an `annotation.conf` for all."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from itertools import count
from pathlib import Path, PurePath

import msgspec

from eventlens.data.account import Account
from eventlens.data.records import Argument, Document, Event
from eventlens.formats.brat.reader import unnumbered
from eventlens.formats.losses import note_losses

_HOLDS = {"arguments", "fragments", "attributes", "nested events", "scores", "happened"}
_ARGUMENT = "Argument"  # The type of a span that has none of its own.
_Parts = tuple[tuple[int, int], ...]


class _Kept(msgspec.Struct):
    """The reader's field `brat`."""

    spans: dict[str, tuple[str, _Parts]] = {}
    lines: list[str] = []


def write(documents: Iterable[Document], folder: Path, account: Account) -> None:
    names: set[str] = set()
    scheme = _Scheme()
    for number, document in enumerate(documents, 1):
        note_losses(document, _HOLDS, account, own_fields={"brat"})
        stem = str(number if document.id is None else document.id)
        stem = PurePath(stem).stem if stem.lower().endswith(".txt") else stem
        stem = re.sub(r"[^\w.-]|^\.", "_", stem)[-60:].lstrip(".") or str(number)
        stem = f"{stem}-{number}" if stem.lower() in names else stem
        while stem.lower() in names:
            stem += "_"
        names.add(stem.lower())
        lines = "".join(f"{line}\n" for line in _Annotations(document, scheme, account).lines())
        (folder / f"{stem}.txt").write_bytes(document.text.encode(errors="replace"))
        (folder / f"{stem}.ann").write_bytes(lines.encode(errors="replace"))
    (folder / "annotation.conf").write_bytes("\n".join(scheme.lines()).encode(errors="replace"))


class _Scheme:
    """The types, roles and attributes that the files use, which brat must be told."""

    def __init__(self) -> None:
        self.spans: set[str] = set()
        self.roles: dict[str, set[str]] = defaultdict(set)
        self.values: dict[str, set[str]] = defaultdict(set)

    def lines(self) -> Iterator[str]:
        yield from ("[entities]", *sorted(self.spans - self.roles.keys()), "", "[relations]")
        yield from ("<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>", "", "[events]")
        for name, roles in sorted(self.roles.items()):
            yield f"{name}\t{', '.join(f'{role}*:<ANY>' for role in sorted(roles))}".rstrip()
        yield from ("", "[attributes]")
        for name, values in sorted(self.values.items()):
            yield f"{name}\tArg:<EVENT>" + (f", Value:{'|'.join(sorted(values))}" if values else "")
        yield ""


class _Annotations:
    """One document's lines. Ids that came from brat stay as they were."""

    def __init__(self, document: Document, scheme: _Scheme, account: Account) -> None:
        self._document, self._scheme, self._account = document, scheme, account
        try:
            self._kept = msgspec.convert(document.extra.get("brat", {}), _Kept)
        except msgspec.ValidationError:
            self._kept = _Kept()
            account.note("documents have a field `brat` that is left out", document)
        self._spans = dict(self._kept.spans)
        self._by_place = {span: name for name, span in reversed(self._spans.items())}
        self._new_spans = _free("T", self._spans)

    def lines(self) -> list[str]:
        events = self._document.events
        given = Counter(event.id for event in events)
        own = {i for i, n in given.items() if n == 1 and re.fullmatch(r"E\d+", str(i))}
        new, taken = _free("E", own), {line.split()[0] for line in self._kept.lines if line.strip()}
        names = [str(event.id) if event.id in own else next(new) for event in events]
        by_id = {e.id: name for e, name in zip(events, names, strict=True) if e.id is not None}
        attributes, notes = _free("A", taken), _free("#", taken)
        lines = []
        for name, event in zip(names, events, strict=True):
            lines.append(f"{name}\t{' '.join(self._links(event, by_id))}")
            for key, value in (event.attributes or {}).items():
                shown = [] if value is True else [self._name(str(value))]
                self._scheme.values[self._name(key)].update(shown)
                lines.append(f"{next(attributes)}\t{' '.join([self._name(key), name, *shown])}")
            figures = {"score": event.score, "happened": event.happened}
            if note := " ".join(f"{k}={v:.10g}" for k, v in figures.items() if v is not None):
                lines.append(f"{next(notes)}\tAnnotatorNotes {name}\t{note}")
        return [*self._span_lines(), *lines, *self._kept_lines(set(names))]

    def _links(self, event: Event, by_id: dict[str | int, str]) -> Iterator[str]:
        kind = self._name(event.type)
        yield f"{kind}:{self._span(kind, event)}"
        roles, seen = [self._name(argument.role) for argument in event.arguments], Counter[str]()
        self._scheme.roles[kind].update(roles)
        numbered = []
        for role, argument in zip(roles, event.arguments, strict=True):
            seen[role] += 1
            numbered.append(role if seen[role] == 1 else f"{role}{seen[role]}")
            known = self._spans.get(str(argument.entity), ("", ()))[1] == _parts(argument)
            target = by_id.get(argument.event) if argument.event is not None else None
            target = target or (argument.entity if known else self._span(_ARGUMENT, argument))
            yield f"{numbered[-1]}:{target}"
        if unnumbered(numbered) != roles:
            self._account.note("events have a role that reads as a repeat", self._document, event)

    def _span(self, kind: str, label: Event | Argument) -> str:
        span = kind, _parts(label)
        if span not in self._by_place:
            self._by_place[span] = next(self._new_spans)
            self._spans[self._by_place[span]] = span
        return self._by_place[span]

    def _span_lines(self) -> Iterator[str]:
        for name, (kind, parts) in self._spans.items():
            self._scheme.spans.add(kind)
            text = " ".join(self._document.text[start:end] for start, end in parts)
            offsets = ";".join(f"{start} {end}" for start, end in parts)
            yield f"{name}\t{kind} {offsets}\t" + re.sub(r"[\r\n]", " ", text)

    def _kept_lines(self, events: Container[str]) -> Iterator[str]:
        for line in self._kept.lines:
            targets = re.findall(r"[ :](E\d+)\b", "".join(line.split("\t")[1:2]))
            if all(target in events for target in targets):
                yield line
            else:
                self._account.note("lines of brat's refer to a removed event", self._document)

    def _name(self, name: str) -> str:
        if (plain := re.sub(r"\s", "_", name) or "_") != name:
            self._account.add("names hold a space, which becomes _", repr(name))
        return plain


def _parts(label: Event | Argument) -> _Parts:
    return tuple((part.start, part.end) for part in label.fragments or [label])


def _free(letter: str, taken: Container[object]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"{letter}{number}") not in taken)
