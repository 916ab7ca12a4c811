"""What one confined run may do, and the journals in which it lists what it did."""

from typing import NamedTuple


class Policy(NamedTuple):
    root: str
    """The user's own project."""
    copy: str
    temporary: str
    denials: str
    """The journal of the files, servers and processes that the run was denied."""
    changes: str
    """The journal of the paths in the copy that the run may have changed."""
    strays: str
    """The journal of what the run added to the machine's own /tmp, where it has no private one."""
    caches: list[str]
    """The folders where build tools keep dependencies."""
    fetching: bool = False
    """True for the one run that may use the network and fill the caches."""
