"""Chooses the strongest confinement that works on this machine."""

import os
import subprocess
import sys
from pathlib import Path

from bugsieve.execution.confinement.journal import take_entries
from bugsieve.execution.confinement.jvm_guard import JvmGuard
from bugsieve.execution.confinement.linux.sandbox import LinuxSandbox
from bugsieve.execution.confinement.policy import Policy
from bugsieve.execution.confinement.sandbox import Sandbox
from bugsieve.execution.confinement.seatbelt import Seatbelt
from bugsieve.execution.processes import SHELL

LINUX_MECHANISMS: tuple[str, ...] = ("namespaces", "landlock")
_PROBE = "touch inside && ! touch ../outside 2> /dev/null"


def _failure(sandbox: Sandbox, policy: Policy) -> str:
    """Tries a write inside the run's folders and one beside them. Returns what went wrong, if anything."""
    try:
        tried = subprocess.run(
            [*sandbox.command_prefix(policy), SHELL, "-c", _PROBE],
            cwd=policy.temporary,
            env={"PATH": os.environ.get("PATH", "") + os.pathsep + os.defpath},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
    except OSError as error:
        return str(error)
    take_entries(Path(policy.denials))
    return (tried.stderr.strip().splitlines() or ["it does not hold"])[-1] if tried.returncode else ""


def choose_sandbox(policy: Policy) -> Sandbox:
    offered: dict[str, Sandbox] = {}
    if sys.platform == "linux":
        offered = {mechanism: LinuxSandbox(mechanism) for mechanism in LINUX_MECHANISMS}
    elif sys.platform == "darwin":
        offered = {"Seatbelt": Seatbelt(f"bugsieve-{os.urandom(8).hex()}")}
    failures = []
    for name, sandbox in offered.items():
        if not (failure := _failure(sandbox, policy)):
            return sandbox
        failures.append(f"{name}: {failure}")
    return JvmGuard("; ".join(failures) or "it has no sandbox")
