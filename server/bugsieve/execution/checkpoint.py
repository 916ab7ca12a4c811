"""A backup of a folder, from which whatever a run changed is put back."""

import os
import shutil
import stat
from collections.abc import Iterable
from pathlib import Path

from bugsieve.cancelling import check_cancelled
from bugsieve.execution.removal import remove

_CHUNK = 1 << 20


def _signature(path: str) -> tuple[int, ...] | None:
    """Returns the mode, and for all but a folder whatever else a change would alter."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISDIR(status.st_mode):
        return (status.st_mode,)
    return status.st_mode, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def copy_file(source: str, target: str, status: os.stat_result) -> None:
    """Keeps the mode and the times. It makes a third of the system calls of `shutil.copy2`."""
    with open(source, "rb", 0) as old, open(target, "xb") as new:
        shutil.copyfileobj(old, new, _CHUNK)
    os.chmod(target, stat.S_IMODE(status.st_mode))
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


class Checkpoint:
    """Files come back with their old times, so that a build finds sources and outputs as they were."""

    def __init__(self, folder: Path, backup: Path) -> None:
        self._folder, self._backup = str(folder), str(backup)
        self._signatures: dict[str, tuple[int, ...]] = {}
        remove(self._backup)
        self._save(self._folder)

    def _backup_of(self, path: str) -> str:
        return self._backup + path[len(self._folder) :]

    def _save(self, path: str) -> None:
        check_cancelled()
        if not (signature := _signature(path)):
            return
        if not stat.S_ISLNK(mode := signature[0]) and not os.access(path, os.R_OK):
            return
        if stat.S_ISDIR(mode):
            os.mkdir(self._backup_of(path))
            for name in os.listdir(path):
                self._save(os.path.join(path, name))
        elif stat.S_ISREG(mode):
            copy_file(path, self._backup_of(path), os.stat(path))
        elif stat.S_ISLNK(mode):
            shutil.copy2(path, self._backup_of(path), follow_symlinks=False)
        else:
            return
        self._signatures[path] = signature

    def restore(self, paths: Iterable[str]) -> None:
        """Puts back these paths of the folder, with all that is beneath them."""
        for path in sorted({self._highest_change(path) for path in paths}):
            self._restore(path)

    def _highest_change(self, path: str) -> str:
        """Returns the first folder on the way to the path that is new or changed, or else the path.

        A run may have turned a folder into a link, which must not be followed.
        """
        reached = self._folder
        for name in Path(path).relative_to(self._folder).parts:
            saved = self._signatures.get(reached)
            if not saved or not stat.S_ISDIR(saved[0]) or _signature(reached) != saved:
                break
            reached = os.path.join(reached, name)
        return reached

    def _restore(self, path: str) -> None:
        saved, current = self._signatures.get(path), _signature(path)
        if saved and stat.S_ISDIR(saved[0]):
            if not current or not stat.S_ISDIR(current[0]):
                remove(path)
                os.mkdir(path)
            if current != saved:
                os.chmod(path, stat.S_IMODE(saved[0]))
            for name in {*os.listdir(path), *os.listdir(self._backup_of(path))}:
                self._restore(os.path.join(path, name))
        elif current != saved:
            remove(path)
            if saved:
                shutil.copy2(self._backup_of(path), path, follow_symlinks=False)
                self._signatures[path] = _signature(path) or saved
