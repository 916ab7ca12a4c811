"""Runs commands with a time limit, and keeps the end of their output."""

import re
import secrets
import shlex
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import NamedTuple

import psutil

from bugsieve.cancelling import check_cancelled

SHELL = "/bin/sh"
OWN_GROUP: int = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
"""What keeps Ctrl-C from a child on Windows, where `start_new_session` does nothing."""
_CHUNK, _KEPT_OUTPUT = 1 << 16, 1 << 20
_POLL_SECONDS, _LAST_OUTPUT_SECONDS = 0.005, 0.2


class CommandResult(NamedTuple):
    status: int | None
    """None if its time ran out."""
    output: str
    """The last megabyte."""
    seconds: float


class _Process:
    """A process in a session of its own, whose output a thread collects."""

    def __init__(
        self, command: str | Sequence[str], folder: Path, environment: Mapping[str, str], stdin: int
    ) -> None:
        self.popen = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=folder,
            env={**environment, "PWD": str(folder)},
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
            creationflags=OWN_GROUP,
        )
        self.tail = bytearray()
        self.reader = Thread(target=self._drain, daemon=True)
        self.reader.start()

    def _drain(self) -> None:
        assert self.popen.stdout
        with self.popen.stdout as out:
            while chunk := out.read(_CHUNK):
                self.tail += chunk
                del self.tail[:-_KEPT_OUTPUT]

    def wait(self, deadline: float, mark: bytes | None = None) -> None:
        """Waits until the process ends, prints the mark or runs out of time."""
        while self.popen.poll() is None and time.monotonic() < deadline and not (mark and mark in self.tail):
            check_cancelled()
            time.sleep(_POLL_SECONDS)


def run_command(
    command: str | Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    seconds: float,
    end_children: Callable[[], None],
) -> CommandResult:
    """A string is for the shell. `end_children` is called if time runs out or the work is cancelled."""
    started = time.monotonic()
    process = _Process(command, folder, environment, subprocess.DEVNULL)
    try:
        process.wait(started + seconds)
    finally:
        if (status := process.popen.poll()) is None:
            end_children()
            process.popen.kill()
            process.popen.wait()
    process.reader.join(_LAST_OUTPUT_SECONDS)  # a daemon that it started may hold the pipe
    return CommandResult(status, process.tail.decode(errors="replace"), time.monotonic() - started)


class Shell:
    """A shell under a launcher, which runs one command after another so that they can share a daemon."""

    def __init__(self, launcher: Sequence[str], folder: Path, environment: Mapping[str, str]) -> None:
        self._own_commands = [*launcher, SHELL], [SHELL]
        self._process = _Process([*launcher, SHELL], folder, environment, subprocess.PIPE)
        self._started, self._mark = time.monotonic(), secrets.token_hex(8)

    def start(self, command: str | Sequence[str], folder: Path) -> None:
        """A string is for the shell."""
        self._started, process, mark = time.monotonic(), self._process, self._mark
        words = shlex.join([SHELL, "-c", command] if isinstance(command, str) else command)
        line = f"(cd {shlex.quote(str(folder))} && exec {words}) < /dev/null; echo {mark} $? {mark}.\n"
        process.tail.clear()
        with suppress(BrokenPipeError):  # the launcher has ended, and its output says why
            assert process.popen.stdin
            process.popen.stdin.write(line.encode(errors="surrogateescape"))

    def result(self, seconds: float) -> CommandResult:
        """Waits until that long after the start. A command that takes longer runs on, until `close`."""
        started, process, mark = self._started, self._process, self._mark
        process.wait(started + seconds, f"{mark}.".encode())
        if (status := process.popen.poll()) is not None:
            process.reader.join(_LAST_OUTPUT_SECONDS)
        output = process.tail.decode(errors="replace")
        if ending := re.search(rf"{mark} (\d+) {mark}\.", output):
            status, output = int(ending[1]), output[: ending.start()]
        return CommandResult(status, output, time.monotonic() - started)

    def background_commands(self) -> list[str]:
        """Returns the command line of each process that commands have left running."""
        with suppress(psutil.Error):
            found = [child.cmdline() for child in psutil.Process(self._process.popen.pid).children(True)]
            return [" ".join(words) for words in found if words not in self._own_commands]
        return []

    def close(self) -> None:
        popen = self._process.popen
        assert popen.stdin
        popen.terminate()
        popen.stdin.close()
        popen.wait()
