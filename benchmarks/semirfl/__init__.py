"""The experiments of SemirFL's paper."""
