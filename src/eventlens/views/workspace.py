"""A project's page, and the pieces of HTML with which the service answers it."""

from collections.abc import Sequence
from typing import Any

from eventlens.incidents.records import Incident
from eventlens.views.html import ENVIRONMENT
from eventlens.views.incidents.report import explorer


def whole(suffixes: Sequence[str], file_bytes: int) -> str:
    """It is served without a token, so it holds nothing of the project."""
    template = ENVIRONMENT.get_template("workspace/workspace.html")
    return template.render(suffixes=suffixes, file_bytes=file_bytes, **explorer())


def evidence(incident: Incident) -> str:
    macros: Any = ENVIRONMENT.get_template("incidents/evidence.html").module
    return str(macros.evidence(incident))
