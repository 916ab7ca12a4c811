"""Runs the module's other test classes on a patch, to see that none of their tests gets worse."""

import time
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from bugsieve.execution.baseline import ENDLESS_MS
from bugsieve.execution.class_graph import ClassGraph
from bugsieve.execution.coverage import Coverage
from bugsieve.execution.runner import (
    AS_COMPILED,
    JUNIT_5,
    ORIGINAL,
    UNLIMITED_TICKS,
    CaseResult,
    Limits,
    Runner,
    RunResult,
    limits_after,
)
from bugsieve.execution.suite import Status, SuiteResult, passing, trespassing
from bugsieve.java.jvm.process import UNFINISHED, EndedError

_MOST_NAMED = 3
_OUT_OF_TIME = "the budget ran out"
_JUPITER = ("org.junit.jupiter.api.Test", "org.junit.jupiter.params.")
_OTHER_FRAMEWORKS: tuple[str, ...] = ("org.testng.annotations.", "spock.lang.")


class _Original(NamedTuple):
    """How a test class does without any patch."""

    run: RunResult
    denied: frozenset[str] = frozenset()
    obstacle: str = ""
    """Why it cannot run."""


_NO_RUN = RunResult([], [], frozenset())


def failed_case(case: CaseResult) -> SuiteResult:
    return SuiteResult(Status.FAILED, f"{case.short_name} fails: {case.failure or 'it did not run'}")


def _describe(not_run: dict[str, str]) -> str:
    if not not_run:
        return ""
    names = ", ".join(name.rpartition(".")[2] for name in list(not_run)[:_MOST_NAMED])
    more = f" and {len(not_run) - _MOST_NAMED:,} more" if len(not_run) > _MOST_NAMED else ""
    return f"{names}{more} {'were' if len(not_run) > 1 else 'was'} not run: {next(iter(not_run.values()))}"


class RegressionTests:
    """Each class runs once on the original, and then only for the patches that it was seen to reach."""

    def __init__(self, runner: Runner, coverage: Coverage) -> None:
        self._runner, self._coverage = runner, coverage
        self._originals: dict[str, _Original] = {}
        self._breakers: dict[str, None] = {}
        """The classes that have turned a patch down."""

    @cached_property
    def _graph(self) -> ClassGraph:
        return ClassGraph(self._runner.classpath)

    def _needs_other_framework(self, name: str) -> bool:
        missing = _OTHER_FRAMEWORKS + (() if JUNIT_5 in self._runner.adapters else _JUPITER)
        return any(used.startswith(missing) for one in self._graph.lineage(name) for used in one.types)

    def _run_original(self, name: str, deadline: float) -> _Original:
        if self._needs_other_framework(name):
            return _Original(_NO_RUN, obstacle="its test framework is not available")
        limits = Limits(UNLIMITED_TICKS, ENDLESS_MS, deadline - time.monotonic())
        try:
            run, obstacle = self._runner.run(limits, ORIGINAL, classes=[name], probes=self._coverage.size), ""
        except EndedError as error:
            run, obstacle = _NO_RUN, _OUT_OF_TIME if str(error) == UNFINISHED else str(error)
        denied = self._runner.scratch.denied()
        self._runner.scratch.restore()
        if denied and any(case.failure for case in run.cases):
            obstacle = f"it needs {denied[0]}"
        return _Original(run, frozenset(denied), obstacle)

    def _run_patched(self, name: str, original: _Original, deadline: float) -> SuiteResult:
        """Tests that failed before may fail still, but one that was stopped before must now finish."""
        limits = limits_after(original.run.cases)
        stopped = {case.id for case in original.run.cases if case.failure == UNFINISHED}
        if stopped:
            limits = Limits(UNLIMITED_TICKS, max(limits.ms, ENDLESS_MS), deadline - time.monotonic())
        try:
            seconds = min(limits.seconds, deadline - time.monotonic())
            run = self._runner.run(limits._replace(seconds=seconds), AS_COMPILED, classes=[name])
        except EndedError as error:
            if time.monotonic() >= deadline:
                return passing(0, _OUT_OF_TIME)
            return SuiteResult(Status.FAILED, f"in {name.rpartition('.')[2]}, {error}")
        finally:
            denied = self._runner.scratch.denied()
            self._runner.scratch.restore()
        if denied and not original.denied:
            return trespassing(denied)
        cases, worse = {case.id: case for case in run.cases}, original.run.passed - run.passed
        if broken := next((case for case in original.run.cases if case.id in worse), None):
            return failed_case(cases.get(broken.id, broken))
        is_stopped = any(case.failure == UNFINISHED for case in run.cases)
        return passing(len(run.passed), UNFINISHED if is_stopped else "")

    def _check_class(self, name: str, original: _Original, deadline: float) -> SuiteResult:
        """A class turns its first patch down only if that fails twice, as a flaky test seldom does."""
        result = self._run_patched(name, original, deadline)
        if result.status is Status.FAILED and name not in self._breakers and time.monotonic() < deadline:
            again = self._run_patched(name, original, deadline)
            return result if again.not_run else again
        return result

    def check(self, changed: Collection[str], probe: int | None, deadline: float) -> SuiteResult:
        """Runs the code that was compiled last. Every run of the change passes `probe`, if there is one."""
        passed, not_run = 0, dict[str, str]()
        for name in dict.fromkeys([*self._breakers, *self._graph.tests_reaching(changed)]):
            if name in self._runner.classes:
                continue
            if name not in self._originals and time.monotonic() < deadline:
                self._originals[name] = self._run_original(name, deadline)
            original = self._originals.get(name, _Original(_NO_RUN, obstacle=_OUT_OF_TIME))
            loads_change = any(loaded.partition("$")[0] in changed for loaded in original.run.loaded)
            if original.obstacle:
                not_run[name] = original.obstacle
            elif loads_change if probe is None else probe in original.run.reached:
                if time.monotonic() >= deadline:
                    not_run[name] = _OUT_OF_TIME
                    continue
                if (result := self._check_class(name, original, deadline)).status is Status.FAILED:
                    self._breakers[name] = None
                    return result
                passed += result.passed
                not_run |= {name: result.not_run} if result.not_run else {}
        return passing(passed, _describe(not_run))
