"""Networks, the training loop and export. Needs the `train` extra."""
