"""Reads commits with the files that they changed, and tells which of them are fixes."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import IO, NamedTuple

from bugsieve.workspace.git import Repository, stream

SWEEP_FILES = 30
"""A commit that changes more Java files than this is housekeeping, whatever its message says."""

_FIX = re.compile(
    r"\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?|bz|defects?|faults?|crash\w*|npes?|regressions?|leak\w*"
    r"|deadlock\w*|race|(?:in)?correct(?:s|ed|ly)?|wrong\w*|broken|resolve[sd]?|fail(?:s|ed|ure|ing)?"
    r"|avoid\w*|prevent\w*|overflow\w*|hangs?|should(?:n'?t| not)|does(?:n'?t| not)|cannot)\b"
    r"|[a-z]exception\b|show_bug\.cgi"
)
_HOUSEKEEPING = re.compile(
    r"^\W*(?:revert|merge (?:branch|pull|remote))|\b(?:re-?format\w*|formatting|code style|checkstyle"
    r"|spotless|white ?spaces?|indent\w*|licen[cs]e (?:header|text)s?|copyrights?|javadocs?|typos?|spelling"
    r"|line[ -]endings?|(?:unused|organi[sz]e) imports?|(?:compiler?|eclipse|ide) warnings?)\b"
)
_TRAILER = re.compile(r"^(?:git-svn-id|change-id|[\w-]+-(?:by|on)):.*", re.MULTILINE | re.IGNORECASE)
_LAST_DIGIT = ord("9")
_BLOCK_BYTES = 16_384
_name = lru_cache(maxsize=16_384)(os.fsdecode)


class Change(NamedTuple):
    status: str
    """A, D, M, R or T, as in `git log --raw`."""
    path: str
    old_path: str
    old_blob: str
    blob: str


class Commit(NamedTuple):
    id: str
    parents: list[str]
    time: int
    message: str
    """Without sign-offs and other trailers."""
    changes: list[Change]
    """Java files only. Empty for a merge, a root and a shallow clone's boundary."""

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0].strip()

    @property
    def is_housekeeping(self) -> bool:
        """True for a revert, or a commit over many files or about layout, licences or comments."""
        return len(self.changes) > SWEEP_FILES or bool(_HOUSEKEEPING.search(self.subject.lower()))

    @property
    def says_fix(self) -> bool:
        return bool(_FIX.search(self.message[:300].lower()))

    @property
    def is_fix(self) -> bool:
        return bool(self.changes) and self.says_fix and not self.is_housekeeping


def read_commits(repository: Repository, tip: str, known: Iterable[str] = ()) -> Iterator[Commit]:
    """Yields `tip` and its ancestors, newest first, leaving out `known` commits and their ancestors."""
    revisions = "".join([f"{tip}\n", *(f"^{commit}\n" for commit in known)])
    # A partial clone lacks the contents that inexact renames are found by.
    renames = "-M100%" if repository.is_partial() else "-M"
    options = (
        *("--ignore-missing", "--stdin", "-z", "--raw", "--no-abbrev", renames, "-l1000", "--no-color"),
        *("--no-ext-diff", "--no-textconv", "--no-notes", "--no-relative", "--encoding=UTF-8"),
        "--format=%H %ct %P%n%B",
    )
    with stream(repository.root, "log", *options, stdin=revisions.encode()) as output:
        commit = None
        fields = _fields(output)
        for field in fields:
            if field.startswith((b":", b"\n:")):
                old_path = next(fields)
                path = next(fields) if field[-1] <= _LAST_DIGIT else old_path  # a rename ends in its score
                if commit and path.endswith(b".java"):
                    _, _, old_blob, blob, status = field.decode().split()
                    commit.changes.append(Change(status[0], _name(path), _name(old_path), old_blob, blob))
            else:
                if commit:
                    yield commit
                header, _, message = field.decode(errors="replace").partition("\n")
                name, time, *parents = header.split()
                commit = Commit(name, parents, int(time), _TRAILER.sub("", message).strip(), [])
        if commit:
            yield commit


def _fields(output: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while block := output.read(max(_BLOCK_BYTES, len(rest))):  # a long field is copied only a few times
        *fields, rest = (rest + block).split(b"\0")
        yield from fields
