"""The search for a patch that the user's tests accept."""
