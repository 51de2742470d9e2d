"""Predictions scored against gold labels."""
