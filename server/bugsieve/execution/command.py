"""Tests that any command runs, on the scratch copy."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from bugsieve.errors import InputError
from bugsieve.execution.baseline import MoreTargets
from bugsieve.execution.scratch import CommandResult, Scratch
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
from bugsieve.java.jvm.checker import checker_for
from bugsieve.java.source import Method
from bugsieve.workspace.edits import TextEdit

_SHELL_ERRORS = (126, 127, 9009)
_NO_TESTS = re.compile(
    r"No tests? (?:were executed|found|matching)|No runnable methods|Could not find (?:or load main )?class"
)
_COMPILE_ERROR = re.compile(r"^(?!.*\[WARN).*\.java:(?:\d+: error:|\[\d+,\d+\]) .*", re.MULTILINE)
_COUNTS = re.compile(
    r"Tests run: (\d+), +Failures: (\d+)(?:, Errors: (\d+))?|OK \((\d+) tests?\)|(\d+) tests successful"
)
_FRAME = re.compile(r"\(([\w$]+\.java):(\d+)\)")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_KEPT_OUTPUT = 2000


def _counts(run: CommandResult) -> tuple[int, int]:
    """Returns how many tests ran and how many failed, where JUnit or Maven says so."""
    found = _COUNTS.findall(run.output)[-1:] or [("",) * 5]
    total, failures, errors, *passed = (int(number or 0) for number in found[0])
    return total or sum(passed), failures + errors


def _plain(run: CommandResult) -> CommandResult:
    return run._replace(output=_COLOUR.sub("", run.output))


class CommandSuite:
    is_slow = True

    def __init__(
        self, command: str, scratch: Scratch, folder: Path, budget: float, more: MoreTargets | None = None
    ) -> None:
        """`folder` is where the user stands."""
        self._command, self._scratch, self._limit, self._more = command, scratch, budget / 3, more
        self._folder = scratch.inside(folder if folder.is_relative_to(scratch.root) else scratch.root)
        self._failed_tests, self.remark = 0, ""
        self.failures: list[Failure] = []

    def _run(self) -> CommandResult:
        return _plain(self._scratch.run(self._command, self._folder, self._limit))

    def _expect_failure(self) -> CommandResult:
        if (run := self._run()).status == 0:
            raise InputError("the tests are flaky: the original both fails and passes")
        return run

    def _require_failing_tests(self, run: CommandResult) -> None:
        if run.status in _SHELL_ERRORS:
            raise InputError(f"the test command cannot run: {' '.join(run.output.split())[-200:]}")
        if _NO_TESTS.search(run.output) and not _FRAME.search(run.output.partition("Tests run")[0]):
            raise InputError("no test was found by the test command")
        if run.status == 0:
            raise InputError("no test fails, so there is nothing to fix")
        if broken := _COMPILE_ERROR.search(run.output):
            said = broken[0].replace(str(self._scratch.copy), str(self._scratch.root))
            raise InputError(f"the original does not compile: {said.strip()[:300]}")

    def begin(self, targets: list[Target]) -> list[Target]:
        run = _plain(self._scratch.run_original(self._command, self._folder, self._limit))
        self._require_failing_tests(run)
        if run.status is None:
            self.remark = f", and the original did not finish in {self._limit:.0f} s, a third of the budget"
        else:
            self._limit = 3 * self._expect_failure().seconds + 3
        self._scratch.denied()
        self._scratch.checkpoint()
        self._failed_tests, self.failures = _counts(run)[1], [Failure("", run.output[-_KEPT_OUTPUT:])]
        frames = _FRAME.findall(run.output)
        targets = targets + (self._more([], [name for name, _ in frames]) if self._more else [])
        for target in targets:
            target.frames = [int(line) for name, line in frames if name == target.path.name]
        return targets

    def attempt(
        self, target: Target, method: Method, texts: Sequence[bytes], least: int | None
    ) -> Iterator[SuiteResult]:
        checker = checker_for(target.path)
        errors = checker.method_errors(method, texts) if checker else [""] * len(texts)
        for text, error in zip(texts, errors, strict=True):
            file = target.file.text.edited([TextEdit(method.start, method.end, text)])
            yield (
                not_compiled(error) if error else self.attempt_patch(PatchedCode(method, [file], True), least)
            )

    def attempt_patch(self, code: PatchedCode, least: int | None) -> SuiteResult:
        for file in code.files:
            self._scratch.write(file.path, file.saved)
        run, denied = self._run(), self._scratch.denied()
        self._scratch.restore()
        count, failures = _counts(run)
        if denied:
            return trespassing(denied)
        if run.status == 0:
            return passing(count) if count else SuiteResult(Status.PASSED, "passes the test command")
        if run.status is None:
            return SuiteResult(Status.FAILED, "it does not finish")
        if _COMPILE_ERROR.search(run.output):
            return SuiteResult(Status.NOT_COMPILED, "it does not compile")
        mended = max(self._failed_tests - failures, 0) if failures else 0
        return SuiteResult(Status.FAILED, "the test command fails", mended)

    def confirm(self, code: PatchedCode, result: SuiteResult, seconds: float) -> SuiteResult:
        """The command is the whole suite, but one pass may be luck."""
        if seconds <= 0:
            return result._replace(not_run="the budget ran out before the command was run a second time")
        if (result := self.attempt_patch(code, None)).status is Status.PASSED and not self.remark:
            self._expect_failure()
            self._scratch.restore()
        return result

    def behaviour(self, code: PatchedCode) -> Behaviour | None:
        return None
