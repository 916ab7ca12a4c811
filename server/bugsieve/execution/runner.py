"""JUnit in the warm JVM, which is started again whenever a run costs it its life."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from bugsieve.errors import InputError
from bugsieve.execution.classpath import class_bytes
from bugsieve.execution.scratch import Scratch
from bugsieve.java.jvm.checker import source_fields
from bugsieve.java.jvm.process import SOURCES, CompileError, EndedError, Jvm

Texts = Mapping[Path, bytes]
AS_COMPILED, ORIGINAL = -1, -2
"""In place of the number of a copy: the code that was compiled last, and the code without any candidate."""
ORIGINAL_LAYER, VARIANTS_LAYER = "original", "variants"
JUNIT_4, JUNIT_5 = "JUnit4", "JUnit5"
UNLIMITED_TICKS = sys.maxsize
_COMPILE_SECONDS = 120.0
_JVM_OPTIONS = ("-Xmx1g", "-ea", "-Djava.awt.headless=true")
_FIELDS_A_CASE = 6
_FEWEST_TICKS, _FEWEST_MS, _FEWEST_SECONDS = 2_000_000, 300, 3.0


class CaseResult(NamedTuple):
    id: str
    name: str
    """The class, `#` and the method. A failure outside any test, as in a set-up, has no method."""
    failure: str
    ticks: int
    """How often it went round the loops of the files under repair."""
    ms: int
    reached: frozenset[int]
    """The numbers of the coverage probes."""
    frames: list[tuple[str, int]]

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2].rstrip("#")


class RunResult(NamedTuple):
    cases: list[CaseResult]
    loaded: list[str]
    """The classes that a run with probes loaded."""
    reached: frozenset[int]

    @property
    def passed(self) -> set[str]:
        return {case.id for case in self.cases} - {case.id for case in self.cases if case.failure}


class Limits(NamedTuple):
    ticks: int
    """Of the loops in one test."""
    ms: int
    seconds: float
    """Of the whole run, after which the JVM is killed."""


def limits_after(cases: Sequence[CaseResult]) -> Limits:
    """Returns how much a candidate may take, given what these tests took on the original."""
    slowest = max(10 * max((case.ms for case in cases), default=0), _FEWEST_MS)
    whole = _FEWEST_SECONDS + (slowest + 5 * sum(case.ms for case in cases)) / 1000
    return Limits(max(100 * max((case.ticks for case in cases), default=0), _FEWEST_TICKS), slowest, whole)


def _case(identity: str, name: str, failure: str, took: str, reached: str, frames: str) -> CaseResult:
    ticks, ms = map(int, took.split())
    trace = [(file, int(line)) for file, _, line in (frame.rpartition(":") for frame in frames.splitlines())]
    return CaseResult(identity, name, failure, ticks, ms, frozenset(map(int, reached.split())), trace)


def _adapters(classpath: Sequence[Path], classes: Sequence[str]) -> list[str]:
    """Returns those of the frameworks on the classpath. It raises if the named classes need another."""
    codes = [class_bytes(classpath, name) for name in classes]
    if None in codes:
        raise InputError(f"no test was found: {classes[codes.index(None)]} is not on the classpath")
    found = [JUNIT_4] if class_bytes(classpath, "org.junit.runner.Request") else []
    if class_bytes(classpath, "org.junit.jupiter.api.Test"):
        needed = ("platform.launcher.Launcher", "jupiter.engine.JupiterTestEngine")
        if not (lacking := [name for name in needed if not class_bytes(classpath, f"org.junit.{name}")]):
            found.append(JUNIT_5)
        elif not found or b"org/junit/jupiter" in b"".join(filter(None, codes)):
            jar = "-".join(["junit", *lacking[0].split(".")[:2]])
            raise InputError(f"{jar} is not on the classpath; add it to the tests' dependencies")
    if not found:
        raise InputError("no test was found: neither JUnit 4 nor JUnit 5 is on the classpath")
    return found


class Runner:
    def __init__(
        self,
        classes: Sequence[str],
        classpath: Sequence[Path],
        scratch: Scratch,
        folder: Path,
        recompiled: Path | None = None,
    ) -> None:
        """`classes` are the named tests. The classes in `recompiled` replace stale ones on the classpath."""
        self.classes, self.built_classpath, self.scratch = classes, classpath, scratch
        self.classpath = [recompiled, *classpath] if recompiled else classpath
        self.adapters, self._folder = _adapters(self.classpath, classes), folder
        self._jvm: Jvm | None = None
        self._layers: dict[str, Texts] = {}
        self._compiled: Texts = {}

    def _ask_compiler(self, jvm: Jvm, texts: Texts, level: int | None = None) -> list[CompileError]:
        classpath = os.pathsep.join(map(str, [*self.classpath, jvm.classes]))
        request = ("compile", classpath) if level is None else (f"check {level}", classpath, "")
        return jvm.compile(*request, *source_fields(texts), seconds=_COMPILE_SECONDS)

    def _running(self) -> Jvm:
        if self._jvm and self._jvm.is_running:
            return self._jvm
        jvm = self._jvm = self.scratch.start_jvm(_JVM_OPTIONS, self._folder)
        adapters = (SOURCES / f"{name}.java" for name in self.adapters)
        if errors := self._ask_compiler(jvm, {path: path.read_bytes() for path in adapters}):
            raise InputError(f"this JUnit cannot be used: {errors[0].message}")
        jvm.ask("open", os.pathsep.join(map(str, self.classpath)), *self.adapters, seconds=_COMPILE_SECONDS)
        for layer, texts in self._layers.items():
            self._ask_compiler(jvm, texts)
            jvm.ask("keep", layer, seconds=_COMPILE_SECONDS)
        if self._compiled:
            self._ask_compiler(jvm, self._compiled)
        return jvm

    def compile(self, texts: Texts) -> list[CompileError]:
        """Their classes shadow the classpath's in the runs that follow."""
        self._compiled = {}
        errors = self._ask_compiler(self._running(), texts)
        self._compiled = texts
        return errors

    def keep(self, layer: str, texts: Texts) -> list[CompileError]:
        """Compiles classes that stay, under whatever is compiled later."""
        if not (errors := self.compile(texts)):
            self._running().ask("keep", layer, seconds=_COMPILE_SECONDS)
            self._layers[layer], self._compiled = texts, {}
        return errors

    def errors_at_level(self, texts: Texts, level: int) -> list[str]:
        """Returns what `javac --release` says of the files. No class changes."""
        return [error.message for error in self._ask_compiler(self._running(), texts, level)]

    def run(
        self,
        limits: Limits,
        chosen: int,
        *,
        ids: Sequence[str] = (),
        classes: Sequence[str] = (),
        probes: int = 0,
        variant: int = 0,
    ) -> RunResult:
        """Runs the tests with these ids, or all, of these classes, or of the named ones."""
        request = "run", " ".join(classes or self.classes), chosen, variant, probes, limits.ticks, limits.ms
        try:
            worn, loaded, last, *fields = self._running().ask(*request, *ids, seconds=limits.seconds)
        except EndedError as error:
            if "OutOfMemory" in str(error):
                self.close()
            raise
        if worn:
            self.close()
        starts = range(0, len(fields), _FIELDS_A_CASE)
        cases = [_case(*fields[start : start + _FIELDS_A_CASE]) for start in starts]
        reached = frozenset(map(int, last.split())).union(*(case.reached for case in cases))
        return RunResult(cases, loaded.split(), reached)

    def close(self) -> None:
        if self._jvm:
            self._jvm.close()
