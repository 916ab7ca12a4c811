"""From a bug report to ranked suspects with reasons."""
