"""SemirFL: its examples, its network and its training."""
