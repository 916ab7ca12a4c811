"""Has the kernel's Landlock module deny the calling thread, and its children, all writes but those given."""

import os
import struct
from collections.abc import Iterable
from contextlib import suppress

from bugsieve.execution.confinement.linux.libc import call

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _RULE_PATH_BENEATH = 1, 1
_WRITE_FILE, _REMOVE_AND_MAKE, _REFER, _TRUNCATE = 0x2, 0x1FF0, 0x2000, 0x4000
_SCOPE_SOCKETS_AND_SIGNALS = 0x3
_TRUNCATE_VERSION, _SCOPE_VERSION = 3, 6
_OLDEST_VERSION = 2
"""Version 1 forbids every move of a file from one folder to another."""


def _version() -> int:
    try:
        return call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        return 0


def is_available() -> bool:
    return _version() >= _OLDEST_VERSION


def restrict(writable: Iterable[str]) -> None:
    version = _version()
    on_files = _WRITE_FILE | (_TRUNCATE if version >= _TRUNCATE_VERSION else 0)
    on_folders = on_files | _REMOVE_AND_MAKE | _REFER
    attributes = struct.pack(
        "3Q", on_folders, 0, _SCOPE_SOCKETS_AND_SIGNALS if version >= _SCOPE_VERSION else 0
    )
    ruleset = call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    for path in writable:
        with suppress(FileNotFoundError):
            handle = os.open(path, os.O_PATH)
            rule = struct.pack("=Qi", on_folders if os.path.isdir(path) else on_files, handle)
            call("syscall", _ADD_RULE, ruleset, _RULE_PATH_BENEATH, rule, 0)
            os.close(handle)
    call("syscall", _RESTRICT_SELF, ruleset, 0)
