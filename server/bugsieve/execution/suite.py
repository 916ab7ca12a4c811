"""What the search asks of the user's tests, whichever way they run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from bugsieve.java.source import Method, Source
from bugsieve.repair.outcomes import Verdict


@dataclass(eq=False)
class Target:
    """A file that may hold the bug."""

    path: Path
    source: Source
    methods: dict[Method, float]
    """With how suspicious each is, before the tests have run."""
    line: int | None = None
    coverage: list[tuple[int, int, float]] | None = None
    """The bytes of each statement, outer before inner, and how much it goes with failure."""
    frames: list[int] = field(default_factory=list)
    """Its lines in the failures' stack traces, innermost first."""


class Result(NamedTuple):
    verdict: Verdict
    reason: str
    mended: int = 0
    """Of a candidate that fails: how many failing tests it mends, if it breaks none."""


class Suite(Protocol):
    @property
    def remark(self) -> str:
        """What to add, after a comma, if no candidate passes."""

    @property
    def is_slow(self) -> bool:
        """Whether so few candidates can be tried that their order is worth seconds."""

    def begin(self, targets: list[Target]) -> list[Target]:
        """Runs the original. It raises unless tests fail steadily, and may find more files to search."""

    def attempt(self, target: Target, method: Method, texts: Sequence[bytes], least: int) -> Iterator[Result]:
        """For each new text of the method. Mending fewer than `least` tests is of no interest."""


def whole_file(path: Path, source: Source, weight: float = 1.0) -> Target:
    return Target(path, source, {method: weight for method in source.methods if not method.broken})


def passing(count: int) -> Result:
    return Result(Verdict.ACCEPTED, f"passes {count:,} test{'s' * (count != 1)}")
