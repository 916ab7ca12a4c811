"""Findings and fixes as plain data, and their one JSON form."""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bugsieve.repair.outcomes import Stage, Verdict
from bugsieve.workspace.patches import Patch

if TYPE_CHECKING:
    from bugsieve.execution.suite import Failure
    from bugsieve.execution.suspiciousness import SuspiciousLine

__all__ = [
    "LocatedFinding",
    "MethodKey",
    "MethodResult",
    "Patch",
    "Proposal",
    "RepairResult",
    "Stage",
    "Verdict",
]

MethodKey = tuple[bytes, int]
"""A method's text, and how many methods before it in its file have the same."""


@dataclass(frozen=True)
class Proposal:
    """A patch with its verdict and its evidence."""

    id: str
    title: str
    learner: str
    verdict: Verdict
    confidence: float
    reason: str
    basis: str
    """What it rests on, in a few words."""
    rule: str
    is_tested: bool
    line: int
    fixed: str
    """The method's new text."""
    before: str
    after: str
    """The pieces of code that it changes, to show side by side."""
    patch: Patch
    diff: str

    @property
    def is_accepted(self) -> bool:
        return self.verdict == Verdict.ACCEPTED

    @property
    def caveat(self) -> str:
        """The word that marks it if it is not accepted."""
        if self.verdict == Verdict.FAILED:
            return "near miss"
        return "" if self.is_accepted else "unsure" if self.is_tested else "guess"

    def to_json(self) -> dict[str, Any]:
        named = ("title", "learner", "verdict", "confidence", "reason", "diff", "id")
        return {name: getattr(self, name) for name in named} | {"confidence": round(self.confidence, 4)}


@dataclass(frozen=True)
class LocatedFinding:
    rule: str
    reason: str
    line: int
    span: tuple[int, int]
    """The bytes of the file's UTF-8 text that are wrong."""
    fix: Proposal | None = None


@dataclass(frozen=True)
class MethodResult:
    path: Path
    name: str
    line: int
    key: MethodKey
    fixes: list[Proposal] = field(default_factory=list)
    trace: list[Stage] = field(default_factory=list)
    findings: list[LocatedFinding] = field(default_factory=list)

    def _without_fix(self, finding: LocatedFinding) -> dict[str, Any]:
        """A finding that has no safe fix is listed as a fix that leaves the method as it is."""
        described = {"title": "No safe fix", "learner": self.trace[0].learner, "verdict": Verdict.UNCHANGED}
        own = {"confidence": 0.0, "reason": finding.reason, "rule": finding.rule, "line": finding.line}
        return described | own | {"diff": "", "fixed": self.key[0].decode(errors="replace")}

    def to_json(self) -> dict[str, Any]:
        fixes = [
            fix.to_json() | {"rule": fix.rule, "line": fix.line, "fixed": fix.fixed} for fix in self.fixes
        ]
        fixes += [self._without_fix(finding) for finding in self.findings if not finding.fix]
        trace = [
            {"learner": one.learner, "verdict": one.verdict, "reason": one.reason, "ms": round(one.ms, 1)}
            for one in self.trace
        ]
        return {"path": str(self.path), "name": self.name, "line": self.line, "fixes": fixes, "trace": trace}


@dataclass(frozen=True)
class RepairResult:
    methods: list[MethodResult]
    summary: str = ""
    """Of a search: how much was tested, and why it ended if nothing passes."""
    notes: list[str] = field(default_factory=list)
    """What was skipped or could not run."""
    failures: Sequence["Failure"] = ()
    """Of the tests that a search had to mend."""
    lines: Sequence["SuspiciousLine"] = ()
    near_misses: Sequence[tuple[Path, Proposal]] = ()
    """The last two are for a search in which nothing passes."""

    @property
    def patches(self) -> list[Proposal]:
        """Those of all methods, best first."""
        lists: Iterable[list[Proposal]] = (method.fixes for method in self.methods)
        return list(heapq.merge(*lists, key=lambda one: (not one.is_accepted, -one.confidence)))

    def to_json(self) -> dict[str, Any]:
        of_search = {
            "failures": [failure._asdict() for failure in self.failures],
            "lines": [one._asdict() | {"path": str(one.path)} for one in self.lines],
            "near_misses": [patch.to_json() for _, patch in self.near_misses],
        }
        return {
            "methods": [method.to_json() for method in self.methods],
            "patches": [patch.to_json() for patch in self.patches],
        } | (of_search if self.summary else {})
