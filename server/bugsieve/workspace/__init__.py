"""The user's files, settings and git history, and the patches that change them."""
