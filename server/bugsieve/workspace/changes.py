"""A change to a project's files as their contents before and after it, from a diff or from a revision."""

import os
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from bugsieve.errors import InputError
from bugsieve.workspace.git import GitError, Repository, run
from bugsieve.workspace.revisions import merge_base
from bugsieve.workspace.state import Workspace
from bugsieve.workspace.trees import CommitTree

MAX_DIFF_BYTES = 16 << 20
_MOST_FILES = 5000
_WAYS = ((), ("--ignore-whitespace",), ("--ignore-whitespace", "--recount", "--unidiff-zero"))
"""Options for `git apply`, the strictest first. A diff may have other line endings or wrong counts."""


class FileChange(NamedTuple):
    before: bytes | None
    after: bytes | None
    """None if there is no such file."""


Changes = dict[Path, FileChange]


def _content(path: Path, workspace: Workspace) -> bytes | None:
    if path in workspace.buffers:
        return workspace.read(path).saved
    return path.read_bytes() if path.is_file() else None


def _named_files(diff: bytes, root: Path, stage: Path, options: tuple[str, ...]) -> list[str]:
    """Git lists a renamed file by its new name alone, so the reversed diff is read too."""
    names: dict[str, None] = {}
    for direction in ((), ("--reverse",)):
        listed = run(stage, "apply", "--numstat", "-z", *options, *direction, stdin=diff).split(b"\0")
        names |= dict.fromkeys(os.fsdecode(entry.split(b"\t", 2)[-1]) for entry in listed if entry)
    for name in names:
        if not (root / name).resolve().is_relative_to(root) or ".git" in name.lower().split("/"):
            raise InputError(f"the patch changes {name}, which is outside the project")
    return list(names)


def _applied(diff: bytes, root: Path, workspace: Workspace, options: tuple[str, ...]) -> Changes:
    with tempfile.TemporaryDirectory(prefix="bugsieve-") as folder:
        run(stage := Path(folder), "init", "-q")  # so that no repository around it has a say
        before = {name: _content(root / name, workspace) for name in _named_files(diff, root, stage, options)}
        for name, data in before.items():
            if data is not None:
                (stage / name).parent.mkdir(parents=True, exist_ok=True)
                (stage / name).write_bytes(data)
        run(stage, "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn", *options, stdin=diff)
        if link := next((name for name in before if (stage / name).is_symlink()), None):
            raise InputError(f"the patch makes {link} a link, which cannot be tested")
        after = {name: (stage / name).read_bytes() if (stage / name).is_file() else None for name in before}
    return {
        root / name: FileChange(data, after[name]) for name, data in before.items() if data != after[name]
    }


def changes_of_diff(diff: bytes, root: Path, workspace: Workspace) -> Changes:
    """The diff's paths start at `root`, with git's `a/` and `b/` or without. No project file changes."""
    if diff.startswith((b"\xff\xfe", b"\xfe\xff")):  # as PowerShell redirects output
        diff = diff.decode("utf-16").encode()
    diff = diff.removeprefix(b"\xef\xbb\xbf")
    diff += b"" if diff.endswith(b"\n") else b"\n"
    if not re.search(rb"^(?:diff --git |--- .*\n\+\+\+ )", diff, re.MULTILINE):
        raise InputError("the patch is no unified diff")
    has_prefixes = re.search(rb'^(?:diff --git|\+\+\+|---) "?[ab]/', diff, re.MULTILINE)
    errors = []
    for text in dict.fromkeys([diff, diff.replace(b"\r\n", b"\n")]):
        for options in (
            (*way, depth) for way in _WAYS for depth in (["-p1"] if has_prefixes else ["-p0", "-p1"])
        ):
            try:
                return _applied(text, root, workspace, options)
            except GitError as error:
                errors.append(error)
    raise InputError(f"the patch does not apply to {root}: {errors[0]}")


def changes_since(revision: str, root: Path, workspace: Workspace) -> Changes:
    """Returns what has changed since the branch left the revision, with unsaved and untracked files."""
    repository = Repository.holding(root)
    tree = CommitTree(repository, lambda path: (repository.root / path).is_relative_to(root))
    tree.move(base := merge_base(repository, revision))
    listed = run(repository.root, "diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", base, "--")
    listed += run(repository.root, "ls-files", "-z", "--others", "--exclude-standard")
    paths = {
        repository.root / name for name in os.fsdecode(listed).split("\0") if name
    } | workspace.buffers.keys()
    own = sorted(
        path for path in paths if path.is_relative_to(root) and not (path.is_dir() or path.is_symlink())
    )
    if len(own) > _MOST_FILES:
        raise InputError(f"over {_MOST_FILES:,} files have changed since {revision}")
    blobs = {path: tree.blobs.get(path.relative_to(repository.root).as_posix()) for path in own}
    known = list(dict.fromkeys(filter(None, blobs.values())))
    contents = dict(zip(known, repository.blobs(known), strict=True))
    found = {path: FileChange(contents.get(blobs[path] or ""), _content(path, workspace)) for path in own}
    return {path: change for path, change in found.items() if change.before != change.after}
