"""Runs commands and the helper's JVM under the supervisor."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

import bugsieve
from bugsieve.execution.confinement.build_caches import private_gradle_home
from bugsieve.execution.confinement.policy import Policy

_SUPERVISOR = (
    "import sys; sys.path.append(sys.argv.pop(1)); "
    "from bugsieve.execution.confinement.linux.supervisor import main; main()"
)


class LinuxSandbox:
    def __init__(self, mechanism: str) -> None:
        """`mechanism` is `namespaces` or `landlock`."""
        self._mechanism = mechanism

    def command_prefix(self, policy: Policy) -> Sequence[str]:
        packages = str(Path(bugsieve.__file__).parent.parent)
        return sys.executable, "-I", "-S", "-c", _SUPERVISOR, packages, json.dumps(policy), self._mechanism

    def jvm_prefix(self, policy: Policy) -> Sequence[str]:
        return self.command_prefix(policy)

    def jvm_options(self, policy: Policy, tools: Path) -> Sequence[str]:
        return ()

    def environment(self, policy: Policy) -> dict[str, str]:
        return {} if self._mechanism == "namespaces" else private_gradle_home(Path(policy.temporary))

    def after_command(self, policy: Policy, read_denials: bool) -> None:
        """The supervisor has done it all."""
