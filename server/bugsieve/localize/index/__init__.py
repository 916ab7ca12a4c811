"""The cached index of a project's files and history."""
