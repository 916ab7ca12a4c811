"""Buggy and fixed method pairs from the fix commits of public repositories."""
