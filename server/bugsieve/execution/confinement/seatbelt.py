"""Confinement on macOS, by a Seatbelt profile for sandbox-exec(1). In a profile, the last match decides."""

import json
import os
import re
import subprocess
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from bugsieve.execution import keeper
from bugsieve.execution.confinement.build_caches import private_gradle_home
from bugsieve.execution.confinement.journal import add_entry
from bugsieve.execution.confinement.jvm_guard import agent_options
from bugsieve.execution.confinement.policy import Policy

_SHARED_FOLDER = Path("/private/tmp")
_ALWAYS_WRITABLE = (
    r'(regex #"^/dev/(null|zero|u?random|stdout|stderr|fd/[0-9]+)$" #"/\.(java|attach)_pid[0-9]+")'
)
_RESOLVER = '(remote unix-socket (path-literal "/private/var/run/mDNSResponder"))'
_IPV4_ONLY = "-Djava.net.preferIPv4Stack=true"
"""Seatbelt's `localhost` does not match ::ffff:127.0.0.1, which the JVM would otherwise use."""
_SERVER = re.compile(
    r"^(?:tcp\S* +\d+ +\d+ +\S+\.(\d+) .*LISTEN|udp\S* +\d+ +\d+ +\S+\.(\d+) )", re.MULTILINE
)
_VIOLATION = re.compile(r"deny\(\d+\) (file-write\S*|network-outbound|signal) ?(.*)")


def served_ports(netstat: str) -> list[int]:
    """Returns the ports that have a server, from the output of `netstat -an`."""
    return sorted({int(tcp or udp) for tcp, udp in _SERVER.findall(netstat)})


def violations(log: str) -> list[str]:
    """Returns what was denied, from the output of `log show`."""
    found = []
    for operation, target in _VIOLATION.findall(log):
        if operation == "signal":
            found.append(f"a process {target}".strip())
        elif operation == "network-outbound" and target.startswith("/"):
            found.append(f"the socket {target}")
        else:
            found.append(target.removeprefix("remote:"))
    return found


def _subpaths(paths: Iterable[str]) -> list[str]:
    return [f"(subpath {json.dumps(path, ensure_ascii=False)})" for path in paths]


def profile(policy: Policy, shared: Sequence[str], ports: Sequence[int], tag: str) -> str:
    """`shared` lists what /tmp held before the search, and `ports` what was served before the run."""
    logged = f'(with message "{tag}")'
    own = _subpaths([policy.copy, policy.temporary, *(policy.caches if policy.fetching else ())])
    rules = [
        "(version 1)",
        "(allow default)",
        "(deny appleevent-send lsopen job-creation)",  # each would start a process outside the sandbox
        f"(deny signal {logged})",
        "(allow signal (target same-sandbox))",
        f"(deny file-write* {logged})",
        f'(allow file-write* (regex #"^{_SHARED_FOLDER}/"))',
        *(f"(deny file-write* {path} {logged})" for path in _subpaths(shared)),
        f"(allow file-write* {' '.join(own)} {_ALWAYS_WRITABLE})",
    ]
    if not policy.fetching:
        rules += [
            f"(deny network-outbound {logged})",
            f'(allow network-outbound (remote ip "localhost:*") {_RESOLVER})',
            r'(allow network-outbound (remote unix-socket (path-regex #"/\.java_pid[0-9]+$")))',
            *(f"(allow network-outbound (remote unix-socket {path}))" for path in own),
            *(f'(deny network-outbound (remote ip "localhost:{port}") {logged})' for port in ports),
        ]
    return "\n".join(rules)


def _output(*command: str) -> str:
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).stdout.decode(
        errors="replace"
    )


class Seatbelt:
    def __init__(self, tag: str) -> None:
        """`tag` marks this search's violations in the system's log."""
        self._tag, self._runs, self._started = tag, 0, ""
        self._shared = [str(path) for path in _SHARED_FOLDER.iterdir()]

    def command_prefix(self, policy: Policy) -> Sequence[str]:
        self._runs += 1
        self._started = time.strftime("%Y-%m-%d %H:%M:%S")
        ports = served_ports(_output("/usr/sbin/netstat", "-an"))
        return (
            "/usr/bin/sandbox-exec",
            "-p",
            profile(policy, self._shared, ports, f"{self._tag}-{self._runs}."),
        )

    def jvm_prefix(self, policy: Policy) -> Sequence[str]:
        return self.command_prefix(policy)

    def jvm_options(self, policy: Policy, tools: Path) -> Sequence[str]:
        """The guard inside the JVM fills the journals, which is far quicker than the system's log."""
        return _IPV4_ONLY, *agent_options(policy, tools, allow_processes=True)

    def environment(self, policy: Policy) -> dict[str, str]:
        java = f'{os.environ.get("JAVA_TOOL_OPTIONS", "")} {_IPV4_ONLY} "-Djava.io.tmpdir={policy.temporary}"'
        return {"JAVA_TOOL_OPTIONS": java.strip(), **private_gradle_home(Path(policy.temporary))}

    def after_command(self, policy: Policy, read_denials: bool) -> None:
        keeper.end_processes(os.path.dirname(policy.temporary))
        add_entry(policy.changes, policy.copy)
        if read_denials:
            predicate = f'eventMessage CONTAINS "{self._tag}-{self._runs}."'
            log = _output("/usr/bin/log", "show", "--start", self._started, "--predicate", predicate)
            for what in violations(log):
                add_entry(policy.denials, what)
