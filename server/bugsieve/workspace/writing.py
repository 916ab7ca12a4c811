"""Writes a patch into the user's files: all or none, each with its owner, links and attributes."""

import os
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

from bugsieve.errors import InputError
from bugsieve.workspace.patches import Patch, Reader, file_edits


def _overwrite(path: Path, data: bytes) -> None:
    with path.open("r+b") as file:
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())


def _metadata(path: Path) -> object:
    status = path.stat()
    attributes = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    return status.st_uid, status.st_gid, status.st_mode, status.st_nlink, attributes


def _copy_metadata(path: Path, twin: Path) -> bool:
    """Returns True if the twin now differs from the file in nothing but its content and its times."""
    if not hasattr(os, "listxattr"):
        return False
    try:
        os.chown(twin, path.stat().st_uid, path.stat().st_gid)
        shutil.copystat(path, twin)
        os.utime(twin)
        return _metadata(twin) == _metadata(path)
    except OSError:
        return False


def write_source(path: Path, old: bytes, new: bytes) -> None:
    """Swaps in a finished twin of the file, so that a crash cannot leave half of it.

    A file that a twin cannot stand in for, such as one with a hard link, is written in place. The twin then
    holds the whole text until that is done.
    """
    folder = path.parent if os.access(path.parent, os.W_OK) else None
    handle, name = tempfile.mkstemp(dir=folder, prefix=f".bugsieve-{path.stem}-")
    os.close(handle)
    twin = Path(name)
    try:
        _overwrite(twin, new)
        if folder and _copy_metadata(path, twin):
            os.replace(twin, path)
            return
        try:
            _overwrite(path, new)
        except BaseException:
            _overwrite(path, old)
            raise
    finally:
        twin.unlink(missing_ok=True)


def write_patch(patch: Patch, read: Reader) -> None:
    versions = [(file, file.edited(edits)) for file, edits in file_edits(patch, read).items()]
    for file, _ in versions:
        if not os.access(file.path, os.W_OK):
            raise InputError(f"{file.path}: read-only")
    with ExitStack() as rollback:
        for old, new in versions:
            write_source(old.path, old.saved, new.saved)
            rollback.callback(write_source, old.path, new.saved, old.saved)
        rollback.pop_all()
