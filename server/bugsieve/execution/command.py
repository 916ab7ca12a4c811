"""Tests that any command runs, on the scratch copy."""

import os
import re
import shutil
from pathlib import Path

from bugsieve.errors import InputError
from bugsieve.execution.baseline import MoreTargets
from bugsieve.execution.builds.messages import compile_error, without_colours
from bugsieve.execution.processes import CommandResult
from bugsieve.execution.scratch import Scratch
from bugsieve.execution.slow_suite import FRAME, SlowSuite
from bugsieve.execution.suite import Failure, PatchedCode, Status, SuiteResult, Target, passing, trespassing

_SHELL_ERRORS = (126, 127, 9009)
_CMD_BUILT_INS = frozenset(
    "call cd chdir del echo exit for if md mkdir pushd rd rmdir set setlocal start".split()
)
_NO_TESTS = re.compile(
    r"No tests? (?:were executed|found|matching)|No runnable methods|Could not find (?:or load main )?class"
)
_COUNTS = re.compile(
    r"Tests run: (\d+), +Failures: (\d+)(?:, Errors: (\d+))?|OK \((\d+) tests?\)|(\d+) tests successful"
)
_KEPT_OUTPUT = 2000


def _counts(run: CommandResult) -> tuple[int, int]:
    """Returns how many tests ran and how many failed, where JUnit or Maven says so."""
    found = _COUNTS.findall(run.output)[-1:] or [("",) * 5]
    total, failures, errors, *passed = (int(number or 0) for number in found[0])
    return total or sum(passed), failures + errors


def _plain(run: CommandResult) -> CommandResult:
    return run._replace(output=without_colours(run.output))


def is_unknown_to_cmd(command: str, folder: Path) -> bool:
    """Windows' shell ends with 1 for a program that it cannot find, as it does for a failing test."""
    found = re.match(r'[\s@(]*(?:"([^"]+)"|([^\s&|<>]+))', command)
    if not found or (name := found[1] or found[2]).lower() in _CMD_BUILT_INS or "%" in name:
        return False
    return not (shutil.which(name) or shutil.which(folder / name))


def require_runnable(command: str, folder: Path, run: CommandResult) -> None:
    if run.status in _SHELL_ERRORS or (
        os.name == "nt" and run.status == 1 and is_unknown_to_cmd(command, folder)
    ):
        raise InputError(f"the test command cannot run: {' '.join(run.output.split())[-200:]}")


class CommandSuite(SlowSuite):
    def __init__(
        self, command: str, scratch: Scratch, folder: Path, budget: float, more: MoreTargets | None = None
    ) -> None:
        """`folder` is where the user stands."""
        super().__init__(more)
        self._command, self._scratch, self._limit = command, scratch, budget / 3
        self._folder, self._failed_tests = scratch.inside(folder), 0

    def _run(self) -> CommandResult:
        return _plain(self._scratch.run(self._command, self._folder, self._limit))

    def _expect_failure(self) -> CommandResult:
        if (run := self._run()).status == 0:
            raise InputError("the tests are flaky: the original both fails and passes")
        return run

    def _require_failing_tests(self, run: CommandResult) -> None:
        require_runnable(self._command, self._folder, run)
        if _NO_TESTS.search(run.output) and not FRAME.search(run.output.partition("Tests run")[0]):
            raise InputError("no test was found by the test command")
        if run.status == 0:
            raise InputError("no test fails, so there is nothing to fix")
        if broken := compile_error(run.output):
            raise InputError(f"the original does not compile: {self._scratch.as_users(broken)}")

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
        return self._with_traces(targets, run.output)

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
        if compile_error(run.output):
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
