"""The parts of `python -m benchmarks.incidents`."""
