"""Rules for code that is almost surely a bug, each with its exact fix."""
