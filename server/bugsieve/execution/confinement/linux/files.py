"""Judges the system calls that change files."""

import errno
import os
import re
from collections.abc import Callable, Iterable
from enum import Enum, auto

from bugsieve.execution.confinement.linux.libc import call
from bugsieve.execution.confinement.linux.seccomp import DeniedError, SystemCall
from bugsieve.execution.confinement.policy import Policy

SHARED_FOLDERS = [
    os.path.realpath(folder) for folder in ("/tmp", "/var/tmp", "/dev/shm") if os.path.isdir(folder)
]
DEVICES = [f"/dev/{name}" for name in ("null", "zero", "full", "random", "urandom", "tty")]
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _AT_SYMLINK_FOLLOW = -100, 0x100, 0x400
_OWN_PROCESS = re.compile(r"^/proc/(?:thread-)?self(?=/)")
_OWN_DESCRIPTOR = re.compile(r"^/dev/(?:fd/(\d+)|stdin$|stdout$|stderr$)")
_NOT_A_FILE = re.compile(r"/proc/\d+/(?:task/\d+/)?fd/\w+:|/memfd:")


class Use(Enum):
    MAKE = auto()
    REMOVE = auto()
    REPLACE = auto()
    WRITE = auto()
    """It follows a link, and makes the file if there is none."""
    CHANGE = auto()
    CHANGE_LINK = auto()


_FILES_BY_CALLS: dict[str, list[tuple[Use, int | None, int | None]]] = {
    "open creat": [(Use.WRITE, None, 0)],
    "openat": [(Use.WRITE, 0, 1)],
    "mkdir mknod": [(Use.MAKE, None, 0)],
    "mkdirat mknodat": [(Use.MAKE, 0, 1)],
    "symlink": [(Use.MAKE, None, 1)],
    "symlinkat": [(Use.MAKE, 1, 2)],
    "unlink rmdir": [(Use.REMOVE, None, 0)],
    "unlinkat": [(Use.REMOVE, 0, 1)],
    "rename": [(Use.REMOVE, None, 0), (Use.REPLACE, None, 1)],
    "renameat renameat2": [(Use.REMOVE, 0, 1), (Use.REPLACE, 2, 3)],
    "link": [(Use.CHANGE_LINK, None, 0), (Use.MAKE, None, 1)],
    "linkat": [(Use.CHANGE_LINK, 0, 1), (Use.MAKE, 2, 3)],
    "truncate chmod chown utime utimes setxattr removexattr": [(Use.CHANGE, None, 0)],
    "lchown lsetxattr lremovexattr": [(Use.CHANGE_LINK, None, 0)],
    "fchmodat fchownat futimesat utimensat": [(Use.CHANGE, 0, 1)],
    "fchmod fchown fsetxattr fremovexattr ioctl": [(Use.CHANGE, 0, None)],
}
"""For each file of a call: its use, and the arguments that hold a folder's descriptor and a path."""
_OPERANDS = {name: files for names, files in _FILES_BY_CALLS.items() for name in names.split()}


def _use(request: SystemCall, usual: Use) -> Use:
    """Returns the use as the call's flags modify it."""
    if request.name in ("open", "openat"):
        flags = request.arguments[1 if request.name == "open" else 2]
        if not flags & os.O_CREAT:
            return Use.CHANGE
        return Use.MAKE if flags & os.O_EXCL else Use.WRITE
    if request.name in ("utimensat", "fchownat"):
        flags = request.arguments[3 if request.name == "utimensat" else 4]
        return Use.CHANGE_LINK if flags & _AT_SYMLINK_NOFOLLOW else usual
    if request.name == "linkat" and usual is Use.CHANGE_LINK and request.arguments[4] & _AT_SYMLINK_FOLLOW:
        return Use.CHANGE
    return usual


def resolve(thread: int, path: str, follow: bool = True, folder: int = _AT_FDCWD) -> str:
    """Returns the real path that the thread means. `follow` is about a link at the path's end."""
    if found := _OWN_DESCRIPTOR.match(path):
        number = found[1] or ("/dev/stdin", "/dev/stdout", "/dev/stderr").index(path)
        path = f"/proc/self/fd/{number}{path[found.end() :]}"
    start = f"/proc/{thread}/cwd" if folder == _AT_FDCWD else f"/proc/{thread}/fd/{folder}"
    whole = os.path.join(start, _OWN_PROCESS.sub(f"/proc/{thread}", path))
    parent, name = os.path.split(whole)
    if follow or name in ("", ".", ".."):
        return os.path.realpath(whole)
    return os.path.join(os.path.realpath(parent), name)


def _is_beneath(path: str, folder: str) -> bool:
    return path == folder or path.startswith(f"{folder}/")


def _usual_error(path: str, use: Use) -> int:
    """Returns the error that the call would meet even unconfined, or 0."""
    exists = os.path.lexists(path)
    if exists and use is Use.MAKE:
        return errno.EEXIST
    if not exists and use in (Use.REMOVE, Use.CHANGE, Use.CHANGE_LINK):
        return errno.ENOENT
    try:
        call("access", path if exists and use in (Use.WRITE, Use.CHANGE) else os.path.dirname(path), os.W_OK)
    except OSError as error:
        return 0 if error.errno == errno.EROFS else error.errno or 0
    return 0


class Files:
    def __init__(
        self,
        policy: Policy,
        writable: Iterable[str],
        on_change: Callable[[str], None],
        on_stray: Callable[[str], None],
    ) -> None:
        """`on_stray` is told each entry that the run adds to a shared folder such as /tmp, and then owns."""
        self._policy, self._writable = policy, set(writable)
        self._on_change, self._on_stray = on_change, on_stray

    def is_own(self, path: str) -> bool:
        while path not in self._writable and path != "/":
            path = os.path.dirname(path)
        return path in self._writable

    def check(self, request: SystemCall) -> None:
        for usual, folder, path in _OPERANDS[request.name]:
            use = _use(request, usual)
            name = "" if path is None else request.string(path)
            descriptor = _AT_FDCWD if folder is None else request.integer(folder)
            self.check_path(resolve(request.thread, name, use in (Use.WRITE, Use.CHANGE), descriptor), use)

    def check_path(self, path: str, use: Use) -> None:
        if use in (Use.WRITE, Use.CHANGE) and (path in DEVICES or _NOT_A_FILE.match(path)):
            return
        if self.is_own(path):
            for folder in self._policy.copy, self._policy.root:
                if _is_beneath(path, folder):
                    self._on_change(self._policy.copy + path[len(folder) :])
                    break
        elif error := _usual_error(path, use):
            raise DeniedError(error)
        elif os.path.dirname(path) in SHARED_FOLDERS and not os.path.lexists(path):
            self._writable.add(path)
            self._on_stray(path)
        else:
            raise DeniedError(errno.EACCES, path)
