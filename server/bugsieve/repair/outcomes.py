"""What the cascade gives: fixes with their verdicts, and the trace of its stages."""

from dataclasses import dataclass, field
from enum import StrEnum

from bugsieve.java.edits import TextEdit
from bugsieve.repair.candidates import ENDPOINT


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
    rule: str
    edits: list[TextEdit]
    span: tuple[int, int]
    """The code that is wrong."""
    fixed: bytes
    """The method's new text."""
    is_tested: bool = False
    """The reason then says how many tests it passes."""

    @property
    def basis(self) -> str:
        """In a few words."""
        if self.is_tested:
            return self.reason
        return self.rule or (
            "from your LLM" if self.learner == ENDPOINT else f"{percent(self.confidence)} sure"
        )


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
