"""Statements that do nothing."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.edits import indentation
from bugsieve.java.flow import BLOCKS, around, contains, is_switch_statement, writes, written
from bugsieve.java.parser import COMMENTS, child, find, parts
from bugsieve.java.scope import Declared, type_name, variable_uses
from bugsieve.repair.rules.code import Code, call_of
from bugsieve.repair.rules.effects import Effect, effect_of, is_pure, is_volatile, may_change
from bugsieve.repair.rules.exceptions import can_throw, catch_clauses, enclosing_tries, is_throwable
from bugsieve.repair.rules.intent import IntentReader, is_test
from bugsieve.repair.rules.rule import Rule, Violation

_TIME = [
    verb + unit
    for verb in ("plus", "minus")
    for unit in ("", "Years", "Months", "Weeks", "Days", "Hours", "Minutes", "Seconds", "Millis")
]
_COPYING = {
    "String": "concat replace replaceAll replaceFirst strip substring toLowerCase toUpperCase trim".split(),
    **dict.fromkeys(("BigDecimal", "BigInteger"), "abs add divide multiply negate setScale subtract".split()),
    **dict.fromkeys(("Instant", "LocalDate", "LocalDateTime", "LocalTime", "ZonedDateTime"), _TIME),
}
"""The methods of immutable classes that return a changed copy."""
_ALL_COPYING = frozenset(name for names in _COPYING.values() for name in names)
_CHECKING_METHOD = re.compile(r"check|valid|require|ensure|assert|verify|must", re.IGNORECASE)
_REJECTIONS = re.compile(r"UNNECESSARY|ArithmeticException|OutOfBounds|PatternSyntax|DateTimeException")


def _has_effects(code: Code, name: str) -> bool:
    """Returns True if a constructor of the project's class does more than store its arguments."""
    for found in code.types.hierarchy(name):
        for body in find(found.node, "constructor_body"):
            if any(
                one.type == "expression_statement" and find(one, "method_invocation", "update_expression")
                for one in parts(body)
            ):
                return True
    return False


def _unthrown_exception(code: Code, node: Node) -> Iterator[Violation]:
    statement = node.parent
    if statement is None or statement.type != "expression_statement" or (holder := statement.parent) is None:
        return
    name = type_name(code.source, child(node, "type"))
    if not is_throwable(code, name) or _has_effects(code, name):
        return
    # In an arm of a `switch` that gives a value, it is that value.
    if holder.type == "switch_rule" and not is_switch_statement(
        next(one for one in around(holder) if one.type == "switch_expression")
    ):
        return
    # A test makes one to see whether that fails, and a constructor to see whether its class loads.
    may_probe = is_test(code) or not code.is_method or not code.owns(node)
    is_guarded = any(outer.type in ("if_statement", "catch_clause", "switch_block") for outer in around(node))
    if is_guarded or not may_probe:
        hunks = [code.before(node, "throw")] if can_throw(code, node, name) else []
        yield Violation(node, f"The `{name}` is created but never thrown.", hunks)


def _rejects_values(name: str, arguments: list[Node]) -> bool:
    """Returns True for a call that throws on some values, as `setScale(2)` does if it would have to round."""
    return name in ("substring", "divide") or (name == "setScale" and len(arguments) == 1)


def _is_called_to_check(code: Code, node: Node, variable: Declared) -> bool:
    _, name, arguments = call_of(code, node)
    head = code.source.data[code.method.start : code.method.body.start_byte].decode(errors="replace")
    if "UNNECESSARY" in code.text(node) or any(map(catch_clauses, enclosing_tries(node))):
        return True
    if not _rejects_values(name, arguments) and name not in ("replaceAll", "replaceFirst", *_TIME):
        return False
    is_read_later = variable.kind == "field" or variable.name in code.method.words[code.replace(node).end :]
    is_documented = _REJECTIONS.search(head + IntentReader(code).documentation())
    return bool(is_documented or _CHECKING_METHOD.search(code.method.name) or not is_read_later)


def _ignored_result(code: Code, node: Node) -> Iterator[Violation]:
    receiver, name, arguments = call_of(code, node)
    statement = node.parent
    if receiver is None or statement is None or statement.type != "expression_statement":
        return
    declared, kind = code.resolve(receiver), code.type_of(receiver)
    if (
        declared is None
        or name not in _COPYING.get(kind, ())
        or (statement.parent and statement.parent.type == "switch_rule")
    ):
        return
    if not _is_called_to_check(code, node, declared):
        is_exact = name in ("divide", "setScale") and len(arguments) == 1  # it may be there to reject a value
        is_safe = (
            code.can_assign(declared) and declared.node.type != "enhanced_for_statement" and not is_exact
        )
        reason = f"A {kind} never changes: `{name}` returns a new one, which is thrown away."
        yield Violation(node, reason, [code.before(node, *code.words(receiver), "=")] if is_safe else [])


def _works_in_header(code: Code, loop: Node, block: Node) -> bool:
    """Returns True if a loop without a body may be complete: it searches, skips, or waits."""
    condition = loop.child_by_field_name("condition")
    if loop.type == "enhanced_for_statement":
        return effect_of(code, child(loop, "value")) is Effect.CHANGES
    if condition is None or effect_of(code, condition) is Effect.CHANGES:
        return True
    if loop.type == "while_statement":
        # If the block cannot end the loop either, then the loop waits for something else.
        tested = (use for use in variable_uses(condition) if not is_volatile(code, use))
        return not any(
            may_change(code, use, block.start_byte, block.end_byte, contents=True) for use in tested
        )
    updates = loop.children_by_field_name("update")
    changed = (code.resolve(written(node)) for one in updates for node in writes(one))
    calls = (call for one in (condition, *updates) for call in find(one, "method_invocation"))
    return not all(one and contains(loop, one.node) for one in changed) or not all(
        is_pure(code, one) for one in calls
    )


def _stray_semicolon(code: Code, node: Node) -> Iterator[Violation]:
    semicolon, following = node.children[-1], node.next_named_sibling
    if (
        semicolon.type != ";"
        or node.child_by_field_name("alternative")
        or not node.parent
        or node.parent.type not in BLOCKS
    ):
        return
    while following and following.type in COMMENTS:
        following = following.next_named_sibling
    # A `;` on a line of its own is the usual way to write an empty body.
    if following is None or semicolon.start_point.row > node.children[-2].end_point.row:
        return
    if node.type == "if_statement":
        outer, inner = (indentation(code.method, one.start_byte) for one in (node, following))
        is_indented = (
            inner.startswith(outer)
            and inner != outer
            and following.start_point.row == semicolon.end_point.row + 1
        )
        is_body = following.type == "block" or is_indented
    else:
        is_body = following.type == "block" and not _works_in_header(code, node, following)
    if is_body:
        reason = f"The `;` ends the `{node.children[0].type}`, so the code after it is not its body."
        yield Violation(semicolon, reason, [code.replace(semicolon)])


RULES = [
    Rule("ignored-result", ("method_invocation",), _ignored_result, " ".join(_ALL_COPYING)),
    Rule(
        "stray-semicolon",
        ("if_statement", "for_statement", "enhanced_for_statement", "while_statement"),
        _stray_semicolon,
    ),
    Rule("unthrown-exception", ("object_creation_expression",), _unthrown_exception),
]
