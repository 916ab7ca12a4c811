"""The issues that a user imported, as they are stored for a repository."""

from pathlib import Path

import msgspec

from bugsieve.errors import InputError
from bugsieve.workspace.folders import data_folder, path_digest, write_whole
from bugsieve.workspace.git import Repository

FORMAT = 1


class Issue(msgspec.Struct, frozen=True):
    key: str
    """`#12` or `PROJECT-12`."""
    title: str
    body: str
    created: int | None
    """Seconds since 1970, if the export had a date."""


class _Stored(msgspec.Struct):
    format: int
    issues: list[Issue]


def issues_file(repository: Repository) -> Path:
    return data_folder() / "issues" / f"{path_digest(repository.common)}.json"


def load_issues(repository: Repository) -> list[Issue]:
    path = issues_file(repository)
    if not path.exists():
        return []
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=_Stored)
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"the imported issues in {path} cannot be read: {error}") from None
    if stored.format > FORMAT:
        raise InputError(f"the imported issues in {path} need a newer bugsieve")
    return stored.issues


def store_issues(repository: Repository, issues: list[Issue]) -> None:
    """Adds to the stored issues. One with a known key replaces the old."""
    from filelock import FileLock

    path = issues_file(repository)
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        merged = {issue.key: issue for issue in [*load_issues(repository), *issues]}
        write_whole(path, msgspec.json.encode(_Stored(FORMAT, list(merged.values()))))
