"""Results as a pandas table."""

from collections.abc import Iterable
from importlib.util import find_spec
from typing import Any

from eventlens.data.records import Document
from eventlens.errors import UsageError
from eventlens.formats.rows import COLUMNS, event_rows


def to_pandas(documents: Document | Iterable[Document]) -> Any:
    """A `DataFrame` with a row an event, and the columns that CSV output has."""
    if find_spec("pandas") is None:
        raise UsageError("a table needs pandas. Run: pip install pandas")
    import pandas

    rows = list(event_rows([documents] if isinstance(documents, Document) else documents))
    return pandas.DataFrame(rows, columns=None if rows else COLUMNS)
