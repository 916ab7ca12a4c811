"""Keeps a project's snapshot in step with its files and commits, reading only what is new."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path

import msgspec

from bugsieve.cancelling import Progress
from bugsieve.errors import InputError
from bugsieve.java.source import MAX_SOURCE_BYTES
from bugsieve.localize.index.cache import Cache
from bugsieve.localize.index.commit_reader import AwaitLog, read_in_background
from bugsieve.localize.index.commitlog import CommitColumns, CommitLog
from bugsieve.localize.index.documents import bundle_entries, is_indexed, is_java, java_bag
from bugsieve.localize.index.files import FileTable, PathFeatures, path_features
from bugsieve.localize.index.history_view import HistoryView
from bugsieve.localize.index.postings import Postings
from bugsieve.localize.index.snapshot import Bundles, Snapshot
from bugsieve.localize.index.worktree import WorkingTree, content_id
from bugsieve.localize.issues import Issue, issues_file, load_issues
from bugsieve.workspace.git import GitError, Repository
from bugsieve.workspace.trees import CommitTree, is_ignored

Reader = Callable[[list[str]], Iterator[bytes | None]]
"""Yields the content of each path, or None for one that cannot be read."""

_MAX_DERIVED = 3000


def _no_progress(step: str, done: int, total: int) -> None:
    """The default progress callback, which does nothing."""


class Index:
    """A project's search index. Not thread-safe. With `watch`, an unchanged working tree is not rescanned."""

    def __init__(self, folder: Path, use_git: bool = True, watch: bool = False) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder")
        self.repository: Repository | None = None
        self._why_no_history = "git does not run in an untrusted workspace"
        if use_git:
            self._find_repository(folder.resolve())
        self.root = self.repository.root if self.repository else folder.resolve()
        self.progress: Progress = _no_progress
        self._watch = watch
        self._cache = Cache(self.repository.common if self.repository else self.root)
        self._boundary, self._log_key = b"", ""
        self._log = CommitLog(CommitColumns())
        self._log_unsaved = False
        self._summaries: dict[str, bytes] = {}
        self._derived: dict[str, bytes] = {}
        self._last: Snapshot | None = None
        self._inputs: dict[str, object] = {}
        self._head: str | None = None

    def _find_repository(self, folder: Path) -> None:
        try:
            repository = Repository.holding(folder)
        except GitError as error:
            self._why_no_history = str(error).partition(" (")[0]
            return
        if repository.bare or repository.root == folder or not is_ignored(folder):
            self.repository = repository
        else:
            self._why_no_history = "git ignores this folder"

    @cached_property
    def _working_tree(self) -> WorkingTree:
        return WorkingTree(self.root, self.repository, self._cache)

    @cached_property
    def _commit_tree(self) -> CommitTree:
        return CommitTree(self.git, is_indexed)

    @property
    def git(self) -> Repository:
        if self.repository is None:
            raise InputError(f"{self.root} has no history: {self._why_no_history}")
        return self.repository

    def at(self, revision: str) -> Snapshot:
        """Returns the snapshot of a commit: its files, its ancestors and the issues filed by then."""
        commit = revision if revision in self._log.rows else self.git.resolve(revision)
        if commit is None:
            raise InputError(f"unknown revision: {revision}")
        with self._read_history(commit) as await_log:
            self._commit_tree.move(commit)
            blobs = dict(self._commit_tree.blobs)
            return self._snapshot(
                blobs, lambda paths: self.git.blobs([blobs[p] for p in paths]), commit, await_log, True, []
            )

    def now(self, buffers: Mapping[str, bytes] | None = None) -> Snapshot:
        """Returns the snapshot of the working tree, with unsaved buffers in place of their files."""
        if self.repository and self.repository.bare:
            return self.at("HEAD")
        tree = self._working_tree
        if is_stale := not tree.is_current():
            self._head = self.repository.resolve("HEAD") if self.repository else None
        with self._read_history(self._head) as await_log:
            if is_stale:
                tree.scan(self._watch)
            return self._snapshot_of_tree(tree, buffers or {}, await_log)

    def _snapshot_of_tree(
        self, tree: WorkingTree, buffers: Mapping[str, bytes], await_log: AwaitLog
    ) -> Snapshot:
        unsaved = {path: data for path, data in buffers.items() if path in tree.blobs}
        edited = {path: content_id(data) for path, data in unsaved.items()}
        blobs = tree.blobs if edited.items() <= tree.blobs.items() else tree.blobs | edited
        notes = [f"Skipped {path}: larger than {MAX_SOURCE_BYTES >> 20} MB." for path in tree.oversized]

        def read(paths: list[str]) -> Iterator[bytes | None]:
            for path in paths:
                data = unsaved[path] if path in unsaved else tree.read(path)
                # What changed since the scan must not be cached under its old content's name.
                yield data if data is not None and content_id(data) == blobs[path] else None

        return self._snapshot(blobs, read, self._head, await_log, False, notes)

    def save(self) -> None:
        """Writes what was read to the cache."""
        if self._log_unsaved:
            self._cache.put(self._log_key, msgspec.msgpack.encode(self._log.columns))
            self._log_unsaved = False
        self._cache.save()

    def _snapshot(
        self,
        blobs: dict[str, str],
        read: Reader,
        tip: str | None,
        await_log: AwaitLog,
        as_of_commit: bool,
        notes: list[str],
    ) -> Snapshot:
        history_key = tip, self._boundary, as_of_commit, self._issues_stamp()
        last, before = self._last, self._inputs
        if last and (before["blobs"], before["history"], before["notes"]) == (blobs, history_key, notes):
            return last
        paths = sorted(filter(is_java, blobs))
        if not paths:
            raise InputError(f"no Java files in {self.root}")
        bundle_paths = sorted(path for path in blobs if not is_java(path))
        bags, bundled = self._summarize(paths, bundle_paths, blobs, read)
        content = Postings.of_bags(bags)
        files = last.files if last and last.files.paths == paths else self._files(paths)
        bundles = last.bundles if last and before["bundled"] == bundled else Bundles(bundled)
        if grown := await_log(lambda: self.progress("Reading the history", 0, 0)):
            self._log, self._log_unsaved = grown, True

        if last and files is last.files and before["history"] == history_key:
            history = last.history
        else:
            history = HistoryView(self._log, tip, files, self._issues(tip, as_of_commit))

        def per_file_cache(
            name: str, compute: Callable[[bytes], bytes], numbers: Sequence[int]
        ) -> list[bytes]:
            wanted = {f"{name} {blobs[paths[number]]}": paths[number] for number in numbers}
            with ThreadPoolExecutor(2) as pool:  # one parses without the GIL while the other holds it
                found = self._compute(wanted, compute, read, self._derived, "Reading the suspects", pool.map)
            self._derived = (self._derived if len(self._derived) < _MAX_DERIVED else {}) | found
            keys = (f"{name} {blobs[paths[number]]}" for number in numbers)
            return [found[key] if key in found else compute(b"") for key in keys]

        self._last = Snapshot(
            files, bags, content, bundles, history, per_file_cache, [*self._history_notes(history), *notes]
        )
        self._inputs = {"blobs": blobs, "history": history_key, "notes": notes, "bundled": bundled}
        return self._last

    def _history_notes(self, history: HistoryView) -> list[str]:
        if self.repository is None:
            return [f"Ranked on text alone: {self._why_no_history}."]
        if not len(history.rows):
            why = "this is a shallow clone" if self._boundary else "no commit has changed a Java file yet"
            return [f"Ranked on text alone: {why}."]
        if self._boundary:
            return ["This is a shallow clone; `git fetch --unshallow` would improve the ranking."]
        return []

    def _summarize(
        self, paths: list[str], bundle_paths: list[str], blobs: dict[str, str], read: Reader
    ) -> tuple[list[bytes], list[bytes]]:
        summaries: dict[str, bytes] = {}
        results = []
        for name, compute, group in (("bag ", java_bag, paths), ("bundle ", bundle_entries, bundle_paths)):
            keys = [name + blobs[path] for path in group]
            wanted = dict(zip(keys, group, strict=True))
            summaries |= self._compute(wanted, compute, read, self._summaries, "Indexing files")
            results.append([summaries.get(key, b"") for key in keys])
        self._summaries = summaries
        return results[0], results[1]

    def _compute(
        self,
        wanted: dict[str, str],
        compute: Callable[[bytes], bytes],
        read: Reader,
        kept: dict[str, bytes],
        step: str,
        each: Callable[..., Iterator[bytes | None]] = map,
    ) -> dict[str, bytes]:
        """Returns each key's value from memory, the cache or its file. Unreadable files are left out."""
        found = {key: kept[key] for key in wanted if key in kept}
        found |= self._cache.get([key for key in wanted if key not in found])
        missing = [key for key in wanted if key not in found]
        values = each(
            lambda data: None if data is None else compute(data), read([wanted[k] for k in missing])
        )
        for done, (key, value) in enumerate(zip(missing, values, strict=True)):
            self.progress(step, done, len(missing))
            if value is not None:
                found[key] = value
                self._cache.put(key, value)
        return found

    def _read_history(self, tip: str | None) -> AbstractContextManager[AwaitLog]:
        """Deepening a shallow clone gives known commits new parents, so each boundary has its own log."""
        self._boundary = self.repository.shallow_boundary() if self.repository else b""
        key = f"log {content_id(self._boundary)}"
        if key != self._log_key:
            stored = self._cache.get([key]).get(key)
            self._log = CommitLog(
                msgspec.msgpack.decode(stored, type=CommitColumns) if stored else CommitColumns()
            )
            self._log_key, self._log_unsaved = key, False
        return read_in_background(self._log, self.repository, tip)

    def _files(self, paths: list[str]) -> FileTable:
        """Builds the file table. The features of the last list of paths come from the cache."""
        key, listed = f"paths {content_id(os.fsencode(self.root))}", content_id(os.fsencode("\0".join(paths)))
        stored = self._cache.get([key]).get(key)
        known, features = (
            msgspec.msgpack.decode(stored, type=tuple[str, list[PathFeatures]]) if stored else ("", [])
        )
        if known != listed:
            features = list(map(path_features, paths))
            self._cache.put(key, msgspec.msgpack.encode((listed, features)))
        return FileTable(paths, features)

    def _issues_stamp(self) -> int:
        path = issues_file(self.repository) if self.repository else None
        return path.stat().st_mtime_ns if path and path.exists() else 0

    def _issues(self, tip: str | None, as_of_commit: bool) -> list[Issue]:
        if tip is None:
            return []
        issues = load_issues(self.git)
        now = self._log.columns.times[self._log.rows[tip]]
        return [
            issue
            for issue in issues
            if not as_of_commit or (issue.created is not None and issue.created <= now)
        ]
