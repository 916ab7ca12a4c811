"""Tests that JUnit runs in one warm JVM: the failing ones first, then the rest."""

from collections.abc import Callable, Iterator, Sequence

from bugsieve.execution.baseline import Baseline, take_baseline
from bugsieve.execution.runner import Runner, Test
from bugsieve.execution.suite import Result, Target, passing
from bugsieve.java.jvm.mutant_schemata import can_dispatch, ticking, with_copies
from bugsieve.java.jvm.process import CompileError, EndedError
from bugsieve.java.source import Method
from bugsieve.repair.outcomes import Verdict
from bugsieve.workspace.decoding import to_text

_FIRST_TESTS = 16
_QUICK_MS, _SLOW_MS = 20, 200


class JUnitSuite:
    remark = ""
    _baseline: Baseline

    def __init__(
        self,
        runner: Runner,
        methods: Sequence[str],
        more: Callable[[Sequence[str], Sequence[Test]], list[Target]] | None,
        budget: float,
    ) -> None:
        self._runner, self._methods, self._more, self._budget = runner, methods, more, budget

    @property
    def _first(self) -> list[Test]:
        """The quickest failing tests, which turn nearly every candidate down."""
        failing = self._baseline.failing[:_FIRST_TESTS]
        return [test for test in failing if test.ms <= 2 * failing[0].ms + _QUICK_MS]

    @property
    def is_slow(self) -> bool:
        return sum(test.ms for test in self._first) > _SLOW_MS

    def begin(self, targets: list[Target]) -> list[Target]:
        self._baseline = take_baseline(self._runner, targets, self._methods, self._more, self._budget)
        return self._baseline.targets

    def _compile(self, target: Target, text: str) -> list[CompileError]:
        try:
            return self._runner.compile({str(target.path): text})
        except EndedError as error:  # odd code can crash the compiler
            return [CompileError(0, 0, str(error))]

    def _compile_copies(
        self, target: Target, method: Method, texts: Sequence[bytes]
    ) -> dict[int, str] | None:
        """The errors of those that had to be left out. Nothing if the copies cannot stand in this file."""
        errors: dict[int, str] = {}
        while True:
            copies = with_copies(method, [b"" if n in errors else text for n, text in enumerate(texts)], True)
            if not (found := self._compile(target, copies.text)):
                return errors
            new = {n: messages[0] for n, messages in enumerate(copies.sort(found)[0]) if messages}
            if not new.keys() - errors.keys():
                return None
            errors |= new

    def attempt(self, target: Target, method: Method, texts: Sequence[bytes], least: int) -> Iterator[Result]:
        errors = self._compile_copies(target, method, texts) if can_dispatch(method) else None
        for number, text in enumerate(texts):
            if errors is None:
                yield self._alone(target, method.file_with(ticking(text)), least)
            elif number in errors:
                yield Result(Verdict.INVALID, f"it does not compile: {errors[number]}")
            elif (result := self._judge(number, least)).verdict != Verdict.ACCEPTED:
                yield result
            else:  # what is offered has passed exactly as it would be written
                yield self._alone(target, method.file_with(text), least)
                yield from (
                    self.attempt(target, method, texts[number + 1 :], least) if texts[number + 1 :] else ()
                )
                return

    def _alone(self, target: Target, data: bytes, least: int) -> Result:
        if errors := self._compile(target, to_text(data)):
            return Result(Verdict.INVALID, f"it does not compile: {errors[0].message}")
        return self._judge(-1, least)

    def _judge(self, chosen: int, least: int) -> Result:
        _, failing, steady, limits = self._baseline
        first = [test.id for test in self._first]
        try:
            tests = self._runner.run(limits, first, chosen)
            failed = [test for test in tests if test.failure]
            if failed and len(tests) - len(failed) < least:
                return _failure(failed[0])
            tests = self._runner.run(limits, (), chosen)
        except EndedError as error:
            return Result(Verdict.FAILED, str(error))
        outcomes, passed = {test.id: test for test in tests}, {test.id for test in tests if not test.failure}
        passed -= {test.id for test in tests if test.failure}
        if broken := next((test for test in steady if test.id not in passed), None):
            return _failure(outcomes.get(broken.id, broken))
        # A failure outside any test, as in a set-up, is mended when it is gone.
        left = [t for t in failing if t.id not in passed and (t.id in outcomes or not t.name.endswith("#"))]
        known = {test.id for test in (*failing, *steady)}
        if any(test.name.endswith("#") for test in failing):
            left += [test for test in tests if test.failure and test.id not in known]
        if left or not passed:
            return _failure(outcomes.get((left or failing)[0].id, failing[0]))._replace(
                mended=max(len(failing) - len(left), 0)
            )
        return passing(len(passed))


def _failure(test: Test) -> Result:
    return Result(
        Verdict.FAILED,
        f"{test.name.rpartition('.')[2].rstrip('#')} fails: {test.failure or 'it did not run'}",
    )
