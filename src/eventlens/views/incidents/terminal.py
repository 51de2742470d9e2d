"""Incidents as a table in a terminal."""

from collections.abc import Sequence
from typing import IO

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from eventlens.incidents.records import Incident
from eventlens.views.incidents.cells import HEADINGS, in_words, is_doubtful

_SHOWN = 500


def write(incidents: Sequence[Incident], stream: IO[str]) -> None:
    console = Console(file=stream)
    if not incidents:
        console.print(Text("No incidents found.", "dim"))
        return
    columns = (
        Column(
            heading if name != "sources" else "In",
            no_wrap=name in ("date", "sources"),
            overflow="fold",
        )
        for name, heading in HEADINGS.items()
    )
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, leading=0)
    for incident in incidents[:_SHOWN]:
        cells = in_words(incident)
        cells["type"] += " (not stated as fact)" * is_doubtful(incident)
        table.add_row(*map(Text, cells.values()), style="dim" if is_doubtful(incident) else None)
    console.print(table)
    shown = f"The first {_SHOWN} of {len(incidents):,}. " * (len(incidents) > _SHOWN)
    console.print(
        Text(f"{shown}For each cell's evidence, add -o table.html or -o table.xlsx.", "dim")
    )
