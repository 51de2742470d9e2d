"""Parts of speech and entity types, as the `tags` of documents, for the TAE paper's Fig. 4."""

import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks import peer
from eventlens import Document

_ENDINGS = ("", "s", "es", "d", "ed", "ing")


def tagged(documents: Sequence[Document], frames: Path) -> Iterator[Document]:
    """Entities come from a published tagger, and gold triggers' parts of speech from FrameNet."""
    parts, order = _parts_of_speech(frames), sorted(documents, key=lambda d: len(d.text))
    found = peer.load()([document.text for document in order], batch_size=16)
    for document, entities in zip(order, found, strict=True):
        tags = [
            {"start": e["start"], "end": e["end"], "label": e["entity_group"]} for e in entities
        ]
        for event in document.events:
            if part := parts.get(document.text[event.start : event.end].lower()):
                tags.append({"start": event.start, "end": event.end, "label": part})
        yield replace(document, extra={**document.extra, "tags": tags})


def _parts_of_speech(frames: Path) -> dict[str, str]:
    """The commonest one of each lexical unit's regular forms."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with gzip.open(frames, "rt", encoding="utf-8") as lines:
        for unit in (unit for line in lines for unit in json.loads(line)["lexical_units"]):
            lemma, _, part = unit.lower().rpartition(".")
            for ending in _ENDINGS if part == "v" else _ENDINGS[:3] if part == "n" else [""]:
                counts[lemma + ending][part] += 1
    return {form: own.most_common(1)[0][0] for form, own in counts.items()}
