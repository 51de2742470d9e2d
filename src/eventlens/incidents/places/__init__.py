"""Places: a gazetteer, the names of it that a text uses, and which namesake each one means."""
