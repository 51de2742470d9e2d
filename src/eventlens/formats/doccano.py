"""Doccano's JSON Lines, from projects of spans or of spans and relations."""

from collections.abc import Iterable, Mapping
from typing import IO, Any

import msgspec

from eventlens.data.account import Account
from eventlens.data.records import Document
from eventlens.formats import linked
from eventlens.formats.jsonl import to_json
from eventlens.formats.linked import Labelled, Relation
from eventlens.formats.losses import note_losses
from eventlens.formats.offsets import utf16_by_words
from eventlens.formats.reading import Reading


class _Entity(msgspec.Struct):
    start_offset: int
    end_offset: int
    label: str
    id: int | str | None = None


class _Relation(msgspec.Struct):
    from_id: int | str
    to_id: int | str
    type: str | None = None


class _Example(msgspec.Struct):
    text: str
    entities: list[_Entity | tuple[int, int, str]] = []
    label: list[tuple[int, int, str]] = []
    labels: list[tuple[int, int, str]] = []  # Before version 1.3.
    relations: list[_Relation] = []


def matches(record: Mapping[str, Any]) -> bool:
    lists = (record.get(name) for name in ("entities", "label", "labels"))
    return "events" not in record and any(
        isinstance(own, list)
        and all(isinstance(s, list) or (isinstance(s, dict) and "start_offset" in s) for s in own)
        for own in lists
    )


def convert(record: Mapping[str, Any], origin: str, reading: Reading) -> dict[str, Any]:
    given = msgspec.convert(record, _Example)
    listed = [*given.entities, *given.label, *given.labels]
    entities = [span if isinstance(span, _Entity) else _Entity(*span) for span in listed]
    edges = [edge for entity in entities for edge in (entity.start_offset, entity.end_offset)]
    if shift := utf16_by_words(given.text, edges):
        reading.account.add("texts count an emoji as two characters, and are read so", origin)
    spans: dict[object, Labelled] = {}
    for number, entity in enumerate(entities):
        key = (number,) if entity.id is None or entity.id in spans else entity.id
        start, end = map(shift or int, (entity.start_offset, entity.end_offset))
        spans[key] = Labelled(start, end, [entity.label])
    relations = [Relation(r.from_id, r.to_id, r.type) for r in given.relations]
    own = {name: value for name, value in record.items() if name not in _Example.__struct_fields__}
    events = linked.to_events(given.text, spans, relations, origin, reading)
    return own | {"text": given.text, "events": events}


def write(documents: Iterable[Document], stream: IO[str], account: Account) -> None:
    """For a sequence labelling project that has relations and overlapping spans switched on."""
    for document in documents:
        hidden = document.extra.keys() & {*_Example.__struct_fields__, "spans"}
        note_losses(document, {"arguments"}, account, document.extra.keys() - hidden)
        spans, relations = linked.from_events(document)
        record = {
            **({} if document.id is None else {"id": document.id}),
            **{name: value for name, value in document.extra.items() if name not in hidden},
            "text": document.text,
            "entities": [
                {
                    "id": n,
                    "start_offset": span.start,
                    "end_offset": span.end,
                    "label": span.labels[0],
                }
                for n, span in enumerate(spans)
            ],
            "relations": [
                {"id": n, "from_id": source, "to_id": target, "type": role}
                for n, (source, target, role) in enumerate(relations)
            ],
        }
        stream.write(to_json(record) + "\n")
