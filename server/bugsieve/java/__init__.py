"""Java source: bytes to methods, tokens, scope and model inputs; token edits back to bytes."""
