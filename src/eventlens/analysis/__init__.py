"""Studies of a whole model, returned as data."""
