"""`nlp.add_pipe("eventlens")`. spaCy finds this module by its entry point."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Any

import msgspec
from spacy.language import Language
from spacy.tokens import Doc, Span

from eventlens.api.detector import Detector, load
from eventlens.records import Document


class Component:
    """Puts triggers in `doc.spans[spans_key]`, and each one's event as JSON data in `span._.event`.

    Entities are left alone. A trigger inside a token gets the whole token.
    """

    def __init__(self, detector: Detector, arguments: bool, spans_key: str) -> None:
        self._detector = detector
        self._arguments, self._key = arguments, spans_key

    def __call__(self, doc: Doc) -> Doc:
        return self._marked(doc, self._detector.detect(doc.text, arguments=self._arguments))

    def pipe(self, docs: Iterable[Doc], **_: Any) -> Iterator[Doc]:
        waiting, read = tee(docs)
        found = self._detector.pipe((doc.text for doc in read), arguments=self._arguments)
        return map(self._marked, waiting, found, strict=True)

    def _marked(self, doc: Doc, document: Document) -> Doc:
        spans = []
        for event in document.events:
            # The id keeps two events in one token apart.
            span = doc.char_span(
                event.start,
                event.end,
                event.type,
                alignment_mode="expand",
                span_id=str(event.start),
            )
            span._.event = msgspec.json.decode(msgspec.json.encode(event.to_dict()))
            spans.append(span)
        doc.spans[self._key] = spans
        return doc


@Language.factory(
    "eventlens",
    default_config={
        "model": None,
        "schema": None,
        "min_score": None,
        "arguments": True,
        "spans_key": "events",
    },
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    schema: str | None,
    min_score: float | None,
    arguments: bool,
    spans_key: str,
) -> Component:
    return Component(load(model, schema=schema, min_score=min_score), arguments, spans_key)


Span.set_extension("event", default=None, force=True)
