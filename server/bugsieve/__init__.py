"""From a Java bug report to a fix."""
