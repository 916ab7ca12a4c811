"""Tests that any command runs, on the scratch copy."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from bugsieve.errors import InputError
from bugsieve.execution.scratch import CommandResult, Scratch
from bugsieve.execution.suite import Result, Target, passing
from bugsieve.java.jvm.checker import checker_for
from bugsieve.java.source import Method
from bugsieve.repair.outcomes import Verdict

_SHELL_ERRORS = (126, 127, 9009)
_NO_TESTS = re.compile(
    r"No tests? (?:were executed|found|matching)|No runnable methods|Could not find (?:or load main )?class"
)
_NO_BUILD = re.compile(r"^.*\.java:(?:\d+: error:|\[\d+,\d+\]) .*", re.MULTILINE)
_COUNTS = re.compile(
    r"Tests run: (\d+), +Failures: (\d+)(?:, Errors: (\d+))?|OK \((\d+) tests?\)|(\d+) tests successful"
)
_FRAME = re.compile(r"\(([\w$]+\.java):(\d+)\)")


def _counts(ran: CommandResult) -> tuple[int, int]:
    """How many tests ran and failed, where JUnit or Maven says so."""
    found = _COUNTS.findall(ran.output)[-1:] or [("",) * 5]
    run, failures, errors, *passed = (int(number or 0) for number in found[0])
    return run or sum(passed), failures + errors


class CommandSuite:
    is_slow = True

    def __init__(self, command: str, scratch: Scratch, folder: Path, budget: float) -> None:
        """`folder` is the user's own. Paths of the project in the command are turned to the copy."""
        self._command = command
        self._scratch, self._limit = scratch, budget / 3
        self._folder = scratch.inside(folder if folder.is_relative_to(scratch.root) else scratch.root)
        self._failures, self.remark = 0, ""

    def _run(self) -> CommandResult:
        return self._scratch.run(self._command, self._folder, self._limit)

    def _expect_failure(self) -> CommandResult:
        if (ran := self._run()).status == 0:
            raise InputError("the tests are flaky: the original both fails and passes")
        return ran

    def begin(self, targets: list[Target]) -> list[Target]:
        ran = self._scratch.run_original(self._command, self._folder, self._limit)
        if ran.status in _SHELL_ERRORS:
            raise InputError(f"the test command cannot run: {' '.join(ran.output.split())[-200:]}")
        if _NO_TESTS.search(ran.output) and not _FRAME.search(ran.output.partition("Tests run")[0]):
            raise InputError("no test was found by the test command")
        if ran.status == 0:
            raise InputError("no test fails, so there is nothing to fix")
        if broken := _NO_BUILD.search(ran.output):
            said = broken[0].replace(str(self._scratch.copy), str(self._scratch.root))
            raise InputError(f"the original does not compile: {said.strip()[:300]}")
        if ran.status is None:
            self.remark = f", and the original did not finish in {self._limit:.0f} s, a third of the budget"
        else:
            self._limit = 3 * self._expect_failure().seconds + 3
        self._failures = _counts(ran)[1]
        for target in targets:
            target.frames = [
                int(line) for name, line in _FRAME.findall(ran.output) if name == target.path.name
            ]
        return targets

    def attempt(self, target: Target, method: Method, texts: Sequence[bytes], least: int) -> Iterator[Result]:
        checker = checker_for(target.path)
        for text, error in zip(texts, checker(method, texts) if checker else [""] * len(texts), strict=True):
            yield (
                Result(Verdict.INVALID, f"it does not compile: {error}")
                if error
                else self._try(target, method, text)
            )

    def _try(self, target: Target, method: Method, text: bytes) -> Result:
        self._scratch.write(target.path, method.file_with(text))
        ran = self._run()
        ran = self._run() if ran.status == 0 else ran  # once may be luck
        self._scratch.write(target.path, target.source.data)
        count, failures = _counts(ran)
        if ran.status == 0:
            if not self.remark:
                self._expect_failure()
            return passing(count) if count else Result(Verdict.ACCEPTED, "passes the test command")
        if ran.status is None:
            return Result(Verdict.FAILED, "it does not finish")
        if _NO_BUILD.search(ran.output):
            return Result(Verdict.INVALID, "it does not compile")
        return Result(
            Verdict.FAILED, "the test command fails", max(self._failures - failures, 0) if failures else 0
        )
