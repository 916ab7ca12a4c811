"""What the suites share that build the project for each candidate."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path

from bugsieve.execution.baseline import MoreTargets
from bugsieve.execution.suite import Behaviour, Failure, PatchedCode, SuiteResult, Target, not_compiled
from bugsieve.java.jvm.checker import checker_for
from bugsieve.java.source import Method
from bugsieve.workspace.edits import TextEdit

FRAME = re.compile(r"\(([\w$]+\.java):(\d+)\)")


class SlowSuite(ABC):
    is_slow = True

    def __init__(self, more: MoreTargets | None, libraries: Sequence[Path] = ()) -> None:
        self._more, self._libraries, self.remark = more, libraries, ""
        self.failures: list[Failure] = []

    def _with_traces(self, targets: list[Target], output: str) -> list[Target]:
        """Marks the lines in the output's stack traces, and adds their files if the search may roam."""
        frames = FRAME.findall(output)
        targets = targets + (self._more([], [name for name, _ in frames]) if self._more else [])
        for target in targets:
            target.frames = [int(line) for name, line in frames if name == target.path.name]
        return targets

    def attempt(
        self, target: Target, method: Method, texts: Sequence[bytes], least: int | None
    ) -> Iterator[SuiteResult]:
        checker = checker_for(target.path, self._libraries)
        errors = checker.method_errors(method, texts) if checker else [""] * len(texts)
        for text, error in zip(texts, errors, strict=True):
            file = target.file.text.edited([TextEdit(method.start, method.end, text)])
            yield (
                not_compiled(error) if error else self.attempt_patch(PatchedCode(method, [file], True), least)
            )

    @abstractmethod
    def attempt_patch(self, code: PatchedCode, least: int | None) -> SuiteResult: ...

    def behaviour(self, code: PatchedCode) -> Behaviour | None:
        return None
