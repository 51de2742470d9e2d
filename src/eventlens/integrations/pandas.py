"""Results as a pandas table."""

from collections.abc import Iterable
from typing import Any

from eventlens.extras import require
from eventlens.incidents.records import Incident, are_incidents
from eventlens.io.tables.event_rows import Header, document_rows
from eventlens.records import Document


def to_pandas(documents: Document | Iterable[Document] | Iterable[Incident]) -> Any:
    """A `DataFrame` with a row an event, or an incident, and the columns that CSV output has."""
    require("tables", "a table", "pandas")
    import pandas

    items: list[Any] = [documents] if isinstance(documents, Document) else list(documents)
    if are_incidents(items or documents):
        from eventlens.incidents.columns import Columns

        columns = Columns(items)
        table = pandas.DataFrame(map(columns.cells, items), columns=columns.names)
        return table.astype(dict.fromkeys(columns.counts, "Int64"))
    numbered = enumerate(items, 1)
    rows, header = [row for n, document in numbered for row in document_rows(document, n)], Header()
    for row in rows:
        header.add(row)
    return pandas.DataFrame(header.cells(rows), columns=header.names())
