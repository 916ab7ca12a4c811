"""Tests that Maven or Gradle runs for each candidate, since the fast path cannot run them as it does."""

import time
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from bugsieve.errors import InputError
from bugsieve.execution.baseline import MoreTargets, NamedTests
from bugsieve.execution.build_tests import BuildRun
from bugsieve.execution.confinement.journal import refuse_denials
from bugsieve.execution.module_tests import OUT_OF_TIME, ModuleTests
from bugsieve.execution.outcomes import Outcomes, difference, merged
from bugsieve.execution.regression import judge
from bugsieve.execution.slow_suite import SlowSuite
from bugsieve.execution.suite import (
    Failure,
    PatchedCode,
    Status,
    SuiteResult,
    Target,
    failing,
    not_compiled,
    passing,
    trespassing,
)


class BuildSuite(SlowSuite):
    def __init__(
        self,
        module: ModuleTests,
        modules: Callable[[Collection[Path]], Sequence[ModuleTests]],
        named: NamedTests,
        budget: float,
        more: MoreTargets | None,
    ) -> None:
        super().__init__(more, [entry for entry in module.task.classpath if entry.is_file()])
        self._module, self._modules, self._named, self._seconds = module, modules, named, budget
        self._original = Outcomes()
        self._whole: dict[ModuleTests, BuildRun] = {}

    def begin(self, targets: list[Target]) -> list[Target]:
        ran = self._module.by_build(self._named.classes, self._seconds)
        self._original = merged(ran.classes.values())
        to_mend = {
            name: said for name, said in self._original.failing.items() if self._named.is_to_mend(name)
        }
        if to_mend or ran.error:
            refuse_denials(ran.denied)
        if ran.error:
            raise InputError(f"{self._module.copy.build.tool} cannot run the tests: {ran.error}")
        if not to_mend:
            found = (
                "no test fails, so there is nothing to fix" if self._original.count else "no test was found"
            )
            raise InputError(found)
        self._seconds, self.failures = 3 * ran.seconds + 3, [Failure(*pair) for pair in to_mend.items()]
        return self._with_traces(targets, "\n".join(to_mend.values()))

    def attempt_patch(self, code: PatchedCode, least: int | None) -> SuiteResult:
        ran = self._module.by_build(self._named.classes, self._seconds, code.saved)
        if ran.denied:
            return trespassing(ran.denied)
        if ran.error:
            return SuiteResult(Status.FAILED, ran.error) if ran.is_compiled else not_compiled(ran.error)
        after = merged(ran.classes.values())
        if (result := judge(self._original, after, False)).status is Status.FAILED:
            return result
        mended = set(difference(self._original, after).mended)
        left = [one for one in self.failures if one.test not in mended]
        return failing(*left[0])._replace(mended=len(self.failures) - len(left)) if left else result

    def confirm(self, code: PatchedCode, result: SuiteResult, seconds: float) -> SuiteResult:
        deadline, passed = time.monotonic() + seconds, 0
        for module in self._modules(code.saved):
            if module not in self._whole or self._whole[module].error:
                self._whole[module] = module.by_build([], deadline - time.monotonic())
            before, after = self._whole[module], module.by_build([], deadline - time.monotonic(), code.saved)
            if error := before.error or after.error:
                why = OUT_OF_TIME if time.monotonic() >= deadline else error
                return result._replace(not_run=f"the other tests were not run: {why}")
            if set(after.denied) - set(before.denied):
                return trespassing(after.denied)
            for name in dict.fromkeys([*before.classes, *after.classes]):
                old, new = (run.classes.get(name, Outcomes()) for run in (before, after))
                if (judged := judge(old, new, name in self._named.also_failing)).status is Status.FAILED:
                    return judged
                if before.denied and new.failed:
                    why = f"it may need {before.denied[0]}"
                    return result._replace(not_run=f"{name.rpartition('.')[2]} was not run: {why}")
                passed += judged.passed
        return passing(passed)
