"""Reads JSON files, whose records may be the product's own or those of another tool."""

import io
import json
import re
from collections.abc import Iterator, Mapping
from itertools import chain
from types import ModuleType
from typing import Any

import msgspec

from eventlens.data.records import Document
from eventlens.errors import InputError
from eventlens.formats import doccano, dygie, jsonl, label_studio, maven, omnievent, oneie, prodigy
from eventlens.formats.reading import Reading
from eventlens.formats.records import from_dict, with_text_from
from eventlens.formats.text import MAX_DOCUMENT_SIZE, lines_of

TOOLS: dict[str, ModuleType] = {
    "maven": maven,
    "oneie": oneie,
    "dygie": dygie,
    "omnievent": omnievent,
    "label-studio": label_studio,
    "prodigy": prodigy,
    "doccano": doccano,
}
_ONE_VALUE = re.compile(r"\s*(?:\[\s*(?:\{|\]?\s*$)|\{\s*$)")


def read(
    stream: io.BufferedReader, name: str, format: str | None, reading: Reading
) -> Iterator[Document | InputError]:
    """Yield a document, or the reason why not, for each record. Without a `format`, fields tell."""
    for origin, value in _values(stream, name):
        try:
            record = jsonl.decode(value, origin) if isinstance(value, str) else value[0]
            if isinstance(record, Mapping):
                record = _as_own(record, origin, format, reading)
            yield from_dict(record, origin, labels=reading.labels)
        except InputError as error:
            yield error


def _values(stream: io.BufferedReader, name: str) -> Iterator[tuple[str, str | list[Any]]]:
    """Each line; or of a file that is one list or one indented object, each record in a list."""
    lines = lines_of(stream, name, json.detect_encoding(stream.peek(4)[:4]))
    for origin, line in lines:
        if not _ONE_VALUE.match(line):
            yield from chain([(origin, line)], lines)
            return
        whole = io.StringIO()
        for _, part in chain([(origin, line)], lines):
            if whole.write(part) and whole.tell() > MAX_DOCUMENT_SIZE:
                raise InputError(
                    f"{name}: a JSON list of over {MAX_DOCUMENT_SIZE >> 20} MB. Write one object a "
                    "line; `jq -c '.[]'` does that."
                )
        value = jsonl.decode(whole.getvalue(), name)
        for number, record in enumerate(value if isinstance(value, list) else [value], 1):
            yield f"{name}, item {number}", [record]


def _as_own(
    record: Mapping[str, Any], origin: str, format: str | None, reading: Reading
) -> Mapping[str, Any]:
    """A record that is read only for its text stays whole."""
    if format is None and not ("text" in record and reading.labels is False):
        found = [name for name, tool in TOOLS.items() if tool.matches(record)]
        if len(found) > 1:
            raise InputError(f"{origin}: could be {' or '.join(found)}. Choose one with --from.")
        format = found[0] if found else None
    if format not in TOOLS:
        named = reading.text_column != "text"
        return with_text_from(record, reading.text_column, origin) if named else record
    try:
        converted: Mapping[str, Any] = TOOLS[format].convert(record, origin, reading)
    except msgspec.ValidationError as error:
        raise InputError(
            f"{origin}: not in {format}'s format: {error}. Correct that, or choose with --from."
        ) from None
    return converted
