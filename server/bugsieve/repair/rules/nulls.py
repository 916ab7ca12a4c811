"""Null checks that cannot protect."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.diff import Hunk
from bugsieve.java.flow import LOOPS, around, facts_at, holds, operands, operator, statement_of
from bugsieve.java.parser import KEYWORDS, child, find, parts
from bugsieve.java.scope import unwrap
from bugsieve.repair.rules.rule import Code, Finding, Rule, is_plain, negated, readings

_LOGS = re.compile(r"\w*(?:log|LOG)\w*\.(?:debug|info|warn|error|warning|severe)\(|System\.(?:out|err)\.")
_STRAIGHT = ("expression_statement", "local_variable_declaration", "if_statement", "enhanced_for_statement")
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


def _late_null_check(code: Code, node: Node) -> Iterator[Finding]:
    """`s.isEmpty() || s == null`"""
    joiner, (before, check) = operator(node), parts(node)
    for value, sign, right in readings(unwrap(check)):
        if (
            right.type != "null_literal"
            or sign != ("!=" if joiner == "&&" else "==")
            or not is_plain(code, node)
        ):
            continue
        chain = operands(before, joiner)
        first = next((part for part in chain if any(_uses(code, part, value))), None)
        known = (c for fact in facts_at(first or node) for c in readings(fact.condition))
        is_known = any(code.same(c.left, value) for c in known)
        if first and not is_known and "null" not in code.words(before):
            reason = f"`{code.text(value)}` is used before it is checked for null."
            place = code.before(before, *code.source.words(check), joiner)
            yield Finding(node, reason, [place, Hunk(code.after(before).start, code.after(check).start, ())])


def _wrong_null_check(code: Code, node: Node) -> Iterator[Finding]:
    """An `if (a != null)` copied for `b`, with the `a` left in its condition."""
    earlier = node.prev_named_sibling
    if earlier is None or earlier.type != "if_statement":
        return
    test = unwrap(child(node, "condition"))
    value = next(
        (left for left, sign, right in readings(test) if sign == "!=" and right.type == "null_literal"), None
    )
    if value is None or not code.same(test, child(earlier, "condition")):
        return
    checked, old, new = code.words(value), *(code.words(child(one, "consequence")) for one in (earlier, node))
    places = [n for n in range(len(old)) if old[n : n + len(checked)] == checked and old[n - 1] != "."]
    others = {new[n : n + len(checked)] for n in places}
    if (
        len(old) == len(new)
        and len(others) == 1
        and (other := others.pop()) != checked
        and all(
            a == b or (a.isidentifier() and b.isidentifier() and b not in KEYWORDS)
            for a, b in zip(checked, other, strict=True)
        )
    ):
        reason = f"It checks `{code.text(value)}` again, and then uses `{''.join(other)}`."
        yield Finding(test, reason, [code.replace(value, *other)])


def _logged_and_used(code: Code, node: Node) -> Iterator[Finding]:
    """`if (file == null) { log.warn("none"); } file.delete();`"""
    test, body, after = unwrap(child(node, "condition")), child(node, "consequence"), node.next_named_sibling
    value = next(
        (left for left, sign, right in readings(test) if sign == "==" and right.type == "null_literal"), None
    )
    if value is None or after is None or body.type != "block" or node.child_by_field_name("alternative"):
        return
    declared, listed = code.resolve(value), parts(body)
    only_logs = len(listed) == 1 and _LOGS.match(code.text(listed[0])) and not find(body, "line_comment")
    if not (
        declared and declared.kind != "field" and only_logs and after.type in _STRAIGHT and not code.is_test
    ):
        return
    use = next(
        (use for use in _uses(code, after, value) if not any(holds(after, f.guard) for f in facts_at(use))),
        None,
    )
    in_loop = any(outer.type in LOOPS for outer in around(node))
    written = code.method.node.child_by_field_name("type")
    result = code.text(written) if written and code.owns(node) else ""
    if use and (in_loop or result == "void"):
        reason = f"After the message that `{declared.name}` is null, `{code.text(use)}` still runs."
        yield Finding(use, reason, [code.after(listed[0], "continue" if in_loop else "return", ";")])


RULES = [
    Rule("null-goes-on", ("if_statement",), _logged_and_used),
    Rule("late-null-check", ("binary_expression",), _late_null_check, "&& ||"),
    Rule("wrong-null-check", ("if_statement",), _wrong_null_check),
    Rule("useless-null-check", ("binary_expression",), _useless_null_check, "== !="),
    Rule("eager-null-check", ("binary_expression",), _eager_null_check, "& |"),
]
