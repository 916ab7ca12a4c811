"""Runs every git command: read-only, offline, and without programs that a repository's config names."""

import os
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

# Without this, importing GitPython raises where git is missing.
os.environ["GIT_PYTHON_REFRESH"] = "quiet"
IN_COMMIT_HOOK = "GIT_INDEX_FILE" in os.environ
"""True if `git commit` or `git merge` started this process, through a hook."""
# Inside a git hook these would point every command at the hook's repository.
for _name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"):
    os.environ.pop(_name, None)

from git.cmd import Git  # noqa: E402
from git.exc import GitCommandNotFound  # noqa: E402

from bugsieve.errors import InputError  # noqa: E402

_CONFIG = ("core.fsmonitor=", "log.showRoot=false", "log.follow=false", "log.showSignature=false")
_OPTIONS = ("--no-pager", "--no-replace-objects", *(word for pair in _CONFIG for word in ("-c", pair)))
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    # A partial clone would fetch what it lacks, through a transport that its config names.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_FLUSH": "0",
}


class GitError(InputError):
    """Git is not installed, or a git command failed."""


@contextmanager
def stream(folder: Path, *args: str, stdin: bytes = b"") -> Iterator[IO[bytes]]:
    """Runs a git command and yields its output, which must be read to the end. An exception kills it."""
    try:
        handle = Git().execute(
            ["git", "-C", str(folder), *_OPTIONS, *args],
            as_process=True,
            istream=subprocess.PIPE,
            env=_ENVIRONMENT,
        )
    except GitCommandNotFound:
        raise GitError("git is not installed") from None
    process = handle.proc
    assert process and process.stdin and process.stdout and process.stderr
    stderr_lines: list[bytes] = []

    def feed_and_drain(requests: IO[bytes], errors: IO[bytes]) -> None:
        with suppress(OSError), requests:
            requests.write(stdin)
        stderr_lines.extend(errors)

    feeder = threading.Thread(target=feed_and_drain, args=(process.stdin, process.stderr), daemon=True)
    feeder.start()
    try:
        yield process.stdout
    except BaseException:
        process.kill()
        raise
    finally:
        process.stdout.close()
        status = process.wait()
        feeder.join()
    if status:
        causes = (line for mark in (b"fatal: ", b"error: ") for line in stderr_lines if line.startswith(mark))
        raise GitError(next(causes, b": git failed").partition(b": ")[2].decode(errors="replace").strip())


def run(folder: Path, *args: str, stdin: bytes = b"") -> bytes:
    with stream(folder, *args, stdin=stdin) as output:
        return output.read()


@dataclass(frozen=True)
class Repository:
    root: Path
    """The top of the working tree, or the git folder if there is none."""
    common: Path
    """The git folder that all worktrees share."""
    bare: bool

    @classmethod
    def holding(cls, folder: Path) -> "Repository":
        """Returns the repository that contains the folder."""
        arguments = ("--git-common-dir", "--is-inside-work-tree", "--show-cdup")
        common, inside, *up = os.fsdecode(run(folder, "rev-parse", *arguments)).split("\n")
        git_folder = (folder / common).resolve()
        if inside == "true":
            return cls((folder.resolve() / up[0]).resolve(), git_folder, bare=False)
        return cls(git_folder, git_folder, bare=True)

    def resolve(self, revision: str) -> str | None:
        """Returns the id of the commit that a revision names, or None if there is none."""
        try:
            arguments = ("--verify", "--quiet", "--end-of-options", revision + "^{commit}")
            commit = run(self.root, "rev-parse", *arguments).decode().strip()
        except GitError:
            return None
        return commit if commit.isalnum() else None  # "^HEAD" verifies too

    def shallow_boundary(self) -> bytes:
        """Returns the commits at which a shallow clone's history stops; empty in a full clone."""
        path = self.common / "shallow"
        return path.read_bytes() if path.exists() else b""

    def is_partial(self) -> bool:
        return any((self.common / "objects" / "pack").glob("*.promisor"))

    def packed_bytes(self) -> int:
        """Returns the size of the pack files, as a quick estimate of the history's size."""
        with suppress(OSError):  # git may be repacking
            return sum(path.stat().st_size for path in (self.common / "objects" / "pack").glob("*.pack"))
        return 0

    def blobs(self, ids: Sequence[str]) -> Iterator[bytes | None]:
        """Yields the content of each blob, or None for one that the clone lacks."""
        if not ids:
            return
        requests = "".join(f"{blob}\n" for blob in ids).encode()
        with stream(self.root, "cat-file", "--batch", "--buffer", stdin=requests) as output:
            while header := output.readline():
                size = header.split()[-1]
                yield output.read(int(size) + 1)[:-1] if size.isdigit() else None
