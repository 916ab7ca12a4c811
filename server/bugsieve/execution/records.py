"""Remembers how each test class ended and which classes it loaded, for as long as those are unchanged."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from hashlib import sha1
from pathlib import Path

import msgspec

from bugsieve.execution.classpath import classes_in
from bugsieve.execution.outcomes import Outcomes
from bugsieve.workspace.folders import write_whole

_KEPT_SECONDS = 86_400
"""A test may also depend on the date, or on a file that git ignores."""
_KEPT_VERSIONS = 3


class Record(msgspec.Struct):
    loaded: frozenset[str]
    """The project's top-level classes that it depends on."""
    outcomes: Outcomes | None = None
    """None if it has not run. Its `loaded` then comes from reading the classes."""
    is_test: bool = True
    ms: int = 0
    needs_own_jvm: bool = False
    is_denied: bool = False
    """True if it tried something outside its copy."""
    digest: bytes = b""
    time: float = 0.0


class _Stored(msgspec.Struct):
    records: dict[str, list[Record]] = {}
    agreements: dict[str, bool] = {}


def top_level(names: Iterable[str]) -> frozenset[str]:
    return frozenset(name.partition("$")[0] for name in names)


class Records:
    def __init__(self, path: Path | None, entries: Sequence[Path]) -> None:
        """`entries` hold the project's classes. Without a `path`, nothing outlasts this object."""
        self._path, self._entries, self._stored = path, entries, _Stored()
        with suppress(OSError, msgspec.DecodeError):
            self._stored = msgspec.msgpack.decode(path.read_bytes(), type=_Stored) if path else self._stored
        self.agreements = self._stored.agreements
        """For each class that the build has run: True if it ended as it does on the fast path."""
        self._hashes: dict[str, bytes] = {}
        self._file_hashes: dict[str, bytes] = {}
        self._is_changed = False

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name, path in (one for entry in self._entries for one in sorted(classes_in(entry))):
            found[name.partition("$")[0]].append(path)
        return found

    def _file_hash(self, path: str) -> bytes:
        if path not in self._file_hashes:
            with open(path, "rb", 0) as file:
                self._file_hashes[path] = sha1(file.read()).digest()
        return self._file_hashes[path]

    def _digest(self, loaded: frozenset[str]) -> bytes:
        for name in loaded - self._hashes.keys():
            self._hashes[name] = b"".join(map(self._file_hash, self._files.get(name, ())))
        return sha1(b"\0".join(self._hashes[name] for name in sorted(loaded))).digest()

    def get(self, name: str) -> Record | None:
        """Returns the record that holds for the classes as they are on disk."""
        recent = (one for one in self._stored.records.get(name, ()) if one.time > time.time() - _KEPT_SECONDS)
        return next((one for one in recent if one.digest == self._digest(one.loaded)), None)

    def put(self, name: str, record: Record) -> None:
        record.digest, record.time = self._digest(record.loaded), time.time()
        others = (one for one in self._stored.records.get(name, ()) if one.digest != record.digest)
        self._stored.records[name], self._is_changed = [record, *others][:_KEPT_VERSIONS], True

    def note_agreement(self, name: str, agrees: bool) -> None:
        self.agreements[name], self._is_changed = agrees, True

    def save(self) -> None:
        if not (self._path and self._is_changed):
            return
        with suppress(OSError, UnicodeError):
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            write_whole(self._path, msgspec.msgpack.encode(self._stored))
            self._is_changed = False
            for old in self._path.parent.glob("tests-*"):
                if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    old.unlink()
