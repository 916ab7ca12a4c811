"""Runs the named tests on the original, to learn which tests fail, whether steadily, and what they cover."""

from collections.abc import Callable, Collection, Sequence
from itertools import pairwise, permutations
from typing import NamedTuple

from bugsieve.errors import FastPathError, InputError
from bugsieve.execution.coverage import Coverage
from bugsieve.execution.module_tests import ModuleTests
from bugsieve.execution.outcomes import difference, outcomes_of, plain_name
from bugsieve.execution.runner import (
    ORIGINAL,
    UNLIMITED_TICKS,
    CaseResult,
    Limits,
    RunResult,
    limits_after,
)
from bugsieve.execution.suite import Target
from bugsieve.java.jvm.process import UNFINISHED, EndedError

ENDLESS_MS = 5000
"""A test of the original that loops for so long in the files under repair counts as failing."""
_MOST_RUNS, _QUICK_RUN_MS = 4, 1000
_LINKAGE = tuple(
    f"java.lang.{name}Error"
    for name in ("NoClassDefFound", "UnsupportedClassVersion", "IllegalAccess", "Linkage")
)

MoreTargets = Callable[[Sequence[str], Sequence[str]], list[Target]]
"""Gives other files to search, from the classes that the failing tests load and the files in their traces."""


class NamedTests(NamedTuple):
    classes: Sequence[str]
    """Those that judge each candidate."""
    methods: Sequence[str] = ()
    """If a class has any among these, only they have to be mended."""
    also_failing: frozenset[str] = frozenset()
    """More classes, which a patch has to mend if they reach it."""

    def is_to_mend(self, test: str) -> bool:
        own = [name for name in self.methods if name.partition("#")[0] == test.partition("#")[0]]
        is_class_named = not any(test.startswith(name.partition("#")[0] + "$") for name in self.methods)
        return test.endswith("#") or (plain_name(test) in own if own else is_class_named)


def named_tests(names: Collection[str]) -> NamedTests:
    """Each name is a class, perhaps with `#` and a method."""
    classes = dict.fromkeys(name.partition("#")[0] for name in names)
    return NamedTests(list(classes), [name for name in names if "#" in name])


class Baseline(NamedTuple):
    classes: Sequence[str]
    coverage: Coverage
    failing: list[CaseResult]
    """Those that a fix must mend, the quickest first."""
    passing: list[CaseResult]
    limits: Limits


class _SharedJvmError(FastPathError):
    """What may not happen where each run has a JVM of its own."""


def _to_mend(cases: Sequence[CaseResult], named: NamedTests) -> list[CaseResult]:
    if not (chosen := [case for case in cases if named.is_to_mend(case.name)]):
        raise FastPathError(f"no test was found{f' named {named.methods[0]}' if named.methods else ''}")
    if not (failing := [case for case in chosen if case.failure]):
        count = f"all {len(chosen):,} pass" if chosen[1:] else "it passes"
        raise FastPathError(f"no test fails ({count}), so there is nothing to fix")
    if all(c.failure.startswith(_LINKAGE) or c.name.endswith("#initializationError") for c in failing):
        raise _SharedJvmError(f"the tests cannot run on this classpath: {failing[0].failure}")
    return failing


def _require_steady(runs: Sequence[RunResult], is_isolated: bool) -> None:
    outcomes = [outcomes_of(run.cases) for run in runs]
    for one, other in permutations(outcomes, 2):
        if unsteady := difference(one, other).broken:
            raise _SharedJvmError(
                f"the tests are flaky: {min(unsteady)} both passes and fails on the original"
            )
    exceptions = ({case.failure.partition(":")[0] for case in run.cases} for run in runs)
    if not is_isolated and any(one != other for one, other in pairwise(exceptions)):
        raise _SharedJvmError("the tests fail in another way once they have run")


class _Measurement:
    def __init__(self, module: ModuleTests, named: NamedTests, seconds: float) -> None:
        self._module, self._named, self._seconds, self._probes = module, named, seconds, 1

    def _run(self, limits: Limits, ids: Sequence[str] = ()) -> RunResult:
        limits = limits._replace(seconds=self._seconds)
        try:
            return self._module.runner.run(
                self._named.classes, limits, ORIGINAL, ids=ids, probes=self._probes
            )
        except EndedError as error:
            remedy = f" within the budget of {self._seconds:g} s" if str(error) == UNFINISHED else ""
            kind = InputError if remedy else FastPathError
            raise kind(f"the tests cannot run on the original: {error}{remedy}") from None
        finally:
            self._module.copy.scratch.check_confinement()

    def _cover(self, targets: list[Target], needed: Target | None) -> Coverage:
        coverage = Coverage(self._module.copy, targets, needed)
        self._probes = coverage.size
        return coverage

    def take(
        self, targets: list[Target], more: Callable[[RunResult, list[CaseResult]], list[Target]] | None
    ) -> Baseline:
        coverage = self._cover(targets, None if more else targets[0])
        self._module.copy.scratch.ensure_checkpoint()
        first = self._run(Limits(UNLIMITED_TICKS, ENDLESS_MS, self._seconds))
        to_mend, limits = _to_mend(first.cases, self._named), limits_after(first.cases)
        ids = list(dict.fromkeys(case.id for case in to_mend))
        alone = first if len(to_mend) == len(first.cases) else self._run(limits, ids)
        if more and (added := more(alone, to_mend)):
            coverage = self._cover(coverage.targets + added, None)
            limits = limits._replace(ticks=UNLIMITED_TICKS)  # the new files' loops were not counted
            alone = self._run(limits, ids)
        runs = [first, self._run(limits)]
        while len(runs) < _MOST_RUNS and sum(case.ms for case in runs[-1].cases) < _QUICK_RUN_MS:
            runs.append(self._run(limits_after(runs[-1].cases)))
        _require_steady(runs, self._module.runner.is_isolated)
        reached = {case.id: case.reached for case in alone.cases}
        failing = [
            case._replace(reached=case.reached | reached.get(case.id, case.reached))
            for case in _to_mend(runs[1].cases, self._named)
        ]
        steady = set.intersection(*(run.passed for run in runs))
        passing = [case for case in runs[1].cases if case.id in steady]
        quickest = sorted(failing, key=lambda case: case.ms)
        return Baseline(self._named.classes, coverage, quickest, passing, limits_after(runs[-1].cases))


def take_baseline(
    module: ModuleTests, targets: list[Target], named: NamedTests, more: MoreTargets | None, seconds: float
) -> Baseline:
    """Where runs that share a JVM go wrong, each run gets its own from then on."""
    added: list[Target] = []

    def roam(run: RunResult, failing: list[CaseResult]) -> list[Target]:
        assert more
        added.extend(more(run.loaded, [file for case in failing for file, _ in case.frames]))
        return added

    try:
        return _Measurement(module, named, seconds).take(targets, roam if more else None)
    except _SharedJvmError:
        module.copy.scratch.restore()
        module.runner.is_isolated = True
        return _Measurement(module, named, seconds).take(targets, roam if more else None)
    finally:
        module.copy.scratch.restore()
