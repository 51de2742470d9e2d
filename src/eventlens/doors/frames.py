"""Results as a pandas table."""

from collections.abc import Iterable
from typing import Any

from eventlens.data.records import Document
from eventlens.extras import require
from eventlens.formats.rows import COLUMNS, event_rows


def to_pandas(documents: Document | Iterable[Document]) -> Any:
    """A `DataFrame` with a row an event, and the columns that CSV output has."""
    require("tables", "a table", "pandas")
    import pandas

    rows = list(event_rows([documents] if isinstance(documents, Document) else documents))
    return pandas.DataFrame(rows, columns=None if rows else COLUMNS)
