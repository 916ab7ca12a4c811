"""The user's tests as the filter: where they point, how they run, and the search that they judge."""
