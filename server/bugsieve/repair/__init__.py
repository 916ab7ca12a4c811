"""Learners, filters and the cascade that joins them."""
