"""Rules for code that is almost surely a bug, each with a fix where one is safe."""
