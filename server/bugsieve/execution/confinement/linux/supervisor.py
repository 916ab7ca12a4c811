"""Starts a command confined, judges its system calls, and ends all its processes with it.

Read-only mounts, namespaces and Landlock are the walls. The supervisor names what a run was denied, and
closes their gaps: Unix sockets, and without namespaces also ports, signals and file attributes.
"""

import errno
import json
import os
import signal
import struct
import sys
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import NoReturn

from bugsieve.execution.confinement.linux import landlock, namespaces, seccomp
from bugsieve.execution.confinement.linux.files import DEVICES, SHARED_FOLDERS, Files
from bugsieve.execution.confinement.linux.libc import call
from bugsieve.execution.confinement.linux.processes import SIGNAL_ARGUMENT, check_signal, end_descendants
from bugsieve.execution.confinement.linux.sockets import SOCKET_CALLS, Sockets
from bugsieve.execution.confinement.policy import Policy

_SET_PDEATHSIG, _SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS = 1, 36, 38
_CAPABILITY_VERSION = 0x20080522
_KEPT_CAPABILITIES = 0x40B
"""CHOWN, DAC_OVERRIDE, FOWNER and NET_BIND_SERVICE, on which a build that runs as root may rely."""
_CANNOT_RUN, _SIGNALLED = 126, 128
_AWAITED = {signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP}


def _append(descriptor: int, text: str) -> None:
    os.write(descriptor, os.fsencode(text) + b"\0")


def _drop_privileges() -> None:
    call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    header = struct.pack("Ii", _CAPABILITY_VERSION, 0)
    try:
        call("capset", header, struct.pack("6I", _KEPT_CAPABILITIES, _KEPT_CAPABILITIES, 0, 0, 0, 0))
    except PermissionError:  # it does not have even those
        call("capset", header, struct.pack("6I", 0, 0, 0, 0, 0, 0))


def _wait_for(child: int) -> int | None:
    """Returns the child's exit status, or None once this process is told to stop."""
    while signal.sigwait(_AWAITED) == signal.SIGCHLD:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == child:
                status = os.waitstatus_to_exitcode(ended[1])
                return status if status >= 0 else _SIGNALLED - status
    return None


class Supervisor:
    def __init__(self, policy: Policy, isolated: bool) -> None:
        """It opens what it needs of the machine now, before the namespaces hide it."""
        self._policy, self._isolated = policy, isolated
        self._denials, self._changes, self._strays = (
            os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
            for path in (policy.denials, policy.changes, os.devnull if isolated else policy.strays)
        )
        self._machine_processes, self._parent = os.open("/proc", os.O_PATH), str(os.getppid())

    def _judge(self, files: Files, sockets: Sockets, request: seccomp.SystemCall) -> int | None:
        try:
            if request.name in SIGNAL_ARGUMENT:
                check_signal(request, self._machine_processes)
            elif request.name not in SOCKET_CALLS:
                files.check(request)
            elif request.name == "bind" or not self._policy.fetching:
                sockets.check(request)
        except seccomp.DeniedError as denial:
            if denial.what:
                _append(self._denials, denial.what)
            return denial.number
        except (OSError, ValueError, OverflowError, struct.error):  # arguments that cannot be read
            return errno.EACCES
        return None

    def _start(self, command: list[str], writable: list[str], files: Files) -> int:
        """Restrictions apply to one thread and its children, so a thread of its own starts the command."""
        sockets = Sockets(files, self._machine_processes, self._parent)
        results: SimpleQueue[tuple[int, int] | OSError] = SimpleQueue()

        def restrict_and_spawn() -> None:
            try:
                _drop_privileges()
                if landlock.is_available():
                    landlock.restrict([*writable, *SHARED_FOLDERS, *DEVICES])
                listener = seccomp.install()
                defaults = signal.SIGPIPE, signal.SIGXFSZ  # which Python ignores
                child = os.posix_spawnp(
                    command[0], command, os.environ, setsid=True, setsigmask=(), setsigdef=defaults
                )
                results.put((listener, child))
            except OSError as error:
                results.put(error)

        Thread(target=restrict_and_spawn).start()
        if isinstance(result := results.get(), OSError):
            raise result
        Thread(target=seccomp.serve, args=(result[0], partial(self._judge, files, sockets))).start()
        return result[1]

    def run(self, command: list[str]) -> int:
        policy, folder = self._policy, os.getcwd()
        call("prctl", _SET_PDEATHSIG, signal.SIGTERM, 0, 0, 0)
        call("prctl", _SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        if self._isolated:
            writable = namespaces.mount_view(policy)
            os.chdir(folder)  # onto the new mount
        else:
            writable = [policy.copy, policy.temporary, *(policy.caches if policy.fetching else ())]
        files = Files(policy, writable, partial(_append, self._changes), partial(_append, self._strays))
        status = _wait_for(self._start(command, writable, files))
        end_descendants()
        return _SIGNALLED + signal.SIGTERM if status is None else status


def _launch(policy: Policy, isolated: bool, command: list[str]) -> int:
    signal.pthread_sigmask(signal.SIG_BLOCK, _AWAITED)
    supervisor = Supervisor(policy, isolated)
    if isolated:
        namespaces.unshare(policy)
    elif not landlock.is_available():
        raise OSError("Landlock is missing or older than Linux 5.19's")
    if not (child := os.fork()):
        return supervisor.run(command)
    while (status := _wait_for(child)) is None:
        os.kill(child, signal.SIGTERM)
    return status


def main() -> NoReturn:
    """The arguments are the policy in JSON, `namespaces` or `landlock`, and the command."""
    try:
        status = _launch(Policy(*json.loads(sys.argv[1])), sys.argv[2] == "namespaces", sys.argv[3:])
    except OSError as error:
        print(error, file=sys.stderr, flush=True)
        status = _CANNOT_RUN
    os._exit(status)  # the thread that judges never ends
