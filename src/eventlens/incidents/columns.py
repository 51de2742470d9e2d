"""Incidents as the rows of a flat table, for spreadsheets, pandas and maps."""

from collections.abc import Iterable, Iterator
from typing import Any

from eventlens.incidents.counts import KINDS
from eventlens.incidents.records import Evidence, Incident

JOINT = " | "
FIRST = "incident", "type", "date", "place", "country", "latitude", "longitude", "actor", "target"
_ALWAYS = "killed", "injured"
_LAST = "disputed", "happened", "score", "reported", "documents", "sources", "sentence", "evidence"
_SHOWN = 20  # Sources and spans that one cell lists, before it counts the rest.


class Columns:
    """The names of the columns that some incidents fill. The sources' own fields come last."""

    def __init__(self, incidents: Iterable[Incident]) -> None:
        counts, self._fields = set(_ALWAYS), dict[str, None]()
        self._has_review = False
        for incident in incidents:
            self._has_review |= incident.review is not None
            counts.update(incident.counts)
            for source in incident.sources:
                self._fields |= dict.fromkeys(source.fields)
        self.counts = [kind for kind in KINDS if kind in counts]
        self.names = [
            *FIRST,
            *self.counts,
            *["review"] * self._has_review,
            *_LAST,
            *(f"source.{name}" for name in self._fields),
        ]

    def cells(self, incident: Incident) -> list[Any]:
        """None stands for what is unknown."""
        place, sources = incident.place, incident.sources
        return [
            incident.id,
            incident.type,
            incident.date,
            *(
                (place.name, place.country, place.latitude, place.longitude)
                if place
                else [None] * 4
            ),
            JOINT.join(incident.actor) or None,
            JOINT.join(incident.target) or None,
            *map(incident.counts.get, self.counts),
            *[incident.review] * self._has_review,
            disputes(incident) or None,
            incident.happened,
            incident.score,
            incident.reported,
            len(sources),
            _listed(source.document for source in sources),
            incident.mentions[0].sentence,
            _listed(_evidence(incident)),
            *(
                _listed(s.fields[name] for s in sources if name in s.fields)
                for name in self._fields
            ),
        ]


def disputes(incident: Incident) -> str:
    """As in "killed: 3 or 5"."""
    return "; ".join(
        f"{kind}: {' or '.join(map(str, tolls))}" for kind, tolls in incident.disputed.items()
    )


def _evidence(incident: Incident) -> Iterator[str]:
    """The first span of each value."""
    for cell, items in incident.evidence.items():
        firsts: dict[Any, Evidence] = {}
        for item in items:
            firsts.setdefault(item.value, item)
        for item in firsts.values():
            text = " ".join(item.text.split())
            yield f'{cell}: "{text}" at {item.start}:{item.end} of {item.document} ({item.rule})'


def _listed(values: Iterable[Any]) -> Any:
    """One value stays what it is."""
    own = list(dict.fromkeys(values))
    if len(own) < 2:
        return own[0] if own else None
    more = [f"and {len(own) - _SHOWN} more"] * (len(own) > _SHOWN)
    return JOINT.join([*map(str, own[:_SHOWN]), *more])
