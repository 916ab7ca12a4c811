"""Compile errors that one file shows. A message has no position, so an edit elsewhere leaves it equal."""
