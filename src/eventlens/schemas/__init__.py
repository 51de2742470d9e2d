"""A user's own event types: the TOML file, and the vectors that are made from it."""
