"""What a scratch copy asks of a way to confine."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from bugsieve.execution.confinement.policy import Policy


class Sandbox(Protocol):
    def command_prefix(self, policy: Policy) -> Sequence[str]:
        """Returns the program and arguments that run the command after them confined."""

    def jvm_prefix(self, policy: Policy) -> Sequence[str]:
        """Returns the same for the helper's JVM, or nothing if its options confine it."""

    def jvm_options(self, policy: Policy, tools: Path) -> Sequence[str]:
        """`tools` is the folder of the JDK's programs."""

    def environment(self, policy: Policy) -> dict[str, str]:
        """Returns the variables to add for a command."""

    def after_command(self, policy: Policy, read_denials: bool) -> None:
        """Ends a command's processes and fills the journals, unless the program of its prefix does so."""
