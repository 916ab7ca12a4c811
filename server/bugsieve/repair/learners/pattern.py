"""The learner that applies the rules."""

from collections.abc import Collection, Iterator
from functools import lru_cache

from tree_sitter import Node

from bugsieve.errors import InputError
from bugsieve.java.parser import child, find
from bugsieve.java.reordering import displaces_comment
from bugsieve.java.scope import CLASS_BODIES
from bugsieve.repair.candidates import Candidate
from bugsieve.repair.learner import Context, Cost, Learner, Role, Setup, Traits
from bugsieve.repair.rules import (
    arithmetic,
    assignments,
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
    statements,
)
from bugsieve.repair.rules.code import Code
from bugsieve.repair.rules.intent import IntentReader
from bugsieve.repair.rules.intent_table import INTENTS
from bugsieve.repair.rules.rule import Rule, Violation

PATTERN = "pattern"
NAMES = (PATTERN,)
_MODULES = (
    arithmetic,
    assignments,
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
    statements,
)
RULES: list[Rule] = [rule for module in _MODULES for rule in module.RULES]
_CACHED_CHOICES = 16_384
_MAX_CANDIDATES = 60
"""More than are ever shown for one method. Each one costs a pass over the method."""
_KEYED = {"method_invocation": "name", "binary_expression": "operator"}
_CONFIDENCE, _OF_ALTERNATIVE = 0.85, 0.3
"""About the share of findings that are real bugs. A rule's second choice is a guess by convention."""


def _findings(rule: Rule, code: Code, node: Node, found: list[Violation]) -> Iterator[Violation]:
    """Yields what a rule has found at a node, unless the author shows that the code is meant."""
    for finding in found:
        reader, intent = IntentReader(code), INTENTS[rule.name]
        if not any(reader.is_meant(one, intent) for one in {finding.node, node}):
            yield finding._replace(hunks=[]) if displaces_comment(code.method, finding.hunks) else finding


class PatternLearner(Learner):
    name = PATTERN
    traits = Traits(Cost.INSTANT, role=Role.NONE, is_calibrated=True)

    def __init__(self, disabled: Collection[str] = ()) -> None:
        if unknown := set(disabled).difference(rule.name for rule in RULES):
            raise InputError(f"no rule is named {min(unknown)}")
        self._rules = [rule for rule in RULES if rule.name not in disabled]
        self._kinds = sorted({*CLASS_BODIES, *(kind for rule in self._rules for kind in rule.kinds)})
        self._rules_for = lru_cache(_CACHED_CHOICES)(self._choose)

    def _choose(self, kind: str, key: str) -> list[Rule]:
        suited = (rule for rule in self._rules if kind in rule.kinds)
        return [rule for rule in suited if not (key and rule.keys) or key in rule.keys.split()]

    def describe(self) -> dict[str, object]:
        return {"description": "rules for near-certain bugs", "rules": [rule.name for rule in RULES]}

    def propose(self, context: Context) -> list[Candidate]:
        if not self._rules:
            return []
        method = context.method
        code, text = Code(method), method.source.text
        candidates: list[Candidate] = []
        inner_end = 0
        for node in find(method.body, *self._kinds):
            if node.start_byte < inner_end:
                continue  # those methods get their own turn
            if node.type in CLASS_BODIES:
                inner_end = node.end_byte
            if len(candidates) >= _MAX_CANDIDATES:
                break
            field = _KEYED.get(kind := node.type)
            for rule in self._rules_for(kind, text(child(node, field)) if field else ""):
                if not (found := list(rule.check(code, node))):
                    continue
                for place, (wrong, reason, hunks) in enumerate(_findings(rule, code, node, found)):
                    score = _OF_ALTERNATIVE if place else _CONFIDENCE
                    candidates.append(
                        Candidate(hunks, score, rule.name, reason, (wrong.start_byte, wrong.end_byte))
                    )
        return sorted(candidates, key=lambda candidate: -candidate.score)


def learners(setup: Setup) -> list[Learner]:
    return [PatternLearner(setup.settings.disabled_rules)]
