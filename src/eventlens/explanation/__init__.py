"""Explanation methods and their metrics, each a function of a callable."""
