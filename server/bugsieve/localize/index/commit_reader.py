"""Reads new commits into the log while the files are being indexed."""

import gc
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from threading import Event

import msgspec

from bugsieve.errors import CancelledError
from bugsieve.localize.index.commitlog import CommitColumns, CommitLog
from bugsieve.workspace.commits import Commit, read_commits
from bugsieve.workspace.git import GitError, Repository

AwaitLog = Callable[[Callable[[], None]], CommitLog | None]
"""Waits for the new commits and returns the log, or None if none are new. Its argument reports progress."""
_LARGE_BYTES = 20 * 1024**2


def _new_commits(repository: Repository, tip: str, known: list[str], stop: Event) -> list[Commit]:
    commits = []
    for commit in read_commits(repository, tip, known):
        if stop.is_set():
            raise CancelledError
        commits.append(commit)
    return commits


def _from_process(process: "subprocess.Popen[bytes]") -> CommitColumns:
    out, complaint = process.communicate()
    if process.returncode:
        raise GitError(complaint.decode(errors="replace").strip().rpartition("GitError: ")[2][-300:])
    return msgspec.msgpack.decode(out, type=CommitColumns)


@contextmanager
def read_in_background(log: CommitLog, repository: Repository | None, tip: str | None) -> Iterator[AwaitLog]:
    """Starts reading the commits that the log lacks: in a thread, or in a process for a large history."""
    if repository is None or tip is None or tip in log.rows:
        yield lambda _: None
        return
    with ExitStack() as stack:
        pool, stop = stack.enter_context(ThreadPoolExecutor(1)), Event()
        stack.callback(stop.set)
        work: Callable[[], CommitColumns | list[Commit]] = partial(
            _new_commits, repository, tip, log.tips(), stop
        )
        if not log.rows and repository.packed_bytes() >= _LARGE_BYTES:
            command = [sys.executable, "-P", "-m", __name__, str(repository.root), tip]
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE
            )
            stack.callback(process.kill)
            work = partial(_from_process, process)
        result = pool.submit(work)

        def finish(waiting: Callable[[], None]) -> CommitLog:
            while not wait([result], 0.1).done:
                waiting()
            if isinstance(found := result.result(), CommitColumns):
                return CommitLog(found)
            log.extend(found)
            return log

        yield finish


if __name__ == "__main__":
    gc.disable()
    whole = CommitLog(CommitColumns())
    whole.extend(read_commits(Repository.holding(Path(sys.argv[1])), sys.argv[2]))
    sys.stdout.buffer.write(msgspec.msgpack.encode(whole.columns))
    sys.stdout.flush()
    os._exit(0)  # freeing it all would keep the parent waiting
