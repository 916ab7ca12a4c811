"""Runs test commands in a sandbox, and lets their build fetch its dependencies once."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from bugsieve.execution.confinement.build_caches import absent_caches, cache_folders, lacks_dependencies
from bugsieve.execution.confinement.journal import refuse_denials, take_denials
from bugsieve.execution.confinement.policy import Policy
from bugsieve.execution.confinement.sandbox import Sandbox
from bugsieve.execution.keeper import remove_strays
from bugsieve.execution.processes import CommandResult, Shell

_FETCH_SECONDS, _DAEMON_START_SECONDS = 1800, 60
_BUILD_DAEMON = re.compile(r"\.GradleDaemon\b|Gradle Worker Daemon|\.KotlinCompileDaemon\b")
"""These run no tests themselves and take many seconds to start, so the next run may use them."""


class ConfinedCommands:
    def __init__(self, sandbox: Sandbox, policy: Policy, environment: Mapping[str, str]) -> None:
        self._sandbox, self._policy = sandbox, policy
        # With a list of its own, Gradle does not look for the daemons that the user's builds left.
        gradle = (
            f'{environment.get("GRADLE_OPTS", "")} "-Dorg.gradle.daemon.registry.base={policy.temporary}"'
        )
        self._environment = {**environment, "GRADLE_OPTS": gradle}
        self._shell: Shell | None = None

    def run(self, command: str | Sequence[str], folder: Path, seconds: float) -> CommandResult:
        return self._run(command, folder, seconds, self._policy_for(command), is_original=False)

    def run_original(self, command: str | Sequence[str], folder: Path, seconds: float) -> CommandResult:
        policy, journal = self._policy_for(command), Path(self._policy.denials)
        result, denied = self._run(command, folder, seconds, policy), take_denials(journal)
        absent = absent_caches(policy.caches, denied)
        if absent or (denied and result.status and lacks_dependencies(result.output)):
            for cache in absent:
                os.makedirs(cache, exist_ok=True)
            self.close()
            self._run(command, folder, _FETCH_SECONDS, policy._replace(fetching=True))
            refuse_denials(take_denials(journal))
            result, denied = self._run(command, folder, seconds, policy), take_denials(journal)
        refuse_denials(denied)
        return result

    def _policy_for(self, command: str | Sequence[str]) -> Policy:
        text = command if isinstance(command, str) else " ".join(command)
        return self._policy._replace(caches=cache_folders(Path(self._policy.root), text))

    def _run(
        self,
        command: str | Sequence[str],
        folder: Path,
        seconds: float,
        policy: Policy,
        is_original: bool = True,
    ) -> CommandResult:
        is_cold = not self._shell
        if not self._shell:
            prefix = self._sandbox.command_prefix(policy)
            self._shell = Shell(
                prefix, Path(policy.copy), self._environment | self._sandbox.environment(policy)
            )
        is_reusable = False
        try:
            self._shell.start(command, folder)
            result = self._shell.result(seconds)
            # The limit is that of a warm daemon. Held to it, each run would end the daemon that it started.
            if (
                is_cold
                and result.status is None
                and any(map(_BUILD_DAEMON.search, self._shell.background_commands()))
            ):
                result = self._shell.result(seconds + _DAEMON_START_SECONDS)
            self._sandbox.after_command(policy, read_denials=is_original or result.status == 0)
            if result.status is not None and not policy.fetching:
                left = self._shell.background_commands()
                is_reusable = bool(left) and all(map(_BUILD_DAEMON.search, left))
        finally:
            if not is_reusable:
                self.close()
        return result

    def close(self) -> None:
        """Ends whatever the last command left running."""
        if self._shell:
            self._shell.close()
            self._shell = None
            remove_strays(os.path.dirname(self._policy.strays))
