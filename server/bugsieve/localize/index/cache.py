"""A project's cache on disk, in SQLite. A damaged or unwritable cache only makes the next run slower."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from zlib import crc32

from bugsieve.workspace.folders import cache_folder, path_digest

VERSION = 2
"""Raise it whenever a cached value would come out differently."""
MAX_BYTES = 4 * 1024**3
_BATCH = 900
_CORRUPTION_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class Cache:
    def __init__(self, project: Path) -> None:
        self._path = cache_folder() / f"{path_digest(project)}.{VERSION}.sqlite"
        self._unsaved: dict[str, bytes] = {}

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        found = {key: self._unsaved[key] for key in keys if key in self._unsaved}
        if len(found) < len(keys) and self._path.exists():
            with self._ignoring_errors(), closing(sqlite3.connect(self._path, timeout=2)) as database:
                for start in range(0, len(keys), _BATCH):
                    batch = keys[start : start + _BATCH]
                    select = f"SELECT key, value, sum FROM items WHERE key IN ({','.join('?' * len(batch))})"
                    rows = database.execute(select, batch)
                    found |= {
                        k: v for k, v, checksum in rows if k not in found and _checksum(k, v) == checksum
                    }
        return found

    def put(self, key: str, value: bytes) -> None:
        self._unsaved[key] = value

    def save(self) -> None:
        """Writes what `put` has collected. It is separate so that an answer need not wait for the disk."""
        unsaved, self._unsaved = self._unsaved, {}
        if not unsaved:
            return
        with self._ignoring_errors():
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            for file in self._path.parent.glob(self._path.name.partition(".")[0] + ".*.sqlite"):
                if file != self._path or file.stat().st_size > MAX_BYTES:
                    file.unlink()
            with closing(sqlite3.connect(self._path, timeout=2)) as database, database:
                database.execute("PRAGMA synchronous = OFF")  # the checksums catch what a power cut leaves
                database.execute("CREATE TABLE IF NOT EXISTS items (key TEXT PRIMARY KEY, sum, value)")
                rows = ((key, _checksum(key, value), value) for key, value in unsaved.items())
                database.executemany("REPLACE INTO items VALUES (?, ?, ?)", rows)

    @contextmanager
    def _ignoring_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", None) in _CORRUPTION_CODES:
                with suppress(OSError):
                    self._path.unlink()


def _checksum(key: str, value: object) -> int:
    return crc32(value, crc32(key.encode())) if isinstance(value, bytes) else -1
