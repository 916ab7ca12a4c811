"""Counting loops whose parts disagree."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from bugsieve.java.flow import JUMPS, around, contains, jump_target, writes, written
from bugsieve.java.parser import child, find
from bugsieve.repair.rules.code import Code
from bugsieve.repair.rules.effects import Effect, effect_of, may_change
from bugsieve.repair.rules.rule import Rule, Violation, comparisons

_STARTING_POINT = re.compile(r"start|from|first|min|next|MAX_VALUE", re.IGNORECASE)


class _Header(NamedTuple):
    """Of a `for` that declares one variable, and has one `++` or `--`."""

    declarator: Node
    condition: Node
    step: Node


def _header(loop: Node) -> _Header | None:
    start, condition = loop.child_by_field_name("init"), loop.child_by_field_name("condition")
    declared = start.children_by_field_name("declarator") if start else []
    steps = loop.children_by_field_name("update")
    if condition and len(declared) == len(steps) == 1 and steps[0].type == "update_expression":
        return _Header(declared[0], condition, steps[0])
    return None


def _may_end_otherwise(code: Code, loop: Node, condition: Node) -> bool:
    """Returns True if the body jumps out of the loop, or may change a value that the condition tests."""
    body = child(loop, "body")
    for jump in find(body, *JUMPS):
        target = jump_target(jump) if jump.type in ("break_statement", "continue_statement") else None
        repeats = jump.type == "continue_statement" and target in (loop, loop.parent)
        if not (repeats or contains(body, target or loop)):
            return True
    tested = (code.measured(one.left) or one.left for one in comparisons(condition))
    return effect_of(code, condition) is Effect.CHANGES or any(
        may_change(
            code, one, body.start_byte, body.end_byte, contents=bool(find(condition, "method_invocation"))
        )
        for one in tested
    )


def _wrong_counter(code: Code, loop: Node) -> Iterator[Violation]:
    outer = {
        code.text(child(found.declarator, "name"))
        for node in around(loop)
        if node.type == "for_statement" and (found := _header(node))
    }
    if not outer or not (header := _header(loop)):
        return
    declarator, condition, step = header
    name, stepped = code.text(child(declarator, "name")), code.text(written(step))
    variables = {
        code.text(one.left): one.left for one in comparisons(condition) if one.left.type == "identifier"
    }
    tested = next(iter(variables), "")
    if tested == name and stepped in outer:
        finding = Violation(
            step, f"The loop tests `{name}` but steps `{stepped}`.", [code.replace(written(step), name)]
        )
    elif stepped == name and name not in code.words(condition) and tested in outer:
        finding = Violation(
            condition,
            f"The loop steps `{name}` but tests `{tested}`.",
            [code.replace(variables[tested], name)],
        )
    else:
        return
    is_written = any(code.text(written(node)) == name for node in writes(child(loop, "body")))
    ends_by_step = stepped != name and stepped in code.words(condition)
    if not (is_written or ends_by_step or _may_end_otherwise(code, loop, condition)):
        yield finding


def _wrong_direction(code: Code, loop: Node) -> Iterator[Violation]:
    if not (header := _header(loop)):
        return
    declarator, condition, step = header
    counter, first = written(step), declarator.child_by_field_name("value")
    sign = next(part for part in step.children if not part.is_named)
    if first is None or not code.same(counter, child(declarator, "name")):
        return
    for left, test, right in comparisons(condition):
        ends_at_zero = code.text(right) == "0"
        # Counting from a given number until the counter overflows is a way to try every value.
        is_given = first.type.endswith("literal") or _STARTING_POINT.search(code.text(first))
        upwards = test in (">", ">=") and sign.type == "++" and ends_at_zero and not is_given
        downwards = test in ("<", "<=") and sign.type == "--" and code.text(first) == "0" and not ends_at_zero
        is_counter = code.same(left, counter) and code.type_of(counter) in ("int", "long")
        if (upwards or downwards) and is_counter and not _may_end_otherwise(code, loop, condition):
            reason = f"`{code.text(step)}` moves away from the loop's end."
            yield Violation(step, reason, [code.replace(sign, "--" if upwards else "++")])


RULES = [
    Rule("wrong-counter", ("for_statement",), _wrong_counter),
    Rule("wrong-direction", ("for_statement",), _wrong_direction),
]
