"""The HTML of one event, which the notebook and the report share. All text is escaped."""

from typing import Any

import jinja2

from eventlens.data.excerpts import printable
from eventlens.data.records import is_fact
from eventlens.views import marks

ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader("eventlens.views"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
ENVIRONMENT.filters["printable"] = printable
ENVIRONMENT.globals.update(marks=marks, is_fact=is_fact)

draw: Any = ENVIRONMENT.get_template("event.html").module
"""The macros of `event.html`."""


def asset(name: str) -> str:
    """A style sheet or script, to be put into a page whole."""
    return ENVIRONMENT.get_template(name).render()
