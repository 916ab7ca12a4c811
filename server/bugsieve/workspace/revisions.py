"""Reads files as they were at an earlier revision."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from bugsieve.errors import InputError
from bugsieve.workspace.git import GitError, Repository, run
from bugsieve.workspace.trees import CommitTree


def merge_base(repository: Repository, revision: str) -> str:
    """Returns the commit at which HEAD left the revision, so that others' later commits do not count."""
    if (commit := repository.resolve(revision)) is None:
        raise InputError(f"unknown revision: {revision}")
    with suppress(GitError):
        return run(repository.root, "merge-base", commit, "HEAD").decode().strip()
    return commit


def earlier_contents(repository: Repository, revision: str, paths: Sequence[Path]) -> list[bytes]:
    """Returns each file's old content, empty for a new file. A moved file is matched by its name."""
    tree = CommitTree(repository, lambda path: path.endswith(".java"))
    tree.move(merge_base(repository, revision))
    before = {repository.root / path: blob for path, blob in tree.blobs.items()}
    gone = {path.name: blob for path, blob in before.items() if not path.exists()}
    blobs = [before.get(path) or gone.get(path.name) for path in paths]
    known = list(dict.fromkeys(filter(None, blobs)))
    contents = dict(zip(known, repository.blobs(known), strict=True))
    return [contents.get(blob or "") or b"" for blob in blobs]
