"""Holds chosen system calls of a run until a supervisor has judged them. See seccomp_unotify(2)."""

import ctypes
import errno
import fcntl
import os
import struct
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from bugsieve.execution.confinement.linux.libc import call

_NUMBERS = {  # on x86-64, and on AArch64 where it has the call
    "open": (2, None), "openat": (257, 56), "creat": (85, None), "truncate": (76, 45),
    "mkdir": (83, None), "mkdirat": (258, 34), "mknod": (133, None), "mknodat": (259, 33),
    "unlink": (87, None), "unlinkat": (263, 35), "rmdir": (84, None),
    "rename": (82, None), "renameat": (264, 38), "renameat2": (316, 276),
    "link": (86, None), "linkat": (265, 37), "symlink": (88, None), "symlinkat": (266, 36),
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53),
    "chown": (92, None), "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54),
    "utime": (132, None), "utimes": (235, None), "futimesat": (261, None), "utimensat": (280, 88),
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16), "ioctl": (16, 29),
    "bind": (49, 200), "connect": (42, 203), "sendto": (44, 206),
    "sendmsg": (46, 211), "sendmmsg": (307, 269),
    "kill": (62, 129), "tkill": (200, 130), "tgkill": (234, 131),
    "rt_sigqueueinfo": (129, 138), "rt_tgsigqueueinfo": (297, 240),
}  # fmt: skip
_MACHINES = {"x86_64": (0, 0xC000003E, 317), "aarch64": (1, 0xC00000B7, 277)}
"""The column of _NUMBERS, the AUDIT_ARCH constant, and the number of seccomp(2)."""
_UNSUPPORTED = 424, 425, 437, 452
"""pidfd_send_signal, io_uring_setup, openat2 and fchmodat2. Programs fall back on the older calls."""
_FIRST_UNKNOWN = 463
"""From setxattrat on. A call that is newer than this table might change files unseen."""
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_FS_IOC_SETFLAGS = 0x40086602

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_ALLOW, _NOTIFY, _NO_SUCH_CALL = 0x7FFF0000, 0x7FC00000, 0x50000 | errno.ENOSYS
_NUMBER_OFFSET, _MACHINE_OFFSET, _ARGUMENTS_OFFSET = 0, 4, 16
_CONDITIONS = {
    "open": (1, _IF_ANY_BIT, _WRITE_FLAGS),
    "openat": (2, _IF_ANY_BIT, _WRITE_FLAGS),
    "ioctl": (1, _IF_EQUAL, _FS_IOC_SETFLAGS),
}
"""These calls are held only if that argument passes the test, so reading costs nothing."""
_SET_MODE_FILTER, _NEW_LISTENER, _WAIT_KILLABLE = 1, 0x8, 0x20
_RECEIVE, _SEND, _CONTINUE = 0xC0502100, 0xC0182101, 1
_NOTIFICATION, _RESPONSE = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")
_PATH_MAX = 4096


class DeniedError(Exception):
    """The call is not made, and returns this error number, or success for 0."""

    def __init__(self, number: int, what: str = "") -> None:
        self.number = number
        self.what = what
        """What to tell the user. It is empty if the call is harmless, or would have failed anyway."""


class SystemCall(NamedTuple):
    name: str
    thread: int
    arguments: list[int]

    def integer(self, index: int) -> int:
        return ctypes.c_int(self.arguments[index]).value

    def read(self, address: int, size: int) -> bytes:
        memory = os.open(f"/proc/{self.thread}/mem", os.O_RDONLY)
        try:
            return os.pread(memory, size, address)
        finally:
            os.close(memory)

    def string(self, index: int) -> str:
        address = self.arguments[index]
        return os.fsdecode(self.read(address, _PATH_MAX).partition(b"\0")[0]) if address else ""


def _machine() -> tuple[dict[int, str], int, int]:
    if (name := os.uname().machine) not in _MACHINES:
        raise OSError(errno.ENOSYS, f"the system calls of {name} are not known")
    column, audit, seccomp = _MACHINES[name]
    return {number: name for name, row in _NUMBERS.items() if (number := row[column])}, audit, seccomp


def _instruction(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)


def _when(test: int, value: int, body: list[bytes]) -> list[bytes]:
    return [_instruction(test, value, skip_if_false=len(body)), *body]


def install() -> int:
    """Filters the calling thread and its children. Returns the descriptor to pass to `serve`."""
    names, audit, seccomp = _machine()
    allow, notify, refuse = (_instruction(_RETURN, action) for action in (_ALLOW, _NOTIFY, _NO_SUCH_CALL))
    program = [_instruction(_LOAD, _MACHINE_OFFSET), _instruction(_IF_EQUAL, audit, skip_if_true=1), refuse]
    program += [_instruction(_LOAD, _NUMBER_OFFSET), *_when(_IF_AT_LEAST, _FIRST_UNKNOWN, [refuse])]
    for number in _UNSUPPORTED:
        program += _when(_IF_EQUAL, number, [refuse])
    for number, name in names.items():
        body = [notify]
        if name in _CONDITIONS:
            index, test, value = _CONDITIONS[name]
            body = [_instruction(_LOAD, _ARGUMENTS_OFFSET + 8 * index), *_when(test, value, body), allow]
        program += _when(_IF_EQUAL, number, body)
    program.append(allow)
    code = ctypes.create_string_buffer(b"".join(program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    with suppress(OSError):  # since Linux 5.19, a signal need not interrupt a held call
        return call("syscall", seccomp, _SET_MODE_FILTER, _NEW_LISTENER | _WAIT_KILLABLE, header)
    return call("syscall", seccomp, _SET_MODE_FILTER, _NEW_LISTENER, header)


def serve(listener: int, judge: Callable[[SystemCall], int | None]) -> None:
    """Answers held calls for ever. `judge` returns None to let one through, or else its error number."""
    names = _machine()[0]
    while True:
        with suppress(FileNotFoundError, InterruptedError):  # the caller was killed or interrupted
            fcntl.ioctl(listener, _RECEIVE, received := bytearray(_NOTIFICATION.size))
            key, thread, _, number, _, _, *arguments = _NOTIFICATION.unpack(received)
            error = judge(SystemCall(names[number], thread, arguments))
            response = _RESPONSE.pack(key, 0, -(error or 0), _CONTINUE if error is None else 0)
            fcntl.ioctl(listener, _SEND, bytearray(response))
