"""An incident's cells in words, which every view of the table shares."""

from typing import Any

from eventlens.incidents.records import Incident
from eventlens.records import is_fact
from eventlens.text.excerpts import printable

HEADINGS = {
    "date": "Date",
    "type": "Type",
    "place": "Place",
    "actor": "Actor",
    "target": "Target",
    "counts": "Counts",
    "sources": "Sources",
}


def in_words(incident: Incident) -> dict[str, str]:
    """By the keys of `HEADINGS`. What is unknown is empty."""
    place, tolls = incident.place, incident.disputed
    counts = (
        f"{' or '.join(f'{n:,}' for n in tolls.get(kind, [number]))} {kind}"
        for kind, number in incident.counts.items()
    )
    cells = {
        "date": incident.date or "",
        "type": incident.type,
        "place": ", ".join(
            filter(None, [place.name, (place.kind != "country" and place.country) or ""])
        )
        if place
        else "",
        "actor": "; ".join(incident.actor),
        "target": "; ".join(incident.target),
        "counts": "; ".join(counts),
        "sources": str(len(incident.sources)),
    }
    return {name: printable(text) for name, text in cells.items()}


def is_doubtful(incident: Incident) -> bool:
    """Whether it was denied, threatened or planned."""
    return incident.happened is not None and not is_fact(incident.happened)


def for_browser(incident: Incident) -> dict[str, Any]:
    """A row as `explorer.js` lists, filters and plots it."""
    place = incident.place
    sentences = dict.fromkeys(mention.sentence for mention in incident.mentions)
    return {
        "id": incident.id,
        "cells": in_words(incident),
        "day": incident.date or incident.reported,
        "point": [place.longitude, place.latitude]
        if place and place.latitude is not None
        else None,
        "people": list(map(printable, dict.fromkeys([*incident.actor, *incident.target]))),
        "state": incident.review,
        "doubtful": is_doubtful(incident),
        "text": printable(
            " ".join([*sentences, *(str(source.document) for source in incident.sources)])
        ),
    }
