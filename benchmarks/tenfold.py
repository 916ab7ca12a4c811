"""Makes a repository with ten times a clone's files and commits, for `benchmarks.speed`."""

import os
import subprocess
from pathlib import Path

import click

from bugsieve.workspace.commits import read_commits
from bugsieve.workspace.git import Repository


@click.command(help=__doc__)
@click.argument("clone", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--times", default=10)
def main(clone: Path, out: Path, times: int) -> None:
    """Each copy has its own folder, and its files differ from the others' by a last line."""
    repository = Repository.holding(clone)
    commits = list(read_commits(repository, "HEAD"))[::-1]
    subprocess.run(["git", "init", "-q", "-b", "main", out], check=True)
    (out / ".git/objects/info/alternates").write_text(f"{repository.common / 'objects'}\n")
    with subprocess.Popen(["git", "-C", out, "fast-import", "--quiet"], stdin=subprocess.PIPE) as git:
        assert git.stdin
        for commit in commits:
            message = commit.message.encode()
            for copy in range(times):
                lines = [f"D {copy}/{one.old_path}\n" for one in commit.changes if one.status in "DR"]
                lines += [
                    f"M 644 {one.blob} {copy}/{one.path}\n" for one in commit.changes if one.status != "D"
                ]
                git.stdin.write(b"commit refs/heads/main\ncommitter <> %d +0000\n" % commit.time)
                git.stdin.write(b"data %d\n%b\n%b\n" % (len(message), message, os.fsencode("".join(lines))))
    for path in (one for pattern in ("*.java", "*.properties") for one in repository.root.rglob(pattern)):
        for copy in range(times):
            (target := out / str(copy) / path.relative_to(repository.root)).parent.mkdir(
                parents=True, exist_ok=True
            )
            target.write_bytes(path.read_bytes() + b"\n// %d\n" % copy)


if __name__ == "__main__":
    main()
