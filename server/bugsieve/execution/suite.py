"""What a search asks of the user's tests, whichever way they run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple, Protocol

from bugsieve.java.loading import JavaFile
from bugsieve.java.source import Method, Source
from bugsieve.workspace.text_files import TextFile

_LONGEST_MESSAGE = 300

Behaviour = tuple[str, ...]
"""How the tests end with each of some inputs near their own."""


@dataclass(eq=False)
class Target:
    """A file that may hold the bug."""

    file: JavaFile
    methods: dict[Method, float]
    """With how suspicious each is, before the tests have run."""
    line: int | None = None
    """Where the user suspects the bug."""
    coverage: list[tuple[int, int, float]] | None = None
    """The bytes of each statement, outer before inner, with how suspicious the tests' coverage makes it."""
    frames: list[int] = field(default_factory=list)
    """Its lines in the failures' stack traces, innermost first."""

    @property
    def path(self) -> Path:
        return self.file.path

    @property
    def source(self) -> Source:
        return self.file.source


class Failure(NamedTuple):
    test: str
    message: str


class Status(Enum):
    PASSED = auto()
    FAILED = auto()
    NOT_COMPILED = auto()


class SuiteResult(NamedTuple):
    status: Status
    reason: str
    mended: int = 0
    """Of a candidate that fails: how many failing tests it mends, if it breaks none."""
    passed: int = 0
    not_run: str = ""
    """Of a candidate that passes: the tests that can reach it but were not run, and why."""
    breaks_others: bool = False
    """Of a candidate that fails: True if it mends failing tests, but not without breaking another."""


class PatchedCode(NamedTuple):
    """The project with one patch."""

    method: Method
    files: Sequence[TextFile]
    """The new text of each file that the patch changes. With none, it is the original."""
    is_inside_method: bool

    @property
    def saved(self) -> dict[Path, bytes]:
        return {file.path: file.saved for file in self.files}


class Suite(Protocol):
    @property
    def failures(self) -> list[Failure]:
        """Those of the original, which a fix must mend."""

    @property
    def remark(self) -> str:
        """What to add, after a comma, if no candidate passes."""

    @property
    def is_slow(self) -> bool:
        """True if so few candidates can be tried that ordering them well is worth seconds."""

    def begin(self, targets: list[Target]) -> list[Target]:
        """Runs the original. It raises unless tests fail steadily, and may find more files to search."""

    def attempt(
        self, target: Target, method: Method, texts: Sequence[bytes], least: int | None
    ) -> Iterator[SuiteResult]:
        """Runs the named tests for each new text of the method.

        A candidate that fails has its `mended` counted only if that may reach `least`.
        """

    def attempt_patch(self, code: PatchedCode, least: int | None) -> SuiteResult:
        """Does the same for a patch that reaches beyond its method."""

    def confirm(self, code: PatchedCode, result: SuiteResult, seconds: float) -> SuiteResult:
        """Runs all other tests that can reach a patch, after it has passed the named ones."""

    def behaviour(self, code: PatchedCode) -> Behaviour | None:
        """Returns what tells patches apart that all pass, or None if it cannot be observed."""


def whole_file(file: JavaFile, weight: float = 1.0) -> Target:
    return Target(file, {method: weight for method in file.source.methods if not method.broken})


def passing(count: int, not_run: str = "") -> SuiteResult:
    reason = "passes 1 test" if count == 1 else f"passes {count:,} tests"
    return SuiteResult(Status.PASSED, reason, passed=count, not_run=not_run)


def failing(test: str, message: str) -> SuiteResult:
    """`test` is `package.Class#method`."""
    holder, _, method = test.partition("#")
    name, cause = f"{holder.rpartition('.')[2]}#{method}".rstrip("#"), message.partition("\n\tat ")[0]
    return SuiteResult(Status.FAILED, f"{name} fails: {cause[:_LONGEST_MESSAGE] or 'it did not run'}")


def not_compiled(error: str) -> SuiteResult:
    return SuiteResult(Status.NOT_COMPILED, f"it does not compile: {error}")


def trespassing(denied: Sequence[str]) -> SuiteResult:
    return SuiteResult(Status.FAILED, f"it tries to touch {denied[0]}")
