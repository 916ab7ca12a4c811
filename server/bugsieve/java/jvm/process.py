"""Builds the helper with the user's JDK, starts it, and talks to it."""

import os
import re
import secrets
import shutil
import subprocess
import tempfile
import time
from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO

from bugsieve.cancelling import check_cancelled
from bugsieve.errors import InputError
from bugsieve.workspace.folders import cache_folder

SOURCES = Path(__file__).with_name("helper")
_CORE = [SOURCES / f"{name}.java" for name in "Helper Compiler Probe Tick Framework Classes Runner".split()]
OLDEST_JDK = 11
QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xshare:auto")
UNFINISHED = "it does not finish"
_LONGEST_LINE = 64 << 20
_POLL = 0.1


class EndedError(Exception):
    """The JVM gave no answer. The message says why."""


def jdk() -> Path | None:
    """The folder of `javac` and `java`, from JAVA_HOME or else PATH."""
    home = os.environ.get("JAVA_HOME")
    found = (home and shutil.which("javac", path=Path(home, "bin"))) or shutil.which("javac")
    real = Path(found or "").resolve()
    return (real if real.stem == "javac" else Path(found)).parent if found else None  # a shim may be a link


def tools_of(home: Path) -> Path | None:
    """Returns the folder of a JDK's programs, if it has a compiler and is new enough for the helper."""
    with suppress(OSError):
        version = re.search(r'JAVA_VERSION="(\d+)', (home / "release").read_text(errors="replace"))
        if version and int(version[1]) >= OLDEST_JDK and shutil.which("javac", path=home / "bin"):
            return home / "bin"
    return None


def _digest(paths: Iterable[Path]) -> str:
    return sha256(b"".join(path.read_bytes() for path in sorted(paths))).hexdigest()[:16]


def _built_in(home: Path, tools: Path) -> Path:
    """The folder's name holds the checksums of the sources and of the classes, so damage shows."""
    prefix = f"helper-{_digest(_CORE)}-"
    for folder in home.glob(f"{prefix}*"):
        if folder.name == prefix + _digest(folder.rglob("*.class")):
            return folder
        shutil.rmtree(folder)
    home.mkdir(0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home) as scratch:
        new = Path(scratch, "new")
        options = ["-proc:none", "--release", str(OLDEST_JDK), "-cp", scratch, "-d", str(new)]
        command = [
            str(tools / "javac"),
            *(f"-J{option}" for option in QUICK_START),
            *options,
            *map(str, _CORE),
        ]
        if subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode:
            raise InputError(
                f"the JDK in {tools.parent} cannot build the helper; version {OLDEST_JDK} or newer is needed"
            )
        folder = home / (prefix + _digest(new.rglob("*.class")))
        with suppress(OSError):  # another process was quicker
            new.rename(folder)
    return folder


@cache
def _spare_home() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="bugsieve-")


def helper_classes(tools: Path | None = None) -> Path:
    """`tools` is the folder of a JDK's programs, if not the user's own."""
    if (tools := tools or jdk()) is None:
        raise InputError("no JDK was found; put javac on PATH, or set JAVA_HOME")
    try:
        return _built_in(cache_folder(), tools)
    except OSError:
        return _built_in(Path(_spare_home().name), tools)


class Jvm:
    """It ends when its input closes, so it cannot outlive this process."""

    def __init__(
        self,
        *options: str,
        folder: Path | None = None,
        environment: Mapping[str, str] | None = None,
        launcher: Sequence[str] = (),
        tools: Path | None = None,
    ) -> None:
        """`launcher` is a program and its arguments, which runs the JVM and ends it on SIGTERM."""
        self.classes, mark = helper_classes(tools), secrets.token_hex(8)
        self.folder, self._has_launcher = folder or self.classes, bool(launcher)
        java = Path(tools or jdk() or "", "java")
        self._process = subprocess.Popen(
            [*launcher, java, *QUICK_START, *options, "-cp", self.classes, "bugsieve.Helper", mark],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self.folder,
            env=environment,
        )
        self._answers: SimpleQueue[list[str] | None] = SimpleQueue()
        Thread(target=self._listen, args=(self._process.stdout, mark.encode()), daemon=True).start()

    def _listen(self, out: IO[bytes], mark: bytes) -> None:
        with out:
            while line := out.readline(_LONGEST_LINE):
                if line.startswith(mark):
                    self._answers.put([b64decode(field).decode() for field in line[:-1].split(b" ")[1:]])
        self._answers.put(None)

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def ask(self, *fields: object, seconds: float) -> list[str]:
        """Whatever keeps it from answering ends the JVM."""
        assert self._process.stdin
        try:
            with suppress(OSError):  # it has ended, as the listener will say
                self._process.stdin.write(
                    b" ".join(b64encode(str(f).encode(errors="replace")) for f in fields) + b"\n"
                )
                self._process.stdin.flush()
            answer = self._wait(time.monotonic() + seconds)
        except BaseException:
            self.close()
            raise
        if answer[0] == "error":
            raise EndedError(answer[1])
        return answer[1:]

    def _wait(self, deadline: float) -> list[str]:
        while time.monotonic() < deadline:
            check_cancelled()
            with suppress(Empty):
                if (answer := self._answers.get(timeout=_POLL)) is None:
                    raise EndedError("it ends the JVM")
                return answer
        raise EndedError(UNFINISHED)

    def close(self) -> None:
        if self._has_launcher:
            self._process.terminate()
        else:
            self._process.kill()
        self._process.wait()
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()
