"""Tells what the pre-commit framework wants checked: the changed methods, or whole files."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import psutil

from bugsieve.workspace.git import IN_COMMIT_HOOK, GitError, Repository, run

_FRAMEWORK = re.compile(r"pre[-_]commit|prek")
_WHOLE_FILES_OPTION = re.compile(r"-v*av*|--all(?:-files)?|--files(?:=.*)?")
_LAUNCHERS = 3
"""On Windows an executable and a virtual environment each put a process between us and the framework."""


def base_revision(paths: Sequence[Path]) -> str | None:
    """Returns the revision since which methods count as changed, or None to check every method."""
    if from_ref := os.environ.get("PRE_COMMIT_FROM_REF"):  # `--from-ref`, and a push
        return from_ref
    if _is_asked_for_whole_files():
        return None
    return "HEAD" if IN_COMMIT_HOOK or _are_staged(paths) else None


def _is_asked_for_whole_files() -> bool:
    """The framework tells a hook nothing of `--all-files` or `--files`, so its command line is read."""
    with suppress(psutil.Error):
        for process in psutil.Process().parents()[:_LAUNCHERS]:
            arguments = process.cmdline()
            if any(_FRAMEWORK.search(a) and b in ("run", "try-repo") for a, b in pairwise(arguments)):
                return any(map(_WHOLE_FILES_OPTION.fullmatch, arguments))
    return False


def _are_staged(paths: Sequence[Path]) -> bool:
    """A bare `pre-commit run` passes the staged files, to rehearse a commit."""
    try:
        root = Repository.holding(Path.cwd()).root
        names = run(root, "diff-index", "--cached", "--name-only", "-z", "HEAD", "--").split(b"\0")
    except GitError:  # before the first commit
        return False
    return {path.resolve() for path in paths} <= {(root / os.fsdecode(name)).resolve() for name in names}
