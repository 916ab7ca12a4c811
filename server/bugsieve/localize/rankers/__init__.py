"""The learned rankers, which turn signals into an order of files."""
