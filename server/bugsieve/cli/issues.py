"""`bugsieve issues import`."""

from pathlib import Path

from bugsieve.cli.inputs import read_text
from bugsieve.cli.terminal import counted, say
from bugsieve.errors import InputError
from bugsieve.localize.index.commitlog import issue_term, issue_terms
from bugsieve.localize.index.indexer import Index
from bugsieve.localize.issue_exports import MAX_EXPORT_BYTES, read_export
from bugsieve.localize.issues import store_issues
from bugsieve.workspace.commits import read_commits


def run(path: Path, repo: Path) -> None:
    text, repository = read_text(path, MAX_EXPORT_BYTES), Index(repo).git
    try:
        issues = read_export(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    store_issues(repository, issues)
    head = repository.resolve("HEAD")
    commits = read_commits(repository, head) if head else ()
    named = {term for commit in commits if commit.changes for term in issue_terms(commit.message)}
    linked = sum(issue_term(issue.key.encode()) in named for issue in issues)
    say(f"Imported {counted(len(issues), 'issue')}; {linked:,} linked to commits that name their key.")
