"""Accuracy, speed and faithfulness, each beside its peer in one run."""
