"""Judges the system calls that send signals, and ends what a run leaves behind."""

import errno
import os
import signal
from contextlib import suppress

from bugsieve.execution.confinement.linux.seccomp import DeniedError, SystemCall

SIGNAL_ARGUMENT = {"kill": 1, "tkill": 1, "rt_sigqueueinfo": 1, "tgkill": 2, "rt_tgsigqueueinfo": 2}


def _parent_and_group(process: int) -> tuple[int, int]:
    with open(f"/proc/{process}/stat", "rb") as file:
        _, parent, group, *_ = file.read().rpartition(b")")[2].split()
    return int(parent), int(group)


def _is_descendant(process: int) -> bool:
    """Returns True for a process or thread of the run. Orphans count, as this process adopts them."""
    with suppress(OSError):
        while process := _parent_and_group(process)[0]:
            if process == os.getpid():
                return True
    return False


def descendants() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit() and _is_descendant(int(name))]


def end_descendants() -> None:
    with suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            for process in descendants():
                with suppress(ProcessLookupError):
                    os.kill(process, signal.SIGKILL)
            os.wait()


def _is_own_group(group: int) -> bool:
    for process in descendants():
        with suppress(OSError):
            if _parent_and_group(process)[1] == group:
                return True
    return False


def _was_own(process: int) -> bool:
    """Returns True if the run has its own process ids, and has used this one."""
    with open("/proc/loadavg") as file:
        return os.getpid() == 1 and 1 < process <= int(file.read().split()[-1])


def check_signal(request: SystemCall, machine_processes: int) -> None:
    """`machine_processes` is a descriptor of the machine's own /proc."""
    target = request.integer(0)
    if target == 0 or not request.integer(SIGNAL_ARGUMENT[request.name]):  # signal 0 only asks
        return
    if target == -1:
        raise DeniedError(errno.EPERM, "every process")
    if _is_descendant(target) if target > 0 else _is_own_group(-target):
        return
    if _was_own(abs(target)) or not os.access(str(abs(target)), os.F_OK, dir_fd=machine_processes):
        raise DeniedError(errno.ESRCH)
    raise DeniedError(errno.EPERM, f"process {abs(target)}")
