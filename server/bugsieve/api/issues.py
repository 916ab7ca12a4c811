"""Imports earlier bug reports, which improve localization."""

from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from bugsieve.api.inputs import name_of, read_text
from bugsieve.errors import InputError
from bugsieve.localize.index.commitlog import issue_term, issue_terms
from bugsieve.localize.index.indexer import Index
from bugsieve.localize.issue_exports import MAX_EXPORT_BYTES, read_export
from bugsieve.localize.issues import store_issues
from bugsieve.workspace.commits import read_commits
from bugsieve.workspace.state import Workspace


@dataclass(frozen=True)
class ImportResult:
    imported: int
    linked: int
    """How many of them a commit names."""


def import_issues(
    source: Path | BinaryIO, folder: Path, workspace: Workspace, date_order: str | None = None
) -> ImportResult:
    """`date_order` is `dmy`, `mdy` or `ymd`, for an export whose dates leave it open."""
    text, repository = read_text(source, MAX_EXPORT_BYTES), Index(folder, use_git=workspace.is_trusted).git
    try:
        issues = read_export(text, date_order)
    except InputError as error:
        raise InputError(f"{name_of(source)}: {error}") from None
    store_issues(repository, issues)
    head = repository.resolve("HEAD")
    commits = read_commits(repository, head) if head else ()
    named = {term for commit in commits if commit.changes for term in issue_terms(commit.message)}
    return ImportResult(len(issues), sum(issue_term(issue.key.encode()) in named for issue in issues))
