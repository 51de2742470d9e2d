"""The ways in: the object that `load` returns, and the command line on top of it."""
