"""One HTML file that works offline: the table, a timeline, a map, and each cell's evidence."""

from collections.abc import Sequence
from typing import IO, Any

from eventlens.errors import UsageError
from eventlens.incidents.places.gazetteer import CREDIT
from eventlens.incidents.records import Incident
from eventlens.views.html import ENVIRONMENT
from eventlens.views.incidents.cells import HEADINGS, for_browser, in_words, is_doubtful
from eventlens.views.incidents.outlines import outlines

MAX_ROWS = 20_000
_IN_A_NOTEBOOK = 200


def explorer() -> dict[str, Any]:
    """What `incidents/explorer.html` needs."""
    return {"headings": HEADINGS, "outlines": outlines(), "credit": CREDIT}


def write(incidents: Sequence[Incident], stream: IO[str]) -> None:
    if len(incidents) > MAX_ROWS:
        raise UsageError(
            f"over {MAX_ROWS:,} incidents are too many for one page. Write .csv or .xlsx, or "
            "choose some with --type."
        )
    page = ENVIRONMENT.get_template("incidents/report.html").generate(
        incidents=incidents,
        rows=list(map(for_browser, incidents)),
        documents=getattr(incidents, "documents", None),
        notes=getattr(incidents, "notes", ()),
        **explorer(),
    )
    stream.writelines(page)


def notebook_table(incidents: Sequence[Incident]) -> str:
    rows = [(in_words(incident), is_doubtful(incident)) for incident in incidents[:_IN_A_NOTEBOOK]]
    template = ENVIRONMENT.get_template("incidents/notebook.html")
    return template.render(headings=HEADINGS, rows=rows, total=len(incidents))
