"""Runs JUnit on the original, to learn which tests fail, whether steadily, and what they cover."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from bugsieve.errors import InputError
from bugsieve.execution.coverage import Coverage
from bugsieve.execution.runner import (
    ORIGINAL,
    UNLIMITED_TICKS,
    CaseResult,
    Limits,
    Runner,
    RunResult,
    limits_after,
)
from bugsieve.execution.suite import Target
from bugsieve.java.jvm.process import UNFINISHED, EndedError

ENDLESS_MS = 5000
"""A test of the original that loops for so long in the files under repair counts as failing."""
_MOST_RUNS, _QUICK_RUN_MS = 4, 1000
_LINKAGE = ("java.lang.NoClassDefFoundError", "java.lang.UnsupportedClassVersionError")

MoreTargets = Callable[[Sequence[str], Sequence[str]], list[Target]]
"""Gives other files to search, from the classes that the failing tests load and the files in their traces."""


class Baseline(NamedTuple):
    coverage: Coverage
    failing: list[CaseResult]
    """Those that a fix must mend, the quickest first."""
    passing: list[CaseResult]
    limits: Limits


def _to_mend(cases: Sequence[CaseResult], methods: Sequence[str]) -> list[CaseResult]:
    """Returns the failing tests, of those methods if any are named."""
    chosen = [c for c in cases if not methods or c.name.partition("[")[0] in methods or c.name.endswith("#")]
    if not chosen:
        raise InputError(f"no test was found{f' named {methods[0]}' if methods else ''}")
    if not (failing := [case for case in chosen if case.failure]):
        count = f"all {len(chosen):,} pass" if chosen[1:] else "it passes"
        raise InputError(f"no test fails ({count}), so there is nothing to fix")
    if all(c.failure.startswith(_LINKAGE) or c.name.endswith("#initializationError") for c in failing):
        raise InputError(f"the tests cannot run on this classpath: {failing[0].failure}")
    return failing


def _require_steady(runs: Sequence[RunResult]) -> None:
    outcomes = {(case.id, case.name, not case.failure) for run in runs for case in run.cases}
    if unsteady := [name for id_, name, passed in outcomes if passed and (id_, name, False) in outcomes]:
        raise InputError(f"the tests are flaky: {min(unsteady)} both passes and fails on the original")


def take_baseline(
    runner: Runner, targets: list[Target], methods: Sequence[str], more: MoreTargets | None, seconds: float
) -> Baseline:
    def run(limits: Limits, ids: Sequence[str] = ()) -> RunResult:
        try:
            return runner.run(limits._replace(seconds=seconds), ORIGINAL, ids=ids, probes=coverage.size)
        finally:
            runner.scratch.check_confinement()

    try:
        coverage = Coverage(runner, targets, None if more else targets[0])
        first = run(Limits(UNLIMITED_TICKS, ENDLESS_MS, seconds))
        to_mend, limits = _to_mend(first.cases, methods), limits_after(first.cases)
        ids = [case.id for case in to_mend]
        if more:
            traced = [file for case in to_mend for file, _ in case.frames]
            coverage = Coverage(runner, coverage.targets + more(run(limits, ids).loaded, traced), None)
            limits = limits._replace(ticks=UNLIMITED_TICKS)  # the new files' loops were not counted
        alone = {case.id: case for case in run(limits, ids).cases}
        runs = [first, run(limits)]
        while len(runs) < _MOST_RUNS and sum(case.ms for case in runs[-1].cases) < _QUICK_RUN_MS:
            runs.append(run(limits_after(runs[-1].cases)))
    except EndedError as error:
        remedy = f" within the budget of {seconds:g} s" if str(error) == UNFINISHED else ""
        raise InputError(f"the tests cannot run on the original: {error}{remedy}") from None
    runner.scratch.restore()
    _require_steady(runs)
    failing = [
        case._replace(reached=case.reached | alone.get(case.id, case).reached)
        for case in _to_mend(runs[1].cases, methods)
    ]
    passing = [case for case in runs[1].cases if not case.failure]
    coverage.score(failing, passing)
    return Baseline(
        coverage, sorted(failing, key=lambda case: case.ms), passing, limits_after(runs[-1].cases)
    )
