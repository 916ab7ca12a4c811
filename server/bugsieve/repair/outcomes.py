"""What the cascade gives: fixes with their verdicts, and the trace of its stages."""

from dataclasses import dataclass, field
from enum import StrEnum

from bugsieve.workspace.edits import TextEdit
from bugsieve.workspace.patches import Patch


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"


class Verdict(StrEnum):
    """Best first."""

    ACCEPTED = "accepted"
    UNSURE = "unsure"
    FAILED = "failed"
    INVALID = "invalid"
    UNCHANGED = "unchanged"


@dataclass(frozen=True)
class Fix:
    """Offsets count from the method's start, so a fix stays true while the code around it moves."""

    title: str
    learner: str
    verdict: Verdict
    confidence: float
    reason: str
    basis: str
    """What it rests on, in a few words: its rule, its confidence or the tests that it passes."""
    rule: str
    edits: list[TextEdit]
    span: tuple[int, int]
    """The code that is wrong."""
    fixed: bytes
    """The method's new text."""
    elsewhere: Patch = ()
    is_tested: bool = False


@dataclass(frozen=True)
class Stage:
    learner: str
    verdict: Verdict
    """Of its best candidate."""
    reason: str
    ms: float
    dropped: list[tuple[str, str]] = field(default_factory=list)
    """The title of each invalid candidate, and its flaw."""
    error: str = ""
    """Why the learner could not run."""


@dataclass(frozen=True)
class Outcome:
    fixes: list[Fix] = field(default_factory=list)
    trace: list[Stage] = field(default_factory=list)
