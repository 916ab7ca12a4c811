"""A copy of the project to build and test in, so that the user's own files are never touched."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from bugsieve.cancelling import check_cancelled
from bugsieve.errors import InputError
from bugsieve.execution import keeper

MAX_BYTES, MAX_FILES = 4 << 30, 500_000
_PREFIX = "bugsieve-scratch-"
_CHUNK, _KEPT_OUTPUT = 1 << 16, 1 << 20


class Ran(NamedTuple):
    status: int | None
    """None if its time ran out."""
    output: str
    """The last megabyte."""
    seconds: float


def _files(root: Path) -> list[os.DirEntry[str]]:
    """Folders before what they hold."""
    found: list[os.DirEntry[str]] = []
    waiting, size = [str(root)], 0
    while waiting:
        check_cancelled()
        with suppress(PermissionError), os.scandir(waiting.pop()) as listed:
            entries = [
                entry for entry in listed if entry.name != ".git" and not entry.name.startswith(_PREFIX)
            ]
            found += entries
            waiting += (entry.path for entry in entries if entry.is_dir(follow_symlinks=False))
            size += sum(entry.stat(follow_symlinks=False).st_size for entry in entries)
        if size > MAX_BYTES or len(found) > MAX_FILES:
            raise InputError(
                f"{root} is too large to copy for the tests: over {MAX_BYTES >> 30} GB or {MAX_FILES:,} files"
            )
    return found


class Scratch:
    def __init__(self, root: Path, folder: Path) -> None:
        self.root, self.folder, self.copy = root, folder, folder / "project" / root.name
        self.temporary = folder / "tmp"
        self.environment = os.environ | {keeper.MARK: str(folder), "TMPDIR": str(self.temporary)}
        self.java_files: list[Path] = []
        """The user's own."""

    def fill(self) -> None:
        entries = _files(self.root)
        self.folder.mkdir(0o700)
        self.copy.mkdir(parents=True)
        self.temporary.mkdir()
        for entry in entries:
            check_cancelled()
            path, target = Path(entry.path), self.inside(Path(entry.path))
            if entry.is_symlink():
                target.symlink_to(self.inside(Path(os.path.realpath(path))))
            elif entry.is_dir():
                target.mkdir()
            elif entry.is_file() and os.access(path, os.R_OK):
                shutil.copy2(path, target)
                self.java_files += [path] * (path.suffix == ".java")

    def inside(self, path: Path) -> Path:
        """Where a path of the project is in the copy. Any other stays as it is."""
        return self.copy / path.relative_to(self.root) if path.is_relative_to(self.root) else path

    def write(self, path: Path, data: bytes) -> None:
        target = self.inside(path)
        if not target.parent.resolve().is_relative_to(self.copy.resolve()):
            raise InputError(f"{path} is outside {self.root}, which is what the tests run on")
        target.unlink(missing_ok=True)
        target.write_bytes(data)

    def run(self, command: str | Sequence[str], folder: Path, seconds: float) -> Ran:
        """A string is for the shell."""
        started = time.monotonic()
        process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=folder,
            env=self.environment | {"PWD": str(folder)},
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
                time.sleep(0.01)
        finally:
            if (status := process.poll()) is None:
                keeper.end_processes(str(self.folder))
                process.kill()
                process.wait()
        reader.join(0.2)  # a daemon that it started may hold the pipe
        return Ran(status, tail.decode(errors="replace"), time.monotonic() - started)


def _drain(process: "subprocess.Popen[bytes]", tail: bytearray) -> None:
    assert process.stdout
    with process.stdout as out:
        while chunk := out.read(_CHUNK):
            tail += chunk
            del tail[:-_KEPT_OUTPUT]


@contextmanager
def scratch_copy(root: Path, unsaved: Mapping[Path, bytes]) -> Iterator[Scratch]:
    scratch = Scratch(root, Path(tempfile.gettempdir()).resolve() / f"{_PREFIX}{secrets.token_hex(8)}")
    command = [sys.executable, "-I", keeper.__file__, str(scratch.folder)]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ):
        scratch.fill()
        for path, data in unsaved.items():
            if scratch.inside(path) != path and path.is_file() and path.read_bytes() != data:
                scratch.write(path, data)
        yield scratch
