"""JUnit in the warm JVM, which is started again whenever a run costs it its life."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile, is_zipfile

from bugsieve.errors import InputError
from bugsieve.execution.scratch import Scratch
from bugsieve.java.jvm.process import SOURCES, CompileError, EndedError, Jvm

_COMPILING = 120.0
_HEAP = "-Xmx1g"


class Test(NamedTuple):
    id: str
    name: str
    """The class, `#` and the method."""
    failure: str
    ticks: int
    ms: int
    reached: frozenset[int]
    frames: list[tuple[str, int]]


class Limits(NamedTuple):
    ticks: int
    """Of the loops in one test."""
    ms: int
    seconds: float
    """Of the whole run, after which the JVM is killed."""


def _test(identity: str, name: str, failure: str, took: str, reached: str, frames: str) -> Test:
    ticks, ms = map(int, took.split())
    trace = [(file, int(line)) for file, _, line in (frame.rpartition(":") for frame in frames.splitlines())]
    return Test(identity, name, failure, ticks, ms, frozenset(map(int, reached.split())), trace)


def _class_file(classpath: Sequence[Path], name: str) -> bytes | None:
    member = f"{name.replace('.', '/')}.class"
    for entry in classpath:
        if (entry / member).is_file():
            return (entry / member).read_bytes()
        if entry.is_file() and is_zipfile(entry):
            with ZipFile(entry) as jar:
                if member in jar.NameToInfo:
                    return jar.read(member)
    return None


def _adapter(classpath: Sequence[Path], classes: Sequence[str]) -> str:
    codes = [_class_file(classpath, name) for name in classes]
    if None in codes:
        raise InputError(f"no test was found: {classes[codes.index(None)]} is not on the classpath")
    code = b"".join(filter(None, codes))
    is_old = b"Lorg/junit/Test;" in code or b"junit/framework/TestCase" in code
    if not is_old and _class_file(classpath, "org.junit.jupiter.api.Test"):
        for needed in ("platform.launcher.Launcher", "jupiter.engine.JupiterTestEngine"):
            if not _class_file(classpath, f"org.junit.{needed}"):
                jar = "-".join(["junit", *needed.split(".")[:2]])
                raise InputError(f"{jar} is not on the classpath; add it to the tests' dependencies")
        return "JUnit5"
    if not _class_file(classpath, "org.junit.runner.Request"):
        raise InputError("no test was found: neither JUnit 4 nor JUnit 5 is on the classpath")
    return "JUnit4"


class Runner:
    def __init__(
        self, classes: Sequence[str], classpath: Sequence[Path], scratch: Scratch, folder: Path
    ) -> None:
        self._classes, self._classpath = " ".join(classes), os.pathsep.join(map(str, classpath))
        self._scratch, self._folder, self._adapter = scratch, folder, _adapter(classpath, classes)
        self._jvm: Jvm | None = None
        self._base: Mapping[str, str] = {}
        self._sources: Mapping[str, str] = {}
        self.used: list[str] = []
        """The classes that the last run with probes loaded."""

    def _compile(self, jvm: Jvm, sources: Mapping[str, str]) -> list[CompileError]:
        fields = (field for pair in sources.items() for field in pair)
        return jvm.compile(
            "compile", f"{self._classpath}{os.pathsep}{jvm.classes}", *fields, seconds=_COMPILING
        )

    def _start(self) -> Jvm:
        options = _HEAP, "-ea", "-Djava.awt.headless=true"
        jvm = self._jvm = self._scratch.start_jvm(options, self._folder)
        adapter = SOURCES / f"{self._adapter}.java"
        if errors := self._compile(jvm, {adapter.name: adapter.read_text("utf-8")}):
            raise InputError(f"this JUnit cannot be used: {errors[0].message}")
        jvm.ask("open", self._classpath, self._adapter, seconds=_COMPILING)
        if self._base:
            self._compile(jvm, self._base)
            jvm.ask("keep", seconds=_COMPILING)
        return jvm

    def compile(self, sources: Mapping[str, str]) -> list[CompileError]:
        """Their classes shadow the classpath's in the runs that follow."""
        self._sources = sources
        return self._compile(self._jvm if self._jvm and self._jvm.is_running else self._start(), sources)

    def keep(self, sources: Mapping[str, str]) -> None:
        """These stay, under whatever is compiled later."""
        self.compile(sources)
        assert self._jvm
        self._jvm.ask("keep", seconds=_COMPILING)
        self._base = sources

    def run(self, limits: Limits, ids: Sequence[str] = (), chosen: int = -1, places: int = 0) -> list[Test]:
        if not (self._jvm and self._jvm.is_running):
            self.compile(self._sources)
        assert self._jvm
        request = "run", self._classes, chosen, places, limits.ticks, limits.ms, *ids
        try:
            worn, used, *fields = self._jvm.ask(*request, seconds=limits.seconds)
        except EndedError as error:
            if "OutOfMemory" in str(error):
                self.close()
            raise
        if worn:
            self.close()
        self.used = used.split()
        return [_test(*fields[first : first + 6]) for first in range(0, len(fields), 6)]

    def close(self) -> None:
        if self._jvm:
            self._jvm.close()
