"""Runs the other test classes on a patch, to see that none of their tests gets worse."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from bugsieve.errors import ConfinementError
from bugsieve.execution.baseline import ENDLESS_MS
from bugsieve.execution.module_tests import NO_FRAMEWORK, OUT_OF_TIME, ClassRun, ModuleTests
from bugsieve.execution.outcomes import Outcomes, difference
from bugsieve.execution.records import top_level
from bugsieve.execution.runner import AS_COMPILED, ORIGINAL, UNLIMITED_TICKS, Limits, limits_after
from bugsieve.execution.suite import Status, SuiteResult, failing, passing, trespassing
from bugsieve.java.jvm.process import UNFINISHED

_MOST_NAMED = 3
_UNLIMITED = Limits(UNLIMITED_TICKS, ENDLESS_MS, float("inf"))
_NEW_JVM_MS = 10_000


def describe_not_run(not_run: Mapping[str, str]) -> str:
    """Takes the reason for each class."""
    if not not_run:
        return ""
    names = ", ".join(name.rpartition(".")[2] for name in list(not_run)[:_MOST_NAMED])
    more = f" and {len(not_run) - _MOST_NAMED:,} more" if len(not_run) > _MOST_NAMED else ""
    return f"{names}{more} {'were' if len(not_run) > 1 else 'was'} not run: {next(iter(not_run.values()))}"


def judge(before: Outcomes, after: Outcomes, must_pass: bool) -> SuiteResult:
    """Tests that failed before may fail still, unless their class `must_pass`."""
    changed = difference(before, after)
    worse = changed.broken | dict.fromkeys(changed.gone, "it did not run")
    if bad := worse or (changed.failing if must_pass else {}):
        return failing(*next(iter(bad.items())))
    return passing(sum(after.passed.values()), UNFINISHED if UNFINISHED in changed.failing.values() else "")


class RegressionTests:
    """Each class runs once on the original, and then only for the patches that it was seen to reach."""

    def __init__(
        self,
        modules: Callable[[Collection[Path]], Sequence[ModuleTests]],
        named: Collection[str],
        to_mend: Collection[str],
        probes: int,
    ) -> None:
        """`modules` gives those that use some files. `to_mend` are more classes whose failures must go."""
        self._modules, self._named, self._to_mend, self._probes = modules, named, to_mend, probes
        self._originals: dict[tuple[ModuleTests, str], ClassRun] = {}
        self._breakers: set[str] = set()
        """The classes that have turned a patch down."""

    def original(self, module: ModuleTests, name: str, deadline: float) -> ClassRun:
        if (ran := self._originals.get((module, name))) is None or ran.obstacle == OUT_OF_TIME:
            ran = module.run_unknown(name, ORIGINAL, _UNLIMITED, self._probes, deadline)
            self._originals[module, name] = ran
        return ran

    def _run_patched(
        self, module: ModuleTests, name: str, original: ClassRun, deadline: float, alone: bool
    ) -> tuple[SuiteResult, Outcomes]:
        limits = limits_after(original.run.cases)
        if any(case.failure == UNFINISHED for case in original.run.cases):
            limits = _UNLIMITED._replace(ms=max(limits.ms, ENDLESS_MS))
        if alone:
            limits = Limits(limits.ticks, limits.ms + _NEW_JVM_MS, limits.seconds + _NEW_JVM_MS / 1000)
        seconds = min(limits.seconds, deadline - time.monotonic())
        ran = module.run(name, AS_COMPILED, limits._replace(seconds=seconds), 0, alone)
        if ran.obstacle and time.monotonic() >= deadline:
            return passing(0, OUT_OF_TIME), Outcomes()
        if ran.obstacle:
            return SuiteResult(Status.FAILED, f"in {name.rpartition('.')[2]}, {ran.obstacle}"), Outcomes()
        if ran.denied and not original.denied:
            return trespassing(ran.denied), Outcomes()
        return judge(original.outcomes, ran.outcomes, name in self._to_mend), ran.outcomes

    def _check_class(
        self, module: ModuleTests, name: str, original: ClassRun, deadline: float
    ) -> tuple[SuiteResult, Outcomes]:
        """A class turns its first patch down only if it fails again in a new JVM, since it may be flaky."""
        if time.monotonic() >= deadline:
            return passing(0, OUT_OF_TIME), Outcomes()
        first = self._run_patched(module, name, original, deadline, original.needs_own_jvm)
        if first[0].status is Status.FAILED and name not in self._breakers and time.monotonic() < deadline:
            again = self._run_patched(module, name, original, deadline, True)
            return first if again[0].not_run else again
        return first

    def _check_by_build(
        self, module: ModuleTests, names: list[str], files: Mapping[Path, bytes], deadline: float
    ) -> dict[str, SuiteResult]:
        before = module.original_by_build(names, deadline - time.monotonic())
        try:
            ran = module.by_build(names, deadline - time.monotonic(), files)
        except ConfinementError as error:
            return dict.fromkeys(names, passing(0, str(error)))
        if ran.error or len(before) < len(names):
            why = OUT_OF_TIME if time.monotonic() >= deadline else ran.error or "the build cannot run it"
            return dict.fromkeys(names, passing(0, why))
        after = {name: ran.classes.get(name.partition("$")[0], Outcomes()) for name in names}
        return {name: judge(before[name], after[name], name in self._to_mend) for name in names}

    def _check_module(
        self,
        module: ModuleTests,
        files: Mapping[Path, bytes],
        changed: Collection[str],
        probe: int | None,
        deadline: float,
    ) -> dict[str, SuiteResult]:
        """It stops at the first class that fails."""
        results, for_build = dict[str, SuiteResult](), []
        names = (name for name in module.classes(changed) if name not in self._named)
        for name in sorted(names, key=lambda name: (name not in self._breakers, name not in self._to_mend)):
            original = ClassRun() if module.disagrees(name) else self.original(module, name, deadline)
            loads_change = not top_level(original.run.loaded).isdisjoint(changed)
            is_beyond_fast_path = (
                original.obstacle not in ("", OUT_OF_TIME, NO_FRAMEWORK) and not original.denied
            )
            if module.disagrees(name) or (is_beyond_fast_path and module.copy.build.tool):
                for_build.append(name)
            elif original.obstacle:
                results[name] = passing(0, original.obstacle)
            elif loads_change if probe is None else probe in original.run.reached:
                results[name], after = self._check_class(module, name, original, deadline)
                if results[name].status is Status.FAILED:
                    self._breakers.add(name)
                    return results
                for_build += [name] if module.is_doubtful(name, after) else []
            elif original.outcomes.may_be_environmental and module.is_doubtful(name, original.outcomes):
                for_build.append(name)  # in the build it may get as far as the change
        return results | (self._check_by_build(module, for_build, files, deadline) if for_build else {})

    def check(
        self, files: Mapping[Path, bytes], changed: Collection[str], probe: int | None, deadline: float
    ) -> SuiteResult:
        """Runs the candidate layer, compiled from `files`. Each run of the change passes any `probe`."""
        passed, not_run = 0, dict[str, str]()
        for module in self._modules(files):
            for name, result in self._check_module(module, files, changed, probe, deadline).items():
                if result.status is Status.FAILED:
                    return result
                passed += result.passed
                not_run |= {name: result.not_run} if result.not_run else {}
        return passing(passed, describe_not_run(not_run))
