"""The learner that applies the rules."""

from collections.abc import Collection
from functools import lru_cache

from bugsieve.errors import InputError
from bugsieve.java.parser import child, find
from bugsieve.java.source import Method
from bugsieve.repair.candidates import PATTERN, Candidate
from bugsieve.repair.rules import (
    arithmetic,
    bounds,
    comparisons,
    control,
    conversions,
    copies,
    leaks,
    library,
    loops,
    members,
    messages,
    nulls,
    slips,
)
from bugsieve.repair.rules.rule import Code, Rule

_MODULES = (
    arithmetic,
    bounds,
    comparisons,
    control,
    conversions,
    copies,
    leaks,
    library,
    loops,
    members,
    messages,
    nulls,
    slips,
)
RULES: list[Rule] = [rule for module in _MODULES for rule in module.RULES]
_KEYED = {"method_invocation": "name", "binary_expression": "operator"}
_CONFIDENCE, _OF_ALTERNATIVE = 0.85, 0.3
"""About the share of findings that are real bugs. A rule's second choice is a guess by convention."""


class PatternLearner:
    name = PATTERN

    def __init__(self, disabled: Collection[str] = ()) -> None:
        if unknown := set(disabled).difference(rule.name for rule in RULES):
            raise InputError(f"no rule is named {min(unknown)}")
        self._rules = [rule for rule in RULES if rule.name not in disabled]
        self._kinds = tuple(dict.fromkeys(kind for rule in self._rules for kind in rule.kinds))
        self._rules_for = lru_cache(1 << 14)(self._choose)

    def _choose(self, kind: str, key: str) -> list[Rule]:
        suited = (rule for rule in self._rules if kind in rule.kinds)
        return [rule for rule in suited if not (key and rule.keys) or key in rule.keys.split()]

    def propose(self, method: Method, hint: range | None) -> list[Candidate]:
        if not self._rules:
            return []
        code, text, candidates = Code(method), method.source.text, []
        inner = find(method.body, "class_body") if b"new" in method.data or b"class" in method.data else []
        for node in find(method.body, *self._kinds):
            if inner and any(body.start_byte < node.start_byte < body.end_byte for body in inner):
                continue  # those methods get their own turn
            field = _KEYED.get(kind := node.type)
            for rule in self._rules_for(kind, text(child(node, field)) if field else ""):
                for place, (wrong, reason, hunks) in enumerate(rule.look(code, node)):
                    score = _OF_ALTERNATIVE if place else _CONFIDENCE
                    candidates.append(
                        Candidate(hunks, score, rule.name, reason, (wrong.start_byte, wrong.end_byte))
                    )
        return sorted(candidates, key=lambda candidate: -candidate.score)
