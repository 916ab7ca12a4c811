"""From a bug report to suspicious files and methods, with reasons."""
