"""The errors that a user is meant to read."""


class InputError(Exception):
    """Something that the user gave cannot be used. The message is one line and names the cause."""


class ConfinementError(InputError):
    """The tests need more than their scratch folder, or nothing can confine them. The message says which."""


class FastPathError(InputError):
    """The tests do not run in bugsieve's own JVM as they should. The project's build may still run them."""


class StaleError(InputError):
    """The text that a patch was made for has changed."""


class CancelledError(Exception):
    """The user no longer wants the result. Progress callbacks raise it to stop the work."""
