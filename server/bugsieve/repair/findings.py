"""What the rules find unasked: code that is almost surely a bug, with its fix where one is safe."""

from dataclasses import dataclass, field, replace
from functools import cache

from bugsieve.java.diff import patch
from bugsieve.java.source import Method
from bugsieve.repair.candidates import Candidate
from bugsieve.repair.cascade import THRESHOLD, Cascade, Compiler
from bugsieve.repair.filters.confidence import shipped_confidence
from bugsieve.repair.learner import Context
from bugsieve.repair.learners.pattern import PatternLearner
from bugsieve.repair.outcomes import Fix, Stage, Verdict
from bugsieve.repair.suppression import is_silenced

_MOST_FINDINGS = 20


@dataclass(frozen=True)
class Finding:
    rule: str
    reason: str
    span: tuple[int, int]
    """The code that is wrong, counted from the method's start."""
    fix: Fix | None


@dataclass(frozen=True)
class Inspection:
    findings: list[Finding] = field(default_factory=list)
    """In the order of the source."""
    trace: list[Stage] = field(default_factory=list)


class Inspector:
    def __init__(self, disabled_rules: tuple[str, ...] = ()) -> None:
        self._rules = PatternLearner(disabled_rules)

    def _sure_candidates(self, method: Method) -> list[Candidate]:
        """Returns one candidate for each bug. Two rules that make the same edit have found the same one."""
        try:
            found = [] if method.broken else self._rules.propose(Context(method))
        except RecursionError:  # nested deeper than people write
            return []
        distinct: dict[object, Candidate] = {}
        for one in (candidate for candidate in found if candidate.score >= THRESHOLD):
            distinct.setdefault(patch(method.words, one.hunks) if one.hunks else one.span, one)
        return [] if not distinct or is_silenced(method) else list(distinct.values())[:_MOST_FINDINGS]

    def has_findings(self, method: Method) -> bool:
        return bool(self._sure_candidates(method))

    def cascade(self, compiler: Compiler | None) -> Cascade:
        """Returns a cascade of the rules alone."""
        return Cascade([self._rules], shipped_confidence, compiler)

    def locate(self, method: Method) -> Inspection:
        """Returns the findings without their fixes, which cost as much again."""
        findings = []
        for candidate in self._sure_candidates(method):
            start, end = candidate.span or (method.start, method.end)
            span = start - method.start, end - method.start
            findings.append(Finding(candidate.rule, candidate.reason, span, None))
        return Inspection(sorted(findings, key=lambda finding: finding.span))

    def inspect(self, method: Method, compiler: Compiler | None = None) -> Inspection:
        """Returns the findings. A fix that a filter rejects is withheld, and its finding stays."""
        if not (findings := self.locate(method).findings):
            return Inspection()
        outcome = self.cascade(compiler).run(Context(method), _MOST_FINDINGS)
        fixes = {
            (fix.rule, fix.span): fix for fix in reversed(outcome.fixes) if fix.verdict == Verdict.ACCEPTED
        }
        return Inspection(
            [replace(one, fix=fixes.get((one.rule, one.span))) for one in findings], outcome.trace
        )


inspector_for = cache(Inspector)
