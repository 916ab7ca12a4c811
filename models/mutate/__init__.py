"""The prior that orders the candidates of `mutate`."""
