"""What a scratch copy asks of a way to confine, and the way that does not."""

from collections.abc import Sequence
from pathlib import Path

from bugsieve.execution.confinement.policy import Policy


def take_entries(journal: Path) -> list[str]:
    """Returns the distinct entries of one of a policy's two files, and empties it."""
    if not journal.stat().st_size:
        return []
    with journal.open("r+b") as file:
        entries = file.read().decode(errors="surrogateescape").split("\0")
        file.truncate(0)
    return list(dict.fromkeys(filter(None, entries)))


class Sandbox:
    """This base class confines nothing."""

    lists_changes = False
    """True if every change to the copy is listed in `Policy.changes`."""
    overlays_caches = False
    """True if a build can write to `Policy.caches`, without effect on the real folders."""

    def command_prefix(self, policy: Policy) -> Sequence[str]:
        """Returns the program and arguments that run the command after them confined."""
        return ()

    def jvm_prefix(self, policy: Policy) -> Sequence[str]:
        return self.command_prefix(policy)

    def jvm_options(self, policy: Policy) -> Sequence[str]:
        return ()

    def environment(self, policy: Policy) -> dict[str, str]:
        """Returns the variables to add for a command."""
        return {}

    def after_command(self, policy: Policy) -> None:
        """Ends the processes that a command left, and records its denials, unless its launcher does so."""
