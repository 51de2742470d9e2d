"""Results drawn for people: terminal, notebook and HTML report."""
