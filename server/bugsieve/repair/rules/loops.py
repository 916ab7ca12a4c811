"""Counting loops whose parts disagree."""

from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.flow import around, writes, written
from bugsieve.java.parser import child, find
from bugsieve.repair.rules.rule import Code, Finding, Rule, readings


def _header(loop: Node) -> tuple[Node, Node, Node] | None:
    """The one variable that a `for` declares, its condition, and its one `++` or `--`."""
    start, condition = loop.child_by_field_name("init"), loop.child_by_field_name("condition")
    declared = start.children_by_field_name("declarator") if start else []
    steps = loop.children_by_field_name("update")
    if condition and len(declared) == len(steps) == 1 and steps[0].type == "update_expression":
        return declared[0], condition, steps[0]
    return None


def _wrong_counter(code: Code, loop: Node) -> Iterator[Finding]:
    if not (header := _header(loop)):
        return
    declarator, condition, step = header
    own, body = child(declarator, "name"), child(loop, "body")
    name = code.text(own)
    tested = next((one.left for one in readings(condition) if one.left.type == "identifier"), None)
    outer = {
        code.text(child(h[0], "name"))
        for n in around(loop)
        if n.type == "for_statement" and (h := _header(n))
    }
    changed = {code.text(written(node)) for node in writes(body)}
    if tested is None or name in changed:
        return
    if code.text(tested) == name and code.text(written(step)) in outer:
        yield Finding(
            step,
            f"The loop tests `{name}` but steps `{code.text(written(step))}`.",
            [code.replace(written(step), name)],
        )
    elif (
        code.text(written(step)) == name
        and name not in code.words(condition)
        and code.text(tested) in outer - changed
    ):
        yield Finding(
            condition,
            f"The loop steps `{name}` but tests `{code.text(tested)}`.",
            [code.replace(tested, name)],
        )


def _wrong_direction(code: Code, loop: Node) -> Iterator[Finding]:
    if not (header := _header(loop)):
        return
    declarator, condition, step = header
    counter, first = written(step), declarator.child_by_field_name("value")
    sign = next(part for part in step.children if not part.is_named)
    for left, test, right in readings(condition):
        if not (first and code.same(left, counter) and code.same(counter, child(declarator, "name"))):
            continue
        # Counting up from a number until the counter overflows is a way to try every value.
        upwards = (
            test in (">", ">=")
            and sign.type == "++"
            and code.text(right) == "0"
            and not first.type.endswith("literal")
        )
        downwards = test in ("<", "<=") and sign.type == "--" and code.text(first) == "0"
        body = child(loop, "body")
        if (
            (upwards or downwards)
            and not code.changes(counter, body.start_byte, body.end_byte)
            and not find(body, "break_statement", "return_statement")
        ):
            reason = f"`{code.text(step)}` moves away from the loop's end."
            yield Finding(step, reason, [code.replace(sign, "--" if upwards else "++")])


RULES = [
    Rule("wrong-counter", ("for_statement",), _wrong_counter),
    Rule("wrong-direction", ("for_statement",), _wrong_direction),
]
