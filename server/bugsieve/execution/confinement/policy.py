"""What one confined run may do, and where it reports what it did."""

from typing import NamedTuple


class Policy(NamedTuple):
    root: str
    """The user's own project."""
    copy: str
    temporary: str
    denials: str
    """A file that gains a NUL-terminated description of each thing that the run was denied."""
    changes: str
    """A file that gains the NUL-terminated path of each thing in the copy that the run may have changed."""
    caches: list[str]
    """The folders where build tools keep dependencies. What a run writes there is thrown away."""
    fetching: bool = False
    """True for the one run that may use the network and fill the caches."""
