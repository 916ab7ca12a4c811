"""The neural learners and their training."""
