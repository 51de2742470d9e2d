"""The API's options and its OpenAPI description. Events are described from their own records."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
from pydantic import BaseModel, Field

from eventlens.api.detector import SPAN
from eventlens.explanation.method import DEFAULT, METHODS, Unit
from eventlens.incidents.records import Incident
from eventlens.records import Event

_REF = "#/components/schemas/{name}"
_Span = Annotated[str, Field(pattern=SPAN)]
INCIDENT_FORMATS = {
    "json": "application/json",
    "geojson": "application/geo+json",
    "csv": "text/csv",
}
_REFUSALS = {
    400: "The body is not JSON in UTF-8, or nests too deeply",
    401: "The token is missing or wrong",
    403: "The Host or Origin header names another site",
    408: "The body came too slowly",
    413: "The body is too large",
    422: "A record or an option is wrong",
    429: "The queue is full",
}
_OF_A_PROJECT = {409: "It was based on something that has changed", 507: "The disk is full"}


class Detecting(BaseModel, extra="forbid"):
    arguments: bool = Field(True, description="False gives triggers only.")
    type: list[str] = Field(
        [], max_length=1000, description="Keep these types. With `at`: why none of them?"
    )
    hide: list[_Span] = Field([], max_length=1000, description="START:END of words to mask first.")


class Explaining(Detecting):
    method: str = Field(DEFAULT, json_schema_extra={"enum": list(METHODS)})
    unit: Unit | None = None
    at: _Span | None = Field(None, description="START:END of a span: why is it no event?")
    flip: bool = Field(True, description="Search for words that flip the decision.")


class Tabulating(BaseModel, extra="forbid"):
    type: list[str] = Field([], max_length=1000, description="Keep the rows of these types.")
    date_column: str | None = Field(None, description="The field with a record's date.")
    date_order: Literal["day-first", "month-first"] | None = None
    stored: bool = Field(False, description="Take each record's own `events`.")
    explain: bool = Field(False, description="Give each mention its reason.")
    vague: bool = Field(False, description="Keep mentions that name no victim, date or place.")
    format: Literal["json", "geojson", "csv"] = "json"


def components(*more: Any) -> dict[str, Any]:
    _, events = msgspec.json.schema_components([Event, Incident, *more], ref_template=_REF)
    text = {"text": {"type": "string", "examples": ["Rebels attacked the port."]}}
    found = {"events": {"type": "array", "items": _named("Event")}}
    return events | {
        "Record": _object(text, "A text. Other fields pass through."),
        "Result": _object(text | found, "The record, with its events."),
        "Refusal": _object({"detail": {"type": "string"}}, "The cause and the remedy."),
    }


def on_records() -> dict[str, Any]:
    """The arguments of a route that takes a record or a list of them, and answers in kind."""
    body = _json("A record, or a list of them", _one_or_many("Record")) | {"required": True}
    return {
        "responses": {
            200: _json("In the same form and order", _one_or_many("Result")),
            **refusals(),
        },
        "openapi_extra": {"requestBody": body},
    }


def on_corpus() -> dict[str, Any]:
    """The arguments of a route that takes records, and answers with their incidents."""
    route = on_records()
    rows = _json("In the order of their dates", {"type": "array", "items": _named("Incident")})
    route["responses"][200] = rows | {
        "content": {kind: {} for kind in INCIDENT_FORMATS.values()} | rows["content"]
    }
    return route


def on_body(kind: Any) -> dict[str, Any]:
    """The arguments of a route that takes one kind of record, or with None the bytes of a file."""
    body: dict[str, Any] = {"content": {"application/octet-stream": {"schema": {"type": "string"}}}}
    if kind is not None:
        [described], _ = msgspec.json.schema_components([kind], ref_template=_REF)
        described.pop("discriminator", None)
        body = _json("What is asked", described)
    return {
        "responses": refusals(_REFUSALS | _OF_A_PROJECT),
        "openapi_extra": {"requestBody": body | {"required": True}},
    }


def refusals(causes: Mapping[int, str] = _REFUSALS) -> dict[int | str, dict[str, Any]]:
    return {status: _json(why, _named("Refusal")) for status, why in causes.items()}


def _named(name: str) -> dict[str, Any]:
    return {"$ref": _REF.format(name=name)}


def _object(properties: dict[str, Any], description: str) -> dict[str, Any]:
    kind = {"type": "object", "description": description}
    return kind | {"properties": properties, "required": list(properties)}


def _one_or_many(name: str) -> dict[str, Any]:
    return {"anyOf": [_named(name), {"type": "array", "items": _named(name)}]}


def _json(description: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}
