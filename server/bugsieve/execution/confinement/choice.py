"""Chooses the strongest confinement that works on this machine."""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import bugsieve
from bugsieve.errors import ConfinementError
from bugsieve.execution.confinement.policy import Policy
from bugsieve.execution.confinement.sandbox import Sandbox

LINUX_MECHANISMS = "namespaces", "landlock"
_SUPERVISOR = (
    "import sys; sys.path.append(sys.argv.pop(1)); "
    "from bugsieve.execution.confinement.linux.supervisor import main; main()"
)


class LinuxSandbox(Sandbox):
    lists_changes = True

    def __init__(self, mechanism: str) -> None:
        self.mechanism = mechanism
        self.overlays_caches = mechanism == "namespaces"

    def command_prefix(self, policy: Policy) -> Sequence[str]:
        packages = str(Path(bugsieve.__file__).parent.parent)
        return sys.executable, "-I", "-S", "-c", _SUPERVISOR, packages, json.dumps(policy), self.mechanism


def _failure(sandbox: Sandbox, policy: Policy) -> str:
    """Returns why the sandbox cannot run a command that writes a temporary file, or nothing if it can."""
    tried = subprocess.run(
        [*sandbox.command_prefix(policy), "/bin/sh", "-c", ": > .probe"],
        cwd=policy.temporary,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    return (tried.stderr.strip().splitlines() or ["it failed"])[-1] if tried.returncode else ""


def choose_sandbox(policy: Policy) -> Sandbox:
    reasons = []
    if sys.platform == "linux":
        for mechanism in LINUX_MECHANISMS:
            if not (failure := _failure(sandbox := LinuxSandbox(mechanism), policy)):
                return sandbox
            reasons.append(f"{mechanism}: {failure}")
    raise ConfinementError(f"nothing can confine the tests on this system ({'; '.join(reasons)})")
