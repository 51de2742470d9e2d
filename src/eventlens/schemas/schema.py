"""Reads a schema. Every fault is named with its file, its line and a remedy."""

import difflib
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

import msgspec

from eventlens.errors import InputError
from eventlens.io.decoding import decode
from eventlens.io.reading import ReadOptions
from eventlens.records import ANY_TYPE, SLOTS
from eventlens.schemas.notation import Example, parse_example

READY = Path(__file__).with_name("ready")
MAX_BYTES, MAX_TYPES, MAX_EXAMPLES, MAX_ROLES, MAX_CHARACTERS = 4_000_000, 200, 5000, 40, 2000
MAX_VERDICTS = 500  # For one type.
_KEYS = ("definition", "examples", "counterexamples", "accepted", "rejected", "includes", "slots")


class SchemaType(msgspec.Struct, frozen=True):
    """One table of a schema. `origin` is that of its header, `includes_origin` of that key."""

    name: str
    definition: str
    examples: tuple[Example, ...]
    counterexamples: tuple[Example, ...]
    includes: tuple[str, ...]
    slots: dict[str, str]
    origin: str
    includes_origin: str
    accepted: tuple[Example, ...] = ()
    rejected: tuple[Example, ...] = ()

    @property
    def roles(self) -> list[str]:
        """Those that its examples show, in the order of their first use."""
        return list(dict.fromkeys(a.role for example in self.examples for a in example.arguments))


class Schema(msgspec.Struct, frozen=True):
    """The types to find. It holds all of its file, so that a worker needs no copy of that."""

    name: str
    types: tuple[SchemaType, ...]

    def meaning(self) -> list[Any]:
        """All that bears on a result, as JSON data: not the file's name, comments or layout."""
        return [
            [t.name, t.definition, t.includes, t.slots]
            + [[example.written for example in part] for part in (t.examples, t.counterexamples)]
            + [
                [example.written for example in part]
                for part in (t.accepted, t.rejected)
                if t.accepted or t.rejected
            ]
            for t in self.types
        ]


SchemaSource = str | os.PathLike[str] | Mapping[str, Any] | Schema
"""A TOML file, the name of a ready schema, or a file's contents as a mapping."""


def ready_names() -> list[str]:
    return sorted(file.stem for file in READY.glob("*.toml"))


def read_schema(source: SchemaSource) -> Schema:
    if isinstance(source, Schema):
        return source
    if isinstance(source, Mapping):
        return _Reader("the schema", "").schema(source)
    return parse_schema(_file_text(name := os.fspath(source)), name)


def as_written(source: SchemaSource) -> str:
    """A schema as TOML, once checked. That of a file keeps its comments and its layout."""
    if isinstance(source, Schema | Mapping):
        return schema_text(read_schema(source))
    parse_schema(text := _file_text(name := os.fspath(source)), name)
    return text


def _file_text(name: str) -> str:
    path = Path(name)
    if not path.is_file() and name.lower() in ready_names():
        path = READY / f"{name.lower()}.toml"
    if path.is_dir() or not path.exists():
        raise InputError(
            f"{name}: no such schema. Name a TOML file, or one of: {', '.join(ready_names())}."
        )
    with path.open("rb") as stream:
        if len(content := stream.read(MAX_BYTES + 1)) > MAX_BYTES:
            raise InputError(
                f"{name}: over {MAX_BYTES // 10**6} MB. Use `train` for so many labels."
            )
    text = decode(content, name, reading := ReadOptions())
    reading.skips.report("In the schema")
    return text


def parse_schema(text: str, name: str) -> Schema:
    """`name` is what errors call the text."""
    return _Reader(name, text).parsed()


def schema_text(schema: Schema) -> str:
    """TOML that reads back as the same schema."""
    import tomli_w

    tables = {
        t.name: {
            "definition": t.definition,
            "includes": t.includes,
        }
        | {key: [example.written for example in getattr(t, key)] for key in _KEYS[1:5]}
        | {"slots": t.slots}
        for t in schema.types
    }
    return tomli_w.dumps(
        {name: {k: v for k, v in own.items() if v} for name, own in tables.items()}
    )


class _Reader:
    """A TOML parser keeps no lines, so each key and string is looked for in the text."""

    def __init__(self, name: str, text: str) -> None:
        self._name, self._text = name, re.sub(r"\r\n?", "\n", text)
        self._lines = [re.sub(r"^\s*#.*", "", line) for line in self._text.split("\n")]

    def parsed(self) -> Schema:
        try:
            return self.schema(tomllib.loads(self._text))
        except RecursionError:
            raise InputError(f"{self._name}: nests too deeply. A type is a flat table.") from None
        except tomllib.TOMLDecodeError as error:
            cause, _, place = str(error).rpartition(" (at ")
            found = re.match(r"line (\d+)", place)
            line = int(found[1]) - 1 if found else len(self._text.rstrip().split("\n")) - 1
            self._fail(line, f"not TOML ({cause})", _toml_remedy(cause, self._lines[line]))

    def schema(self, data: Mapping[str, Any]) -> Schema:
        if not data:
            self._fail(0, "holds no type", 'Add one, such as [Layoff] with definition = "..."')
        if len(data) > MAX_TYPES:
            self._fail(0, f"has over {MAX_TYPES} types", "Split it")
        types = tuple(self._type(str(name), table) for name, table in data.items())
        if sum(len(t.examples) + len(t.counterexamples) for t in types) > MAX_EXAMPLES:
            self._fail(0, f"has over {MAX_EXAMPLES:,} examples", "Use `train` for so many labels")
        if crowded := next((t for t in types if len(t.accepted + t.rejected) > MAX_VERDICTS), None):
            self._fail(
                0,
                f"{crowded.name} has over {MAX_VERDICTS} verdicts",
                "Use `train` for so many labels",
            )
        return Schema(Path(self._name).stem, types)

    def _type(self, name: str, table: Any) -> SchemaType:
        header = self._find(rf"^\s*\[*\s*[\"']?{re.escape(name)}[\"']?\s*[\].=]", 0)
        if not isinstance(table, Mapping):
            self._fail(
                header, f"{name} is no type", "Begin each type with its name, as in [Layoff]"
            )
        if not name.strip() or name == ANY_TYPE or not name.isprintable():
            self._fail(header, f"{name!r} cannot be a type's name", "Use letters")
        values, lines = {}, dict.fromkeys(_KEYS, header)
        for written, value in table.items():
            key, line = (
                str(written).lower(),
                self._find(rf"(?<!\w){re.escape(str(written))}[\"']?\s*[=\].]", header),
            )
            if key not in _KEYS:
                self._fail(
                    line, f"{name} has the unknown key {written!r}", _key_remedy(name, key, value)
                )
            if key in values:
                self._fail(line, f"{name} has {key} twice", "Join them")
            values[key], lines[key] = value, line
        definition = values.get("definition", "")
        if not isinstance(definition, str) or len(definition) > MAX_CHARACTERS:
            self._fail(lines["definition"], "this is no definition", "Write one sentence in quotes")
        strings = {key: self._strings(key, values.get(key, []), lines[key]) for key in _KEYS[1:6]}
        examples, counterexamples, accepted, rejected = (
            self._examples(strings[key], lines[key]) for key in _KEYS[1:5]
        )
        if unmarked := next((e for e in examples + accepted + rejected if e.trigger is None), None):
            raise InputError(
                f"{unmarked.origin}: an example has no trigger. "
                "Put asterisks round the word that names the event, as in *laid off*."
            )
        result = SchemaType(
            name,
            " ".join(definition.split()),
            examples,
            counterexamples,
            tuple(strings["includes"]),
            self._slots(values.get("slots", {}), lines["slots"]),
            self._origin(header),
            self._origin(lines["includes"]),
            accepted,
            rejected,
        )
        if len(result.roles) > MAX_ROLES:
            self._fail(lines["examples"], f"{name} has over {MAX_ROLES} roles", "Merge some")
        return result

    def _strings(self, key: str, value: Any, line: int) -> list[str]:
        values = [value] if isinstance(value, str) else value
        if not isinstance(values, list | tuple) or not all(isinstance(v, str) for v in values):
            self._fail(line, f"{key} is no list of texts", f'Write {key} = ["...", "..."]')
        return list(values)

    def _examples(self, texts: list[str], line: int) -> tuple[Example, ...]:
        examples = []
        for text in texts:
            # The file has quotes and backslashes escaped, so a run without any is sought.
            plain = max(re.split(r"[\"'\\\n]", text[:200]), key=len)
            line = self._find(re.escape(plain), line)
            if len(text) > MAX_CHARACTERS:
                self._fail(
                    line, f"an example is over {MAX_CHARACTERS:,} characters", "Give one sentence"
                )
            examples.append(parse_example(text, self._origin(line)))
        return tuple(examples)

    def _slots(self, value: Any, line: int) -> dict[str, str]:
        known = (*SLOTS, "none")
        if not isinstance(value, Mapping) or any(
            str(v).lower() not in known for v in value.values()
        ):
            remedy = f'Write slots = {{ Employer = "actor" }}, with one of: {", ".join(known)}'
            self._fail(line, "these are no slots", remedy)
        return {str(role): slot.lower() for role, slot in value.items()}

    def _find(self, pattern: str, start: int) -> int:
        """The first line from `start` that matches, counted from 0; or else `start`."""
        search = re.compile(pattern).search
        return next((n for n in range(start, len(self._lines)) if search(self._lines[n])), start)

    def _origin(self, line: int) -> str:
        return f"{self._name}:{line + 1}" if self._text else self._name

    def _fail(self, line: int, cause: str, remedy: str) -> NoReturn:
        raise InputError(f"{self._origin(line)}: {cause}. {remedy}.") from None


def _toml_remedy(cause: str, line: str) -> str:
    if re.search("[“”‘’]", line):
        return 'Use straight quotes, "like these"'
    if line.lstrip().startswith("```"):
        return "Remove the lines of backticks"
    if "\xa0" in line:
        return "Type the line's spaces again, as one is a no-break space"
    if "twice" in cause or "overwrite" in cause:
        return "Give each type and each key once"
    if re.fullmatch(r"\s*\[[^\]\"]* [^\]\"]*\]\s*", line):
        return 'Put a name with spaces in quotes, as in ["Data breach"]'
    return "Put each text in quotes, and commas between the texts of a list"


def _key_remedy(name: str, key: str, value: Any) -> str:
    if nearest := difflib.get_close_matches(key, _KEYS, 1):
        return f"Write {nearest[0]}"
    if isinstance(value, Mapping):
        return f'Put a name with a full stop in quotes, as in ["{name}.Other"]'
    return f"Use: {', '.join(_KEYS)}"
