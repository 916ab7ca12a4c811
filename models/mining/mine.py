"""Mines each listed repository into one file of pairs. Finished repositories are not mined again."""

from collections.abc import Iterator
from pathlib import Path

import click
from joblib import Parallel, delayed

from bugsieve.java.parser import encode
from bugsieve.java.paths import is_generated, is_test
from bugsieve.java.source import Method, Source
from bugsieve.workspace.commits import Change, Commit, read_commits
from bugsieve.workspace.git import Repository
from models import options
from models.mining.pairs import MAX_METHOD_BYTES, Pair, changed_methods, skeleton, write_pairs
from models.mining.projects import PROJECTS, Project, clone, find_clone, folder_name, read_projects

MAX_FILES = 3
MAX_METHODS = 4
MAX_FILE_BYTES = 250_000


def mine(repository: Repository, project: Project) -> Iterator[Pair]:
    """Pairs from fix commits that are small enough for each changed method to be part of the fix."""
    fixes = [
        (commit, changes)
        for commit in read_commits(repository, project.commit)
        if commit.is_fix and 0 < len(changes := _product_changes(commit)) <= MAX_FILES
        if all(change.status == "M" for change in changes)
    ]
    blobs = repository.blobs([b for _, changes in fixes for c in changes for b in (c.old_blob, c.blob)])
    for commit, changes in fixes:
        changed = [(change.path, *pair) for change in changes for pair in _pairs(next(blobs), next(blobs))]
        if len(changed) > MAX_METHODS:
            continue
        for path, buggy, fixed in changed:
            if max(len(buggy.data), len(fixed.data)) <= MAX_METHOD_BYTES:
                texts = (
                    encode(path),
                    encode(commit.subject),
                    buggy.data,
                    fixed.data,
                    encode(skeleton(buggy)),
                )
                path, subject, old, new, context = (text.decode(errors="replace") for text in texts)
                yield Pair(project.name, commit.id, path, subject, old, new, context, len(changed))


def _product_changes(commit: Commit) -> list[Change]:
    return [change for change in commit.changes if not is_test(change.path)]


def _pairs(old: bytes | None, new: bytes | None) -> list[tuple[Method, Method]]:
    if not old or not new or max(len(old), len(new)) > MAX_FILE_BYTES:
        return []
    if is_generated(old) or b"\0" in old + new:
        return []
    return changed_methods(Source(old), Source(new))


def pairs_file(folder: Path, project: Project) -> Path:
    return folder / f"{folder_name(project.name)}.jsonl.gz"


def _mine_project(project: Project, clones: Path, out: Path, origin: str | None) -> str:
    if origin:
        clone(origin, project.name, clones)
    if not (clones / folder_name(project.name)).is_dir():
        return f"{project.name}: no clone, skipped"
    pairs = list(mine(find_clone(clones, project.name), project))
    write_pairs(pairs_file(out, project), pairs)
    return f"{project.name}: {len(pairs)} pairs"


def mine_all(
    clones: Path, out: Path, projects: Path = PROJECTS, jobs: int = 1, origin: str | None = None
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    waiting = [project for project in read_projects(projects) if not pairs_file(out, project).exists()]
    run = Parallel(jobs, return_as="generator_unordered", batch_size=1)
    for line in run(delayed(_mine_project)(project, clones, out, origin) for project in waiting):
        click.echo(line, err=True)


@click.command(help=__doc__)
@click.argument("clones", type=click.Path(file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--projects", type=click.Path(exists=True, path_type=Path), default=PROJECTS)
@click.option("--jobs", default=1, help="Repositories mined at once.")
@options.clone_from
def main(clones: Path, out: Path, projects: Path, jobs: int, origin: str | None) -> None:
    mine_all(clones, out, projects, jobs, origin)


if __name__ == "__main__":
    main()
