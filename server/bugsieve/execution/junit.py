"""The fast path: tests in a warm JVM. The failing ones run first, then their classes, then all the others."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from bugsieve.errors import FastPathError
from bugsieve.execution.baseline import Baseline, MoreTargets, NamedTests, take_baseline
from bugsieve.execution.classpath import class_bytes
from bugsieve.execution.coverage import instrumented
from bugsieve.execution.frameworks import require_framework
from bugsieve.execution.input_variants import InputVariants
from bugsieve.execution.module_tests import ModuleTests
from bugsieve.execution.outcomes import outcomes_of, plain_name
from bugsieve.execution.regression import RegressionTests
from bugsieve.execution.runner import AS_COMPILED, CANDIDATE_LAYER, ORIGINAL, CaseResult, RunResult
from bugsieve.execution.suite import (
    Behaviour,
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
from bugsieve.java.class_files import read_class
from bugsieve.java.jvm.checker import first_new_error
from bugsieve.java.jvm.javac import CompileError, Texts
from bugsieve.java.jvm.mutant_schemata import can_dispatch, with_copies, with_loop_guards
from bugsieve.java.jvm.process import EndedError
from bugsieve.java.loading import JavaFile
from bugsieve.java.projects import class_name, top_level_classes
from bugsieve.java.source import Method, Source
from bugsieve.workspace.build_settings import declared_java_level

_FIRST_TESTS = 16
_QUICK_MS, _SLOW_MS = 20, 200


def _failed(case: CaseResult) -> SuiteResult:
    return failing(case.name, case.failure)


def _guarded(code: PatchedCode) -> Texts:
    return {file.path: instrumented(Source(file.data)) for file in code.files}


class JUnitSuite:
    remark = ""
    _baseline: Baseline
    _regression: RegressionTests
    _variants: InputVariants

    def __init__(
        self,
        module: ModuleTests,
        modules: Callable[[Collection[Path]], Sequence[ModuleTests]],
        named: NamedTests,
        budget: float,
        more: MoreTargets | None = None,
        sources: Sequence[JavaFile] = (),
        is_confined: bool = True,
    ) -> None:
        """`modules` gives those that use some files. `sources` are those of the named classes."""
        self._module, self._modules, self._named, self._budget = module, modules, named, budget
        self._more, self._sources, self._is_confined = more, sources, is_confined
        self._copy, self._runner = module.copy, module.runner
        self._strict_errors: dict[tuple[Path, ...], list[str]] = {}

    @property
    def failures(self) -> list[Failure]:
        messages = {plain_name(case.name): case.failure for case in reversed(self._baseline.failing)}
        return [Failure(*pair) for pair in reversed(messages.items())]

    @property
    def _first(self) -> list[CaseResult]:
        """The quickest failing tests, which turn nearly every candidate down."""
        first = self._baseline.failing[:_FIRST_TESTS]
        return [case for case in first if case.ms <= 2 * first[0].ms + _QUICK_MS]

    @property
    def is_slow(self) -> bool:
        return sum(case.ms for case in self._first) > _SLOW_MS

    def _require_classes(self) -> None:
        task = self._module.task
        for name in self._named.classes:
            if (data := class_bytes(task.classpath, name)) is None:
                raise FastPathError(f"no test was found: {name} is not on the classpath")
            compiled = read_class(data)
            require_framework(task, compiled.types if compiled else frozenset(), self._runner.frameworks)

    def _require_agreement(self) -> None:
        cases = [*self._baseline.failing, *self._baseline.passing]
        own = {
            name: outcomes_of(case for case in cases if case.name.startswith((f"{name}#", f"{name}$")))
            for name in self._named.classes
        }
        doubtful = {
            name: outcomes for name, outcomes in own.items() if self._module.is_doubtful(name, outcomes)
        }
        self._module.compare_with_build(doubtful, self._budget)
        if any(map(self._module.disagrees, doubtful)):
            raise FastPathError("the tests end differently on the fast path")

    def begin(self, targets: list[Target]) -> list[Target]:
        self._require_classes()
        self._copy.compiler.start()
        self._runner.start()
        self._baseline = take_baseline(self._module, targets, self._named, self._more, self._budget)
        self._require_agreement()
        coverage, named = self._baseline.coverage, self._named
        coverage.score(self._baseline.failing, self._baseline.passing)
        self._regression = RegressionTests(self._modules, named.classes, named.also_failing, coverage.size)
        self._variants = InputVariants(self._module, self._baseline, self._sources, self._is_confined)
        return coverage.targets

    def _compile(self, texts: Texts) -> list[CompileError]:
        return self._copy.compile_layer(CANDIDATE_LAYER, texts)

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
        denied = self._copy.scratch.denied()
        self._copy.scratch.restore()
        return trespassing(denied) if denied else result

    def _run_named(self, chosen: int, least: int | None) -> SuiteResult:
        limits = self._baseline.limits
        cases = self._runner.run(
            self._named.classes, limits, chosen, ids=[case.id for case in self._first]
        ).cases
        failed = [case for case in cases if case.failure]
        if failed and (least is None or len(cases) - len(failed) < least):
            return _failed(failed[0])
        whole = self._runner.run(self._named.classes, limits, chosen)
        if not (failed or self._runner.is_isolated or whole.passed.issuperset(case.id for case in cases)):
            whole = self._runner.run(self._named.classes, limits, chosen, alone=True)
            # A test that passes only once in a JVM has left something behind in a library.
            self._runner.is_isolated = whole.passed.issuperset(case.id for case in cases)
        return self._compare(whole)

    def _compare(self, run: RunResult) -> SuiteResult:
        to_mend, steady = self._baseline.failing, self._baseline.passing
        cases, passed = {case.id: case for case in run.cases}, run.passed
        if broken := next((case for case in steady if case.id not in passed), None):
            return _failed(cases.get(broken.id, broken))._replace(breaks_others=True)
        # A failure outside any test, as in a set-up, is mended when it is gone.
        left = [c for c in to_mend if c.id not in passed and (c.id in cases or not c.name.endswith("#"))]
        if any(case.name.endswith("#") for case in to_mend):
            known = {case.id for case in (*to_mend, *steady)}
            left += [case for case in run.cases if case.failure and case.id not in known]
        if left or not passed:
            result = _failed(cases.get((left or to_mend)[0].id, to_mend[0]))
            return result._replace(mended=max(len(to_mend) - len(left), 0))
        return passing(sum(not case.failure for case in run.cases))

    def _java_level(self, code: PatchedCode) -> int | None:
        """Returns the lower of what the build declares and what the changed class was compiled for."""
        path, own_folder = code.files[0].path, self._copy.scratch.folder
        built = [entry for entry in self._module.task.classpath if entry.parent != own_folder]
        data = class_bytes(built, class_name(path, Source(code.files[0].data)))
        compiled = read_class(data) if data else None
        return min(filter(None, (declared_java_level(path), compiled and compiled.java_level)), default=None)

    def _strict_error(self, code: PatchedCode, texts: Texts) -> str:
        compiler, level = self._copy.compiler, self._java_level(code)
        if not (errors := compiler.strict_errors(texts, level)):
            return ""
        if (paths := tuple(texts)) not in self._strict_errors:
            originals = {path: self._copy.workspace.read(path).data for path in paths}
            self._strict_errors[paths] = compiler.strict_errors(originals, level)
        error = first_new_error(self._strict_errors[paths], errors)
        return f"{error} (for Java {level})" if error and level else error

    def confirm(self, code: PatchedCode, result: SuiteResult, seconds: float) -> SuiteResult:
        deadline, exact = time.monotonic() + seconds, {file.path: file.data for file in code.files}
        if error := self._strict_error(code, exact):
            return not_compiled(error)
        named = self._compile_and_judge(exact, None)  # exactly as it would be written
        if named.status is not Status.PASSED:
            return named
        if errors := self._compile(_guarded(code)):
            return not_compiled(errors[0].message)
        changed = [name for file in code.files for name in top_level_classes(Source(file.data))]
        others = self._regression.check(code.saved, changed, self._entry_probe(code), deadline)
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
