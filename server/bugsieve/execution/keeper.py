"""A small process that removes a scratch folder and its processes once its parent ends, however that is."""

import sys
from contextlib import suppress
from pathlib import Path

import psutil

from bugsieve.execution.confinement.journal import take_entries
from bugsieve.execution.removal import remove

MARK = "BUGSIEVE_SCRATCH"
"""Each process that runs in a scratch folder inherits the folder's name in this variable."""
STRAYS = "strays"
"""The name of `Policy.strays` in the scratch folder."""


def end_processes(folder: str) -> None:
    while found := [
        p for p in psutil.process_iter(["environ"]) if (p.info["environ"] or {}).get(MARK) == folder
    ]:
        doomed = list(found)
        for process in found:
            with suppress(psutil.Error):
                doomed += process.children(recursive=True)
        for process in doomed:
            with suppress(psutil.Error):
                process.kill()


def remove_strays(folder: str) -> None:
    """Removes what the scratch folder's runs added to shared folders such as /tmp."""
    for path in take_entries(Path(folder, STRAYS)):
        with suppress(OSError):
            remove(path)


if __name__ == "__main__":
    sys.stdin.buffer.read()
    end_processes(sys.argv[1])
    remove_strays(sys.argv[1])
    remove(sys.argv[1])
