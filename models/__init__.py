"""Mining and training. Runs from a checkout with the `train` extra."""
