"""Label Studio's JSON: a list of tasks, each with its data and its annotations."""

from collections.abc import Iterable, Mapping
from typing import IO, Any

import msgspec

from eventlens.data.account import Account
from eventlens.data.records import Document
from eventlens.formats import linked
from eventlens.formats.jsonl import to_json
from eventlens.formats.linked import Labelled, Relation
from eventlens.formats.losses import note_losses
from eventlens.formats.offsets import Quoted, counting_of
from eventlens.formats.reading import Reading
from eventlens.formats.records import with_text_from


class _Value(msgspec.Struct):
    start: int
    end: int
    labels: list[str] = []
    text: str | None = None


class _Result(msgspec.Struct):
    type: str
    id: str | int | None = None
    value: Any = None
    from_id: str | int | None = None
    to_id: str | int | None = None
    direction: str = "right"
    labels: list[str] = []


class _Annotation(msgspec.Struct):
    result: list[_Result] = []
    was_cancelled: bool = False
    ground_truth: bool = False


class _Task(msgspec.Struct):
    data: dict[str, Any]
    id: Any = None
    annotations: list[_Annotation] = []


def matches(record: Mapping[str, Any]) -> bool:
    return isinstance(record.get("data"), Mapping) and "text" not in record


def convert(record: Mapping[str, Any], origin: str, reading: Reading) -> dict[str, Any]:
    """Predictions are no labels until someone has submitted them."""
    task = msgspec.convert(record, _Task)
    own = {"id": task.id} | with_text_from(task.data, reading.text_column, origin)
    done = [annotation for annotation in task.annotations if not annotation.was_cancelled]
    if reading.labels is False or not isinstance(own["text"], str):
        return own
    if not done:
        reading.account.add("tasks have no annotation, so they teach nothing", origin)
        return own | {"events": [], "labelled": False}
    if len(done) > 1:
        cause = "tasks have several annotations; the ground truth is read, or else the last"
        reading.account.add(cause, origin)
    values: list[tuple[object, _Value]] = []
    relations: list[Relation] = []
    for number, result in enumerate(max(reversed(done), key=lambda a: a.ground_truth).result):
        if result.type == "labels":
            key: object = (number,) if result.id is None else result.id
            values.append((key, msgspec.convert(result.value, _Value)))
        elif result.type == "relation":
            source, target = (result.from_id, result.to_id)[
                :: -1 if result.direction == "left" else 1
            ]
            relations += [Relation(source, target, label) for label in result.labels or [""]]
        else:
            reading.account.add(f"results of the type {result.type!r} are left out", origin)
    # Some versions write a line break in a span's text as a backslash and an n.
    texts = [
        v.text if v.text is None or v.text in own["text"] else v.text.replace("\\n", "\n")
        for _, v in values
    ]
    quoted = [
        Quoted([(v.start, v.end)], t, origin) for (_, v), t in zip(values, texts, strict=True)
    ]
    shift, spans = counting_of(own["text"], quoted), dict[object, Labelled]()
    for key, value in values:
        labels = [*spans[key].labels, *value.labels] if key in spans else value.labels
        spans[key] = Labelled(shift(value.start), shift(value.end), labels)
    return own | {"events": linked.to_events(own["text"], spans, relations, origin, reading)}


def write(documents: Iterable[Document], stream: IO[str], account: Account) -> None:
    """Tasks with predictions, for <Text name="text" value="$text"> and <Labels name="label">."""
    stream.write("[")
    for number, document in enumerate(documents):
        note_losses(document, {"arguments", "scores", "arguments' scores", "fields"}, account)
        spans, relations = linked.from_events(document)
        result: list[dict[str, Any]] = [
            {
                "id": f"s{n}",
                "from_name": "label",
                "to_name": "text",
                "type": "labels",
                "value": {
                    "start": start,
                    "end": end,
                    "text": document.text[start:end],
                    "labels": labels,
                },
                **({} if score is None else {"score": score}),
            }
            for n, (start, end, labels, score) in enumerate(spans)
        ]
        result += [
            {
                "type": "relation",
                "from_id": f"s{a}",
                "to_id": f"s{b}",
                "direction": "right",
                "labels": [role],
            }
            for a, b, role in relations
        ]
        data = {"text": document.text, **document.extra}
        task = {
            "data": data if document.id is None else {"id": document.id} | data,
            "predictions": [{"model_version": "eventlens", "result": result}],
        }
        stream.write(("," if number else "") + "\n" + to_json(task))
    stream.write("\n]\n")
