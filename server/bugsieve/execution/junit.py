"""Tests that JUnit runs in one warm JVM: the failing ones first, then their classes, then all the others."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from bugsieve.execution.baseline import Baseline, MoreTargets, take_baseline
from bugsieve.execution.classpath import class_bytes
from bugsieve.execution.coverage import instrumented
from bugsieve.execution.input_variants import InputVariants
from bugsieve.execution.regression import RegressionTests, failed_case
from bugsieve.execution.runner import AS_COMPILED, ORIGINAL, CaseResult, Runner, RunResult, Texts
from bugsieve.execution.suite import (
    Behaviour,
    Failure,
    PatchedCode,
    Status,
    SuiteResult,
    Target,
    not_compiled,
    passing,
    trespassing,
)
from bugsieve.java.class_files import read_class
from bugsieve.java.jvm.checker import first_new_error
from bugsieve.java.jvm.mutant_schemata import can_dispatch, with_copies, with_loop_guards
from bugsieve.java.jvm.process import CompileError, EndedError
from bugsieve.java.loading import JavaFile
from bugsieve.java.projects import class_name, top_level_classes
from bugsieve.java.source import Method, Source
from bugsieve.workspace.build_settings import declared_java_level
from bugsieve.workspace.patches import Reader

_FIRST_TESTS = 16
_QUICK_MS, _SLOW_MS = 20, 200


def _guarded(code: PatchedCode) -> Texts:
    return {file.path: instrumented(Source(file.data)) for file in code.files}


class JUnitSuite:
    remark = ""
    _baseline: Baseline
    _regression: RegressionTests
    _variants: InputVariants

    def __init__(
        self,
        runner: Runner,
        read: Reader,
        budget: float,
        methods: Sequence[str] = (),
        more: MoreTargets | None = None,
        sources: Sequence[JavaFile] = (),
        is_confined: bool = True,
    ) -> None:
        """`methods` are the tests to mend, if not all that fail. `sources` are those of the named classes."""
        self._runner, self._read, self._budget, self._methods, self._more = (
            runner,
            read,
            budget,
            methods,
            more,
        )
        self._sources, self._is_confined = sources, is_confined
        self._level_errors: dict[tuple[Path, ...], list[str]] = {}

    @property
    def failures(self) -> list[Failure]:
        return [Failure(case.name, case.failure) for case in self._baseline.failing]

    @property
    def _first(self) -> list[CaseResult]:
        """The quickest failing tests, which turn nearly every candidate down."""
        failing = self._baseline.failing[:_FIRST_TESTS]
        return [case for case in failing if case.ms <= 2 * failing[0].ms + _QUICK_MS]

    @property
    def is_slow(self) -> bool:
        return sum(case.ms for case in self._first) > _SLOW_MS

    def begin(self, targets: list[Target]) -> list[Target]:
        self._baseline = take_baseline(self._runner, targets, self._methods, self._more, self._budget)
        self._regression = RegressionTests(self._runner, self._baseline.coverage)
        self._variants = InputVariants(self._runner, self._baseline, self._sources, self._is_confined)
        return self._baseline.coverage.targets

    def _compile(self, texts: Texts) -> list[CompileError]:
        try:
            return self._runner.compile(texts)
        except EndedError as error:  # odd code can crash the compiler
            return [CompileError(0, 0, str(error))]

    def _compile_copies(
        self, target: Target, method: Method, texts: Sequence[bytes]
    ) -> dict[int, str] | None:
        """Returns the errors of the copies that were left out, or None if no copy can stand in this file."""
        errors: dict[int, str] = {}
        while True:
            schema = with_copies(method, [b"" if n in errors else text for n, text in enumerate(texts)], True)
            if not (found := self._compile({target.path: schema.data})):
                return errors
            new = {n: messages[0] for n, messages in enumerate(schema.sort(found)[0]) if messages}
            if not new.keys() - errors.keys():
                return None
            errors |= new

    def attempt(
        self, target: Target, method: Method, texts: Sequence[bytes], least: int | None
    ) -> Iterator[SuiteResult]:
        errors = self._compile_copies(target, method, texts) if can_dispatch(method) else None
        for number, text in enumerate(texts):
            if errors is None:
                yield self._compile_and_judge({target.path: method.file_with(with_loop_guards(text))}, least)
            else:
                yield not_compiled(errors[number]) if number in errors else self._judge(number, least)

    def attempt_patch(self, code: PatchedCode, least: int | None) -> SuiteResult:
        return self._compile_and_judge(_guarded(code), least)

    def _compile_and_judge(self, texts: Texts, least: int | None) -> SuiteResult:
        errors = self._compile(texts)
        return not_compiled(errors[0].message) if errors else self._judge(AS_COMPILED, least)

    def _judge(self, chosen: int, least: int | None) -> SuiteResult:
        try:
            result = self._run_named(chosen, least)
        except EndedError as error:
            result = SuiteResult(Status.FAILED, str(error))
        denied = self._runner.scratch.denied()
        self._runner.scratch.restore()
        return trespassing(denied) if denied else result

    def _run_named(self, chosen: int, least: int | None) -> SuiteResult:
        limits = self._baseline.limits
        cases = self._runner.run(limits, chosen, ids=[case.id for case in self._first]).cases
        failed = [case for case in cases if case.failure]
        if failed and (least is None or len(cases) - len(failed) < least):
            return failed_case(failed[0])
        return self._compare(self._runner.run(limits, chosen))

    def _compare(self, run: RunResult) -> SuiteResult:
        failing, steady = self._baseline.failing, self._baseline.passing
        cases, passed = {case.id: case for case in run.cases}, run.passed
        if broken := next((case for case in steady if case.id not in passed), None):
            return failed_case(cases.get(broken.id, broken))
        # A failure outside any test, as in a set-up, is mended when it is gone.
        left = [c for c in failing if c.id not in passed and (c.id in cases or not c.name.endswith("#"))]
        if any(case.name.endswith("#") for case in failing):
            known = {case.id for case in (*failing, *steady)}
            left += [case for case in run.cases if case.failure and case.id not in known]
        if left or not passed:
            result = failed_case(cases.get((left or failing)[0].id, failing[0]))
            return result._replace(mended=max(len(failing) - len(left), 0))
        return passing(len(passed))

    def _java_level(self, code: PatchedCode) -> int | None:
        """Returns the lower of what the build declares and what the changed class was compiled for."""
        path = code.files[0].path
        data = class_bytes(self._runner.built_classpath, class_name(path, Source(code.files[0].data)))
        compiled = read_class(data) if data else None
        return min(filter(None, (declared_java_level(path), compiled and compiled.java_level)), default=None)

    def _error_at_level(self, code: PatchedCode, texts: Texts) -> str:
        if (level := self._java_level(code)) is None or not (
            errors := self._runner.errors_at_level(texts, level)
        ):
            return ""
        if (paths := tuple(texts)) not in self._level_errors:
            originals = {path: self._read(path).data for path in paths}
            self._level_errors[paths] = self._runner.errors_at_level(originals, level)
        error = first_new_error(self._level_errors[paths], errors)
        return error and f"{error} (for Java {level})"

    def confirm(self, code: PatchedCode, result: SuiteResult, seconds: float) -> SuiteResult:
        deadline, exact = time.monotonic() + seconds, {file.path: file.data for file in code.files}
        if error := self._error_at_level(code, exact):
            return not_compiled(error)
        named = self._compile_and_judge(exact, None)  # exactly as it would be written
        if named.status is not Status.PASSED:
            return named
        if errors := self._compile(_guarded(code)):
            return not_compiled(errors[0].message)
        changed = [name for file in code.files for name in top_level_classes(Source(file.data))]
        others = self._regression.check(changed, self._entry_probe(code), deadline)
        return (
            passing(named.passed + others.passed, others.not_run)
            if others.status is Status.PASSED
            else others
        )

    def _entry_probe(self, code: PatchedCode) -> int | None:
        return self._baseline.coverage.entry_probe(code.method) if code.is_inside_method else None

    def behaviour(self, code: PatchedCode) -> Behaviour | None:
        self._variants.probe = self._entry_probe(code)
        if not self._variants.are_available or (code.files and self._compile(_guarded(code))):
            return None
        return self._variants.behaviour(AS_COMPILED if code.files else ORIGINAL)
