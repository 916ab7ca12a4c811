"""Runs the tests of one module in a warm JVM, which is started again whenever a run costs it its life."""

import os
import re
import sys
import time
from base64 import b64encode
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from bugsieve.execution.builds.model import TestTask
from bugsieve.execution.compiler import Compiler
from bugsieve.execution.frameworks import available_frameworks
from bugsieve.execution.scratch import Scratch
from bugsieve.java.jvm.javac import Classes
from bugsieve.java.jvm.process import EndedError, Jvm

AS_COMPILED, ORIGINAL = -1, -2
"""In place of the number of a copy: the candidate layer as it is, and the code without that layer."""
ORIGINAL_LAYER, VARIANTS_LAYER, CANDIDATE_LAYER = "original", "variants", "candidate"
UNLIMITED_TICKS = sys.maxsize
_START_SECONDS = 120.0
_JVM_OPTIONS = (
    "-Xmx1g",
    "-ea",
    "-Djava.awt.headless=true",
    "-Djdk.attach.allowAttachSelf=true",  # so that Mockito needs no child process
    "-Dspring.test.context.cache.maxSize=1",  # no later run can use a context of an earlier one
    "-Djava.system.class.loader=bugsieve.Classes",
)
_FIELDS_A_CASE = 6
_FEWEST_TICKS, _FEWEST_MS, _FEWEST_SECONDS = 2_000_000, 300, 3.0
_MOST_STALE_RUNS = 3
_IDENTITY_HASH = re.compile(r"@[0-9a-f]{4,8}\b|\$\$Lambda[$/\w]*")


def without_hashes(text: str) -> str:
    """Removes what `Object.toString` prints differently in each run."""
    return _IDENTITY_HASH.sub("", text)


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


class RunResult(NamedTuple):
    cases: list[CaseResult]
    loaded: list[str]
    """The project's classes that a run with probes loaded."""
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


def _fields(classes: Classes) -> Iterator[str]:
    for name, code in classes.items():
        yield from (name, b64encode(code).decode())


class Runner:
    """Libraries stay loaded between runs, and the project's own classes are loaded anew for each."""

    def __init__(
        self,
        task: TestTask,
        own: Sequence[Path],
        layers: dict[str, Classes],
        compiler: Compiler,
        scratch: Scratch,
    ) -> None:
        """`own` are the project's entries of the classpath. The classes in `layers` replace theirs."""
        self.task, self._own, self._layers, self._compiler, self.scratch = (
            task,
            own,
            layers,
            compiler,
            scratch,
        )
        self.is_isolated = False
        """True if each run gets a JVM of its own, since libraries keep something from run to run."""
        self._jvm: Jvm | None = None
        self._sent: dict[str, Classes] = {}
        self._runs = self._stale_runs = 0
        self._cold_seconds = 0.0

    @cached_property
    def frameworks(self) -> list[str]:
        return available_frameworks(self.task)

    @property
    def has_run(self) -> bool:
        """True if the next run would share its JVM with an earlier one."""
        return bool(self._runs and self._jvm and self._jvm.is_running and not self.is_isolated)

    def start(self) -> Jvm:
        if not (self._jvm and self._jvm.is_running):
            task, listed = self.task, self.scratch.folder / f"classpath-{id(self)}"
            lines = (os.pathsep.join(map(str, entries)) + "\n" for entries in (task.classpath, self._own))
            listed.write_text("".join(lines), "utf-8")
            options = *_JVM_OPTIONS, f"-Dbugsieve.classpath={listed}", *task.jvm_options
            self._jvm = self.scratch.start_jvm(options, task.folder, self._compiler.tools, task.environment)
            self._sent, self._runs = {}, 0
        return self._jvm

    def _ready(self, layers: Sequence[str]) -> Jvm:
        jvm = self.start()
        if not self._runs:
            properties = (field for pair in self.task.properties.items() for field in pair)
            adapters = self._compiler.adapters(self.frameworks, self.task.classpath)
            jvm.ask("set", *properties, seconds=_START_SECONDS)
            jvm.ask("open", " ".join(self.frameworks), *_fields(adapters), seconds=_START_SECONDS)
        for layer in layers:
            if self._sent.get(layer) is not self._layers[layer]:
                jvm.ask("keep", layer, *_fields(self._layers[layer]), seconds=_START_SECONDS)
                self._sent[layer] = self._layers[layer]
        return jvm

    def run(
        self,
        classes: Sequence[str],
        limits: Limits,
        chosen: int,
        *,
        ids: Sequence[str] = (),
        probes: int = 0,
        variant: int = 0,
        alone: bool = False,
    ) -> RunResult:
        """Runs the classes' tests with these ids, or all. With `alone` they get a JVM of their own."""
        if (alone := alone or self.is_isolated) and self._runs:
            self.close()
        wanted = {ORIGINAL_LAYER: True, VARIANTS_LAYER: variant > 0, CANDIDATE_LAYER: chosen != ORIGINAL}
        layers = [layer for layer, is_wanted in wanted.items() if is_wanted and layer in self._layers]
        jvm, started = self._ready(layers), time.monotonic()
        slack, self._runs = 0 if self._runs else 2 * self._cold_seconds, self._runs + 1
        request = " ".join(classes), " ".join(layers), chosen, variant, probes, limits.ticks
        settings = limits.ms + int(1000 * slack), "alone" if alone else ""
        try:
            state, loaded, last, *fields = jvm.ask(
                "run", *request, *settings, *ids, seconds=limits.seconds + slack
            )
        except EndedError:
            self.close()
            raise
        starts = range(0, len(fields), _FIELDS_A_CASE)
        cases = [_case(*fields[start : start + _FIELDS_A_CASE]) for start in starts]
        if self._runs == 1 and cases and not self._cold_seconds:
            self._cold_seconds = time.monotonic() - started - sum(case.ms for case in cases[1:]) / 1000
        if state or alone:
            self.close()
        if state == "stale":
            self._stale_runs += 1
            self.is_isolated = self._stale_runs >= _MOST_STALE_RUNS
            return self.run(classes, limits, chosen, ids=ids, probes=probes, variant=variant, alone=True)
        reached = frozenset(map(int, last.split())).union(*(case.reached for case in cases))
        return RunResult(cases, loaded.split(), reached)

    def close(self) -> None:
        if self._jvm:
            self._jvm.close()
