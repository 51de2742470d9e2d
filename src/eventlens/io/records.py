"""Checks a record and makes a document of it. Every reader ends here."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import msgspec

from eventlens.errors import InputError
from eventlens.factuality import MEANINGS
from eventlens.records import Argument, Document, Event, Span

_OWN_FIELDS = ("id", "text", "events", "labelled")
_NAME_THE_TEXT = (
    'Name the one that holds the text with --text-column, or on the page with "Text column".'
)


def same_name(cell: object, column: str) -> bool:
    return isinstance(cell, str) and cell.strip().casefold() == column.strip().casefold()


def no_column(
    origin: str, column: str, names: Iterable[object], remedy: str = _NAME_THE_TEXT
) -> InputError:
    columns = ", ".join(repr(str(name)[:30]) for name in islice(names, 12)) or "none"
    return InputError(f"{origin}: no column {column!r} (columns: {columns}). {remedy}")


def with_text_from(record: Mapping[str, Any], column: str, origin: str) -> dict[str, Any]:
    """The record with that field, in any letter case, as its `text`."""
    key = column if column in record else next((k for k in record if same_name(k, column)), None)
    if key is None:
        raise no_column(origin, column, record)
    names = {"text": "input.text", key: "text"}
    return {names.get(name, name): value for name, value in record.items()}


def from_dict(record: object, origin: str, *, labels: bool | None) -> Document:
    """Check one record. `labels` says whether its events are read; None, if it has them."""
    if not isinstance(record, Mapping):
        raise InputError(f'{origin}: not a JSON object. Write one {{"text": "..."}} a line.')
    text = record.get("text")
    if not isinstance(text, str):
        fields = ", ".join(map(repr, list(record)[:8])) or "none"
        raise InputError(f'{origin}: no string in "text" (fields: {fields}). Put the text there.')
    if not labels:
        record = {_own_name(name, value): value for name, value in record.items()}
    extra = {key: value for key, value in record.items() if key not in _OWN_FIELDS}
    if labels is False or (labels is None and "events" not in record):
        return Document(text, record.get("id"), (), labels is False, extra, origin)
    if "events" not in record:
        raise InputError(f'{origin}: no "events". Add them; write "events": [] if there are none.')
    try:
        events = msgspec.convert(
            _with_attributes(record["events"]), tuple[Event, ...], strict=False
        )
        labelled = msgspec.convert(record.get("labelled", True), bool)
    except msgspec.ValidationError as error:
        raise InputError(
            f"{origin}: bad labels: {error}. An event needs type, start and end; "
            'an argument needs role, start and end; "labelled" is true or false.'
        ) from None
    for event in events:
        _check_event(event, text, origin)
    return Document(text, record.get("id"), events, labelled, extra, origin)


def _with_attributes(events: object) -> object:
    """A field such as CASIE's `realis` is kept among its event's attributes."""

    def moved(event: object) -> object:
        if not isinstance(event, dict) or MEANINGS.keys().isdisjoint(event):
            return event
        given = event.get("attributes") or {}
        labels = {name: value for name, value in event.items() if name in MEANINGS}
        return event | {"attributes": labels | given if isinstance(given, dict) else given}

    return list(map(moved, events)) if isinstance(events, list) else events


def _own_name(name: str, value: object) -> str:
    """A field of the user's that only shares a name with one of ours is kept under another."""
    if name == "events":
        is_ours = isinstance(value, list | tuple) and all(
            isinstance(event, Event)
            or (isinstance(event, Mapping) and {"type", "start"} <= event.keys())
            for event in value
        )
    else:
        is_ours = name != "labelled" or isinstance(value, bool)
    return name if is_ours else f"input.{name}"


def _check_event(event: Event, text: str, origin: str) -> None:
    for name in (event.type, *(argument.role for argument in event.arguments)):
        if not name or name != name.strip():
            raise InputError(
                f"{origin}: {name!r} is no type or role. Give a name with no space round it."
            )
    if event.happened is not None and not 0 <= event.happened <= 1:
        raise InputError(f'{origin}: "happened" is {event.happened}. Give a number from 0 to 1.')
    labels: tuple[Event | Argument, ...] = (event, *event.arguments)
    for label in labels:
        for fragment in label.fragments:
            _check_offsets(fragment, text, origin)
        # The text of a span with gaps is not one slice, so only its parts can be compared.
        _check_offsets(
            Span(start=label.start, end=label.end) if label.fragments else label, text, origin
        )


def _check_offsets(span: Span | Event | Argument, text: str, origin: str) -> None:
    remedy = "Count code points from 0, the end excluded."
    place = f"{origin}: offsets {span.start}:{span.end}"
    if not 0 <= span.start < span.end <= len(text):
        raise InputError(f"{place} are no span of a text of {len(text)} characters. {remedy}")
    found = text[span.start : span.end]
    if span.text and span.text != found:
        raise InputError(f"{place} hold {found[:60]!r}, not {span.text[:60]!r}. {remedy}")
