"""Dates: in a column, and in running text, where they count from the document's own."""
