"""One HTML file that works offline: counts, filters, and every event on its sentence."""

import tempfile
from collections import Counter
from collections.abc import Iterable
from typing import IO

from eventlens.data.excerpts import document_name, excerpts, printable
from eventlens.data.records import Document, is_fact
from eventlens.errors import UsageError
from eventlens.views.html import ENVIRONMENT, asset, draw
from eventlens.views.participants import participants

MAX_EVENTS = 50_000
PAGE = 50
_PARTICIPANTS_SHOWN = 200


def write(documents: Iterable[Document], stream: IO[str]) -> None:
    """Events wait in a temporary file, since the counts come first in the page."""
    types: Counter[str] = Counter()
    people: Counter[str] = Counter()
    count = events = explained = not_facts = 0
    with tempfile.TemporaryFile("w+", encoding="utf-8") as cards:
        for count, document in enumerate(documents, 1):
            for event, sentence in excerpts(document):
                if events == MAX_EVENTS:
                    raise UsageError(
                        f"over {MAX_EVENTS:,} events are too many for one page. "
                        "Write .csv or .jsonl, or report on part of the input."
                    )
                names = [printable(name) for name in participants(event)]
                cards.write(
                    draw.card(
                        event, sentence, document_name(document, count), names, events >= PAGE
                    )
                )
                events += 1
                explained += event.explanation is not None
                if event.detected:
                    types[printable(event.type)] += 1
                    people.update(names)
                    not_facts += event.happened is not None and not is_fact(event.happened)
        cards.seek(0)
        script = asset("report.js")
        stream.writelines(
            ENVIRONMENT.get_template("report.html").generate(
                documents=count,
                events=types.total(),
                not_facts=not_facts,
                explained=explained,
                types=types.most_common(),
                participants=people.most_common(_PARTICIPANTS_SHOWN),
                all_participants=len(people),
                cards=cards,
                page=PAGE,
                style=asset("event.css") + asset("report.css"),
                script=script,
            )
        )
