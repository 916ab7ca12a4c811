"""A small process that removes a scratch folder and its processes once its parent ends, however that is."""

import os
import shutil
import stat
import sys
from contextlib import suppress

import psutil

MARK = "BUGSIEVE_SCRATCH"
"""Each process that runs in a scratch folder inherits the folder's name in this variable."""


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


def _remove(folder: str) -> None:
    for parent, folders, files in os.walk(folder):
        for path in (os.path.join(parent, name) for name in (*folders, *files * (os.name == "nt"))):
            if not os.path.islink(path):
                os.chmod(path, stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    sys.stdin.buffer.read()
    end_processes(sys.argv[1])
    _remove(sys.argv[1])
