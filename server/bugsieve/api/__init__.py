"""Every use of bugsieve, once, for all front ends. Plain data goes in and out.

Each use has a module of its own, so that a command imports only what it needs. This one holds what they
share: a `Workspace` says which files and settings to use, a `Progress` is told of each step, and work that
runs inside `cancellation_scope(check)` ends soon after `check` raises.
"""

from bugsieve.cancelling import Progress, cancellation_scope
from bugsieve.errors import CancelledError, ConfinementError, InputError, StaleError
from bugsieve.workspace.state import Workspace

__all__ = [
    "CancelledError",
    "ConfinementError",
    "InputError",
    "Progress",
    "StaleError",
    "Workspace",
    "cancellation_scope",
]
