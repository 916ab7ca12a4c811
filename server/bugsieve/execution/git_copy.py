"""Gives a scratch copy a git folder of its own, which some build plug-ins need."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from bugsieve.workspace.git import GitError, Repository, run

_OWN_FILES, _SHARED_FILES = ("HEAD", "index"), ("packed-refs", "shallow")
_LEADS_OUTSIDE = re.compile(rb"^\s*(?:worktree|hooksPath|bare)\s*=.*$", re.MULTILINE | re.IGNORECASE)


def copy_git_folder(root: Path, copy: Path) -> None:
    """The new folder only borrows the objects, so no change to it reaches the user's repository."""
    if not (root / ".git").exists():
        return
    with suppress(GitError, OSError):
        own = common = root / ".git"
        if own.is_file():
            own = root / os.fsdecode(run(root, "rev-parse", "--git-dir")).rstrip("\n")
            common = Repository.holding(root).common
        (new := copy / ".git").joinpath("objects", "info").mkdir(parents=True)
        (new / "objects" / "pack").mkdir()
        (new / "objects" / "info" / "alternates").write_bytes(os.fsencode(common / "objects") + b"\n")
        (new / "config").write_bytes(_LEADS_OUTSIDE.sub(b"", (common / "config").read_bytes()))
        for source in (*(own / name for name in _OWN_FILES), *(common / name for name in _SHARED_FILES)):
            if source.is_file():
                shutil.copyfile(source, new / source.name)
        for name in "refs", "reftable":
            if (common / name).is_dir():
                shutil.copytree(common / name, new / name)
