"""The rankers and their training."""
