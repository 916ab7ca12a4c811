"""Null checks that cannot protect."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.flow import around, facts_at, holds, operator, statement_of
from bugsieve.java.parser import child, find
from bugsieve.java.scope import unwrap
from bugsieve.repair.patterns.rule import Code, Finding, Rule, is_plain, negated, readings

_NOTHING_THERE = re.compile(
    r"(?:isEmpty|isBlank)\(\)$|(?:length|size)(?:\(\))?(?:==0|<=?\w+)$|equals\(\"\"\)$"
)


def _uses(code: Code, region: Node, value: Node) -> Iterator[Node]:
    """Where a region would fail on a null value."""
    for node in find(region, "method_invocation", "field_access", "array_access"):
        holder = node.child_by_field_name("array" if node.type == "array_access" else "object")
        if holder and code.same(holder, value):
            yield node


def _may_be_set(code: Code, value: Node, check: Node, use: Node) -> bool:
    declared = code.resolve(value)
    if declared is None or declared.kind == "field":
        calls = find(
            code.method.node, "method_invocation", "object_creation_expression", "synchronized_statement"
        )
        if any(check.end_byte <= node.start_byte and node.end_byte <= use.start_byte for node in calls):
            return True
    return code.changes(value, check.end_byte, use.start_byte)


def _rejects(code: Code, test: Node) -> bool:
    """Whether a test is true of a missing or wrong value, as `s.isEmpty()` and `!s.equals(t)` are."""
    text = "".join(code.words(test))
    return bool(_NOTHING_THERE.search(text)) != text.startswith("!") or (
        operator(test) == "!=" and not text.endswith(("!=0", "!=null"))
    )


def _useless_null_check(code: Code, check: Node) -> Iterator[Finding]:
    if operator(check) not in ("==", "!="):
        return
    value = next((left for left, _, right in readings(check) if right.type == "null_literal"), None)
    region = statement_of(check)
    if value is None or region is None or not is_plain(code, value):
        return
    sign = child(check, "operator")
    flipped = [code.replace(sign, negated(sign.type))]
    for use in _uses(code, region, value):
        about = [f for f in facts_at(use) if any(code.same(c.left, value) for c in readings(f.condition))]
        if not about or about[0].condition != check or about[0].holds != (sign.type == "=="):
            continue
        if _may_be_set(code, value, check, use):
            return
        guard = about[0].guard
        reason = f"`{code.text(use)}` runs only when `{code.text(value)}` is null."
        if guard.type == "binary_expression":
            joiner = child(guard, "operator")
            rejoined = [code.replace(joiner, "&&" if joiner.type == "||" else "||")]
            flip_first = _rejects(code, child(guard, "right")) == (joiner.type == "||")
            for hunks in (flipped, rejoined) if flip_first else (rejoined, flipped):
                yield Finding(guard, reason, hunks)
        elif not _handles_null(code, guard, use, value):
            yield Finding(check, reason, flipped)
        return


def _handles_null(code: Code, guard: Node, use: Node, value: Node) -> bool:
    """A branch that is meant for null and slips in its message is a bug too, but the check is right."""
    if any(node.type == "throw_statement" for node in around(use)) or guard.type not in (
        "if_statement",
        "ternary_expression",
    ):
        return True
    branches = [guard.child_by_field_name(name) for name in ("consequence", "alternative")]
    others = [branch for branch in branches if branch and not holds(branch, use)]
    statement = statement_of(use) or use
    complains = guard.type == "if_statement" and any(word.startswith('"') for word in code.words(statement))
    return complains or any(any(_uses(code, branch, value)) for branch in others)


def _eager_null_check(code: Code, node: Node) -> Iterator[Finding]:
    if (joiner := operator(node)) not in ("&", "|"):
        return
    for left, sign, right in readings(unwrap(child(node, "left"))):
        guards = right.type == "null_literal" and sign == ("!=" if joiner == "&" else "==")
        if guards and (use := next(_uses(code, child(node, "right"), left), None)):
            reason = f"`{joiner}` runs `{code.text(use)}` even when `{code.text(left)}` is null."
            yield Finding(node, reason, [code.replace(child(node, "operator"), 2 * joiner)])


RULES = [
    Rule("useless-null-check", ("binary_expression",), _useless_null_check),
    Rule("eager-null-check", ("binary_expression",), _eager_null_check),
]
