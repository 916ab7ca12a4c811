"""Builds the user's project and runs its tests, confined, in a scratch copy."""
