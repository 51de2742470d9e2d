"""A project: one file with documents, a schema, results, and a person's verdicts on them."""
