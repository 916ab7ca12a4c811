"""Tracks a working tree by its files' times and sizes, so that only changed files are read again."""

import os
import stat
import time
from hashlib import sha1
from pathlib import Path

import msgspec

from bugsieve.java.source import MAX_SOURCE_BYTES
from bugsieve.localize.index.cache import Cache
from bugsieve.localize.index.documents import is_indexed
from bugsieve.workspace.git import Repository
from bugsieve.workspace.trees import ignored_folders, working_files

_SETTLING_NS = 2_000_000_000
"""A file can change again unseen within its file system's tick, which is this long at most."""

Stamp = tuple[int, int, int]


def content_id(data: bytes) -> str:
    """Returns git's blob id for the content, so that commits and the working tree share cache entries."""
    return sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def _stamp(path: str) -> Stamp:
    try:
        status = os.lstat(path)
    except OSError:
        return 0, 0, -1
    regular = stat.S_ISREG(status.st_mode)
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size if regular else -1


class WorkingTree:
    def __init__(self, root: Path, repository: Repository | None, cache: Cache) -> None:
        self._root = root
        self._repository = repository
        self._cache = cache
        self._key = f"stamps {content_id(os.fsencode(root))}"
        stored = cache.get([self._key]).get(self._key)
        rows = msgspec.msgpack.decode(stored, type=dict[bytes, tuple[Stamp, str]]) if stored else {}
        self._known = {os.fsdecode(path): row for path, row in rows.items()}
        self._watched: dict[str, Stamp] | None = None
        self.blobs: dict[str, str] = {}
        self.oversized: list[str] = []

    def read(self, path: str) -> bytes | None:
        try:
            return (self._root / path).read_bytes()
        except OSError:
            return None

    def is_current(self) -> bool:
        """Returns True if no file or commit has changed since the last `scan` with `watch`."""
        watched = self._watched
        return watched is not None and list(map(_stamp, watched)) == list(watched.values())

    def scan(self, watch: bool) -> None:
        settled = time.time_ns() - _SETTLING_NS
        watched = {folder: _stamp(folder) for folder in self._folders()} if watch else {}
        known, self.blobs, self.oversized = {}, {}, []
        for path in working_files(self._root, use_git=self._repository is not None):
            if not (is_indexed(path) or path.endswith(".gitignore")):
                continue
            stamp = watched[f"{self._root}/{path}"] = _stamp(f"{self._root}/{path}")
            old_stamp, blob = self._known.get(path, (None, ""))
            if stamp[2] > MAX_SOURCE_BYTES:
                self.oversized.append(path)
            elif stamp[2] >= 0 and is_indexed(path):
                if stamp != old_stamp:
                    if (data := self.read(path)) is None:
                        continue
                    blob = content_id(data)
                self.blobs[path] = blob
                if stamp[1] < settled:
                    known[path] = stamp, blob
        if known != self._known:
            self._cache.put(self._key, msgspec.msgpack.encode({os.fsencode(p): r for p, r in known.items()}))
        self._known = known
        self._watched = watched if watch and all(stamp[1] < settled for stamp in watched.values()) else None

    def _folders(self) -> list[str]:
        """Returns the folders whose times change when a file is added or removed, or git moves a branch."""
        folders, tops, ignored = [], [self._root], set()
        if self._repository:
            common = self._repository.common
            folders += [str(common), str(common / "info" / "exclude")]
            tops += [common / "refs" / "heads", common / "reftable", common / "worktrees"]
            ignored = ignored_folders(self._root)
        for top in tops:
            for folder, inner, _ in os.walk(top):
                folders.append(folder)
                inner[:] = [n for n in inner if n != ".git" and os.path.join(folder, n) not in ignored]
        return folders
