"""The learner that applies the rules."""

from collections.abc import Collection

from bugsieve.errors import InputError
from bugsieve.java.parser import find
from bugsieve.java.source import Method
from bugsieve.repair.candidates import Candidate
from bugsieve.repair.patterns import (
    arithmetic,
    bounds,
    comparisons,
    copies,
    library,
    loops,
    members,
    nulls,
    slips,
)
from bugsieve.repair.patterns.rule import Code, Rule

_MODULES = (arithmetic, bounds, comparisons, copies, library, loops, members, nulls, slips)
RULES: list[Rule] = [rule for module in _MODULES for rule in module.RULES]
_CONFIDENCE, _OF_ALTERNATIVE = 0.95, 0.3
"""Set by convention: a rule's first fix passes the `unsure` filter, and its others are guesses."""


class PatternLearner:
    name = "pattern"

    def __init__(self, disabled: Collection[str] = ()) -> None:
        if unknown := set(disabled).difference(rule.name for rule in RULES):
            raise InputError(f"no rule is named {min(unknown)}")
        self._rules: dict[str, list[Rule]] = {}
        for rule in RULES:
            for kind in rule.kinds if rule.name not in disabled else ():
                self._rules.setdefault(kind, []).append(rule)

    def propose(self, method: Method, hint: range | None) -> list[Candidate]:
        if not self._rules:
            return []
        code, candidates = Code(method), []
        inner = find(method.body, "class_body") if b"new" in method.data or b"class" in method.data else []
        for node in find(method.body, *self._rules):
            if any(body.start_byte < node.start_byte < body.end_byte for body in inner):
                continue  # those methods get their own turn
            for rule in self._rules[node.type]:
                for place, (wrong, reason, hunks) in enumerate(rule.look(code, node)):
                    score = _OF_ALTERNATIVE if place else _CONFIDENCE
                    candidates.append(
                        Candidate(hunks, score, rule.name, reason, (wrong.start_byte, wrong.end_byte))
                    )
        return sorted(candidates, key=lambda candidate: -candidate.score)
