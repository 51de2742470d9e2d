"""JSON Lines, the product's own format: one document a line."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import IO, Any

import msgspec

from eventlens.data.records import Argument, Document, Event, Span
from eventlens.errors import InputError
from eventlens.formats import dygie, omnievent, oneie
from eventlens.formats.text import lines_of

MAX_DEPTH = 100


def _exact_number(digits: str) -> float | Decimal:
    """A float, unless that would change the value of one of the user's own fields."""
    number = float(digits)
    return number if Decimal(repr(number)) == Decimal(digits) else Decimal(digits)


def _plain(value: Any) -> Any:
    """Fields from a data frame hold NumPy numbers, timestamps and the like."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


_DECODER = msgspec.json.Decoder(float_hook=_exact_number)
_ENCODER = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number")
_LEFT_RAW = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_OTHER_JSON = re.compile(r"\s*(?:\[\s*(?:\{|$)|\{\s*$)")
_NOT_A_NUMBER = re.compile(r'": ?-?(NaN|Infinity)[,}]')
_OWN_FIELDS = ("id", "text", "events", "labelled")
_DIALECTS = {"OneIE": oneie, "DyGIE++": dygie, "OmniEvent": omnievent}


def read(
    stream: io.BufferedReader, name: str, *, labels: bool | None
) -> Iterator[Document | InputError]:
    """Yield a document, or the reason why not, for each line that is not blank."""
    encoding = json.detect_encoding(stream.peek(4)[:4])
    for number, (origin, line) in enumerate(lines_of(stream, name, encoding)):
        if number == 0 and _OTHER_JSON.match(line):
            raise InputError(
                f"{origin}: a JSON list or an indented object, not JSON Lines. Write one object "
                "a line; for a list, `jq -c '.[]'` does that."
            )
        try:
            yield from_dict(_own(_decode(line, origin), origin, labels), origin, labels=labels)
        except InputError as error:
            yield error


def write(documents: Iterable[Document], stream: IO[str]) -> None:
    """Write one line a document."""
    for document in documents:
        stream.write(to_json(document.to_dict()) + "\n")


def to_json(value: object) -> str:
    """One line of JSON in which nothing is a line break or a terminal's control code."""
    try:
        line = _ENCODER.encode(value).decode()
    except UnicodeError:
        raise InputError("a text holds bytes that are no Unicode. Give it as UTF-8.") from None
    return _LEFT_RAW.sub(lambda match: f"\\u{ord(match[0]):04x}", line)


def from_dict(record: object, origin: str, *, labels: bool | None) -> Document:
    """Check one record. `labels` says whether its events are read; None, if it has them."""
    if not isinstance(record, Mapping):
        raise InputError(f'{origin}: not a JSON object. Write one {{"text": "..."}} a line.')
    text = record.get("text")
    if not isinstance(text, str):
        fields = ", ".join(map(repr, list(record)[:8])) or "none"
        raise InputError(f'{origin}: no string in "text" (fields: {fields}). Put the text there.')
    extra = {key: value for key, value in record.items() if key not in _OWN_FIELDS}
    if labels is False or (labels is None and "events" not in record):
        return Document(text, record.get("id"), extra=extra, origin=origin)
    if "events" not in record:
        raise InputError(f'{origin}: no "events". Add them; write "events": [] if there are none.')
    try:
        events = msgspec.convert(record["events"], tuple[Event, ...], strict=False)
        labelled = msgspec.convert(record.get("labelled", True), bool)
    except msgspec.ValidationError as error:
        raise InputError(
            f"{origin}: bad labels: {error}. An event needs type, start and end; "
            'an argument needs role, start and end; "labelled" is true or false.'
        ) from None
    for event in events:
        _check_event(event, text, origin)
    return Document(text, record.get("id"), events, labelled, extra, origin)


def _own(record: Any, origin: str, labels: bool | None) -> Any:
    """A research toolkit's record as one of ours. One read only for its text stays whole."""
    if not isinstance(record, Mapping) or ("text" in record and labels is False):
        return record
    for name, dialect in _DIALECTS.items():
        if dialect.matches(record):
            try:
                return dialect.convert(record, origin)
            except msgspec.ValidationError as error:
                raise InputError(
                    f"{origin}: not in {name}'s format: {error}. Correct that field."
                ) from None
    return record


def _decode(line: str, origin: str) -> Any:
    try:
        record = _DECODER.decode(line)
        if line.count("[") + line.count("{") > MAX_DEPTH:
            _check_depth(record, MAX_DEPTH)
        return record
    except UnicodeError:
        raise InputError(f"{origin}: not UTF-8. Save the file as UTF-8.") from None
    except RecursionError:
        raise InputError(f"{origin}: nested over {MAX_DEPTH} deep. Flatten the record.") from None
    except (msgspec.DecodeError, ArithmeticError) as error:
        if found := _NOT_A_NUMBER.search(line):
            raise InputError(f"{origin}: {found[1]} is not JSON. Write null instead.") from None
        raise InputError(
            f"{origin}: {error}. Write one whole JSON object a line, or use --from text."
        ) from None


def _check_depth(value: object, room: int) -> None:
    """A record that only just decodes could still overflow the stack when it is written."""
    if isinstance(value, dict | list):
        if not room:
            raise RecursionError
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, room - 1)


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
