"""A small process that removes a scratch folder and its processes once its parent ends, however that is."""

import sys
import time
from contextlib import suppress

import psutil

from bugsieve.execution.removal import remove

MARK = "BUGSIEVE_SCRATCH"
"""Each process that runs in a scratch folder inherits the folder's name in this variable."""
_GRACE_SECONDS, _POLL_SECONDS = 1.0, 0.02


def _marked(folder: str) -> list[psutil.Process]:
    return [p for p in psutil.process_iter(["environ"]) if (p.info["environ"] or {}).get(MARK) == folder]


def end_processes(folder: str) -> None:
    while found := _marked(folder):
        doomed = list(found)
        for process in found:
            with suppress(psutil.Error):
                doomed += process.children(recursive=True)
        for process in doomed:
            with suppress(psutil.Error):
                process.kill()


def _stop_supervisors(folder: str) -> None:
    """Asks first, so that a supervisor can remove what its run added to /tmp."""
    supervisors = []
    for process in _marked(folder):
        with suppress(psutil.Error):
            if process.cmdline()[:1] == [sys.executable]:
                process.terminate()
                supervisors.append(process)
    deadline = time.monotonic() + _GRACE_SECONDS
    while supervisors and set(supervisors) & set(_marked(folder)) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)


if __name__ == "__main__":
    sys.stdin.buffer.read()
    _stop_supervisors(sys.argv[1])
    end_processes(sys.argv[1])
    remove(sys.argv[1])
