"""Gives a run its own processes and network, and a view of the files in which little is writable."""

import fcntl
import os
import socket
import stat
import struct
from contextlib import suppress

from bugsieve.execution.confinement.linux.files import SHARED_FOLDERS
from bugsieve.execution.confinement.linux.libc import call
from bugsieve.execution.confinement.policy import Policy

_NEW_MOUNT, _NEW_UTS, _NEW_IPC = 0x20000, 0x4000000, 0x8000000
_NEW_USER, _NEW_PID, _NEW_NET = 0x10000000, 0x20000000, 0x40000000
_MS_RDONLY, _MS_NOSUID_NODEV_NOEXEC, _MS_BIND, _MS_REC, _MS_PRIVATE = 0x1, 0xE, 0x1000, 0x4000, 0x40000
_MOUNT_SETATTR, _AT_FDCWD, _AT_RECURSIVE = 442, -100, 0x8000
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 0x1
_LARGEST_COPIED_FILE, _MOST_COPIED_BYTES = 1 << 20, 16 << 20
_JVM_FILES = ("hsperfdata_", ".java_pid", ".attach_pid")
"""These are named after process ids, which mean something else in the new namespace."""


def unshare(policy: Policy) -> None:
    """Moves this process to new namespaces, under the same user. Its next child is process 1 there."""
    user, group = os.geteuid(), os.getegid()
    network = 0 if policy.fetching else _NEW_NET
    call("unshare", _NEW_USER | _NEW_MOUNT | _NEW_PID | _NEW_IPC | _NEW_UTS | network)
    for name, text in (
        ("setgroups", "deny"),
        ("uid_map", f"{user} {user} 1"),
        ("gid_map", f"{group} {group} 1"),
    ):
        with open(f"/proc/self/{name}", "w") as file:
            file.write(text)
    if network:
        socket.sethostname("localhost")  # the machine's name may stand for an address that is gone
        with socket.socket() as probe:
            fcntl.ioctl(probe, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))


def _pin(path: str) -> str:
    """Returns a name for the folder that still works once another mount hides it."""
    return f"/proc/self/fd/{os.open(path, os.O_PATH)}"


def _set_attributes(path: str, flags: int, add: int = 0, clear: int = 0, propagation: int = 0) -> None:
    attributes = struct.pack("4Q", add, clear, propagation, 0)
    call("syscall", _MOUNT_SETATTR, _AT_FDCWD, path, flags, attributes, len(attributes))


def _bind_writable(source: str, target: str) -> None:
    call("mount", source, target, None, _MS_BIND | _MS_REC, None)
    _set_attributes(target, 0, clear=_MS_RDONLY)


def _make_private(folder: str) -> list[str]:
    """Replaces a folder such as /tmp by a throw-away one, in which the old entries show read-only.

    Small files are copied instead, since a test often writes the file that its last run left. Returns those.
    """
    real, copied, room = _pin(folder), [], _MOST_COPIED_BYTES
    call("mount", "tmpfs", folder, "tmpfs", 0, "mode=1777")
    for entry in os.scandir(real):
        target = os.path.join(folder, entry.name)
        with suppress(OSError):  # it is gone, or is another user's
            status = entry.stat(follow_symlinks=False)
            if entry.name.startswith(_JVM_FILES):
                continue
            if entry.is_symlink():
                os.symlink(os.readlink(entry), target)
            elif entry.is_file() and status.st_size <= min(room, _LARGEST_COPIED_FILE):
                room -= status.st_size
                with open(entry, "rb") as old, open(target, "wb") as new:
                    new.write(old.read())
                os.chmod(target, stat.S_IMODE(status.st_mode))
                copied.append(target)
            else:
                (os.mkdir if entry.is_dir() else os.mknod)(target)
                call("mount", entry.path, target, None, _MS_BIND | _MS_REC, None)
    return copied


def _overlay(folder: str) -> None:
    """Makes the folder writable through a layer in memory, which ends with the run."""
    lower = _pin(folder)
    call("mount", "tmpfs", folder, "tmpfs", 0, None)
    layers = _pin(folder)
    os.mkdir(f"{layers}/upper")
    os.mkdir(f"{layers}/work")
    options = f"lowerdir={lower},upperdir={layers}/upper,workdir={layers}/work,userxattr"
    try:
        call("mount", "overlay", folder, "overlay", 0, options)
    except OSError:
        call("umount2", folder, 2)  # MNT_DETACH
        raise


def mount_view(policy: Policy) -> list[str]:
    """Makes all files read-only but the run's own, and returns the paths that stay writable."""
    _set_attributes("/", _AT_RECURSIVE, add=_MS_RDONLY, propagation=_MS_PRIVATE)
    call("mount", "proc", "/proc", "proc", _MS_RDONLY | _MS_NOSUID_NODEV_NOEXEC, None)
    scratch = os.path.dirname(policy.temporary)
    folder, copy = _pin(scratch), _pin(policy.copy)
    writable = [path for folder in SHARED_FOLDERS for path in _make_private(folder)]
    for cache in filter(os.path.isdir, policy.caches):
        with suppress(OSError):  # it stays read-only, as on a file system that cannot be overlaid
            if policy.fetching:
                _bind_writable(cache, cache)
            else:
                _overlay(cache)
            writable.append(cache)
    # With the copy mounted over the project, an absolute path in a script leads to the copy too.
    objects = os.path.join(policy.root, ".git", "objects")
    borrowed = _pin(objects) if os.path.isdir(objects) else None
    _bind_writable(copy, policy.root)
    if borrowed and os.path.isdir(objects):  # the copy's git folder reads the project's objects
        call("mount", borrowed, objects, None, _MS_BIND, None)
    os.makedirs(scratch, exist_ok=True)  # it is hidden by now if it lies in the project
    call("mount", folder, scratch, None, _MS_BIND, None)
    for own in policy.copy, policy.temporary:
        _bind_writable(own, own)
    return [*writable, policy.root, policy.copy, policy.temporary]
