"""Every commit read so far, stored by column. The log only grows, and may hold any branch's commits."""

import os
import re
from collections.abc import Iterable
from functools import cached_property

import msgspec
import numpy as np

from bugsieve.arrays import Flags, Ints, Ragged
from bugsieve.localize.index.terms import key_term, pack, packed_terms, prose_pairs
from bugsieve.workspace.commits import Commit

_MESSAGE_CHARS = 400
_ISSUE_KEY = re.compile(rb"\b[A-Z][A-Z0-9]+-\d+\b|(?:(?<![\w/])#|\bgh-|/issues/)\d+\b", re.IGNORECASE)
_URL = re.compile(rb"https?://\S+")


def issue_term(key: bytes) -> int:
    """Returns the term of an issue key. `#12`, `gh-12` and `/issues/12` give the same one."""
    return key_term(b"issue " + re.sub(rb"(?i)^(?:#|gh-|/issues/)", b"", key))


def issue_terms(message: str) -> list[int]:
    return list(map(issue_term, _ISSUE_KEY.findall(message.encode(errors="replace"))))


def message_terms(text: str) -> bytes:
    plain = _URL.sub(b" ", text.encode(errors="replace"))
    return packed_terms(plain) + prose_pairs(plain)


class CommitColumns(msgspec.Struct):
    """A row for each commit. Files are numbers that point into `paths`."""

    ids: list[str] = []
    parents: list[list[int]] = []
    """The rows of each commit's parents, which always come earlier."""
    depths: list[int] = []
    times: list[int] = []
    subjects: list[str] = []
    fixes: list[bool] = []
    terms: list[bytes] = []
    """The packed terms of each commit's message."""
    sizes: list[int] = []
    """How many items of `changed` belong to each commit; 0 for housekeeping."""
    changed: list[int] = []
    additions: list[int] = []
    """Flat pairs: the commit and the path."""
    renames: list[int] = []
    """Flat triples: the commit, the old path and the new."""
    paths: list[bytes] = []


class CommitLog:
    def __init__(self, columns: CommitColumns) -> None:
        self.columns = columns
        self.rows = {commit: row for row, commit in enumerate(columns.ids)}
        self.path_numbers = {os.fsdecode(path): number for number, path in enumerate(columns.paths)}

    def tips(self) -> list[str]:
        parents = {parent for row in self.columns.parents for parent in row}
        return [commit for commit, row in self.rows.items() if row not in parents]

    def extend(self, commits: Iterable[Commit]) -> None:
        """Adds commits whose parents are in the log, among `commits`, or cut off by a shallow clone.

        Each message is tokenized as its commit arrives, while git is still running.
        """
        waiting, analyzed = {}, {}
        for commit in (one for one in commits if one.id not in self.rows):
            counted = bool(commit.changes) and not commit.is_housekeeping
            waiting[commit.id] = commit
            analyzed[commit.id] = (
                (True, commit.says_fix, self._terms(commit)) if counted else (False, False, b"")
            )
        stack = list(waiting)
        while stack:
            top = waiting.get(stack[-1])
            if top and (parents := [parent for parent in top.parents if parent in waiting]):
                stack += parents
            elif top := waiting.pop(stack.pop(), None):
                self._append(top, *analyzed[top.id])
        vars(self).pop("arrays", None)

    def _append(self, commit: Commit, counted: bool, is_fix: bool, terms: bytes) -> None:
        columns = self.columns
        row = self.rows[commit.id] = len(columns.ids)
        parents = [self.rows[parent] for parent in commit.parents if parent in self.rows]
        columns.ids.append(commit.id)
        columns.parents.append(parents)
        columns.depths.append(1 + max((columns.depths[parent] for parent in parents), default=0))
        columns.times.append(commit.time)
        columns.subjects.append(commit.subject[:200] if counted else "")
        columns.fixes.append(is_fix)
        columns.terms.append(terms)
        columns.sizes.append(len(commit.changes) if counted else 0)
        for change in commit.changes:
            path = self._number(change.path)
            if counted:
                columns.changed.append(path)
            if change.status == "A":
                columns.additions += (row, path)
            elif change.status == "R":
                columns.renames += (row, self._number(change.old_path), path)

    @staticmethod
    def _terms(commit: Commit) -> bytes:
        return message_terms(commit.message[:_MESSAGE_CHARS]) + pack(issue_terms(commit.message))

    def _number(self, path: str) -> int:
        if path not in self.path_numbers:
            self.path_numbers[path] = len(self.columns.paths)
            self.columns.paths.append(os.fsencode(path))
        return self.path_numbers[path]

    @cached_property
    def arrays(self) -> "CommitArrays":
        return CommitArrays(self.columns)

    def ancestors(self, tip: str) -> Ints:
        """Returns the rows of a commit and its ancestors, oldest first. Other rows never affect the order."""
        parents = self.columns.parents
        reached = bytearray(len(parents))
        reached[self.rows[tip]] = 1
        for row in range(self.rows[tip], -1, -1):
            if reached[row]:
                for parent in parents[row]:
                    reached[parent] = 1
        order = self.arrays.order
        return order.compress(np.frombuffer(reached, bool)[order])


class CommitArrays:
    """`CommitColumns` as NumPy arrays."""

    def __init__(self, columns: CommitColumns) -> None:
        self.times: Ints = np.array(columns.times, np.int64)
        self.fixes: Flags = np.array(columns.fixes, bool)
        self.sizes: Ints = np.array(columns.sizes, np.intp)
        self.changed = Ragged(np.array(columns.changed, np.intp), self.sizes)
        self.additions: Ints = np.array(columns.additions, np.intp).reshape(-1, 2)
        self.renames: Ints = np.array(columns.renames, np.intp).reshape(-1, 3)
        self.order: Ints = np.lexsort((np.array(columns.ids, "S12"), np.array(columns.depths), self.times))
        self.names = [os.fsdecode(path.rpartition(b"/")[2]) for path in columns.paths]
