"""Runs a command with a time limit, and keeps the end of its output."""

import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from bugsieve.cancelling import check_cancelled

_CHUNK, _KEPT_OUTPUT = 1 << 16, 1 << 20
_POLL_SECONDS, _LAST_OUTPUT_SECONDS = 0.01, 0.2


class CommandResult(NamedTuple):
    status: int | None
    """None if its time ran out."""
    output: str
    """The last megabyte."""
    seconds: float


def _drain(process: "subprocess.Popen[bytes]", tail: bytearray) -> None:
    assert process.stdout
    with process.stdout as out:
        while chunk := out.read(_CHUNK):
            tail += chunk
            del tail[:-_KEPT_OUTPUT]


def run_command(
    command: str | Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    seconds: float,
    stop: Callable[["subprocess.Popen[bytes]"], None],
) -> CommandResult:
    """A string is for the shell. `stop` ends the command if time runs out or the work is cancelled."""
    started = time.monotonic()
    process = subprocess.Popen(
        command,
        shell=isinstance(command, str),
        cwd=folder,
        env={**environment, "PWD": str(folder)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
        start_new_session=True,
    )
    tail = bytearray()
    reader = Thread(target=_drain, args=(process, tail), daemon=True)
    reader.start()
    try:
        while process.poll() is None and time.monotonic() < started + seconds:
            check_cancelled()
            time.sleep(_POLL_SECONDS)
    finally:
        if (status := process.poll()) is None:
            stop(process)
            process.wait()
    reader.join(_LAST_OUTPUT_SECONDS)  # a daemon that it started may hold the pipe
    return CommandResult(status, tail.decode(errors="replace"), time.monotonic() - started)
