"""Control flow inside a method: what can be reached, and what is known to hold there."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from bugsieve.java.parser import ancestors, child, find, parent_in_chain, parts
from bugsieve.java.scope import unwrap
from bugsieve.java.source import METHOD_KINDS

LOOPS = ("for_statement", "enhanced_for_statement", "while_statement", "do_statement")
BLOCKS = ("block", "constructor_body", "switch_block_statement_group")
BODIES = ("lambda_expression", *METHOD_KINDS)
"""Control never leaves or enters these by a jump."""
JUMPS = ("return_statement", "throw_statement", "break_statement", "continue_statement", "yield_statement")


class Fact(NamedTuple):
    """A condition that is known to have been true, or false, on the way to some code."""

    condition: Node
    holds: bool
    guard: Node
    """The statement or expression that tests it."""


def operator(node: Node) -> str:
    found = node.child_by_field_name("operator")
    return found.type if found else ""


def contains(outer: Node | None, inner: Node) -> bool:
    return outer is not None and outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def around(node: Node) -> Iterator[Node]:
    """Yields the ancestors inside the same method or lambda, nearest first."""
    for parent in ancestors(node):
        if parent.type in BODIES:
            return
        yield parent


def statement_of(node: Node) -> Node | None:
    """Returns the nearest statement or declaration that contains a node."""
    return next((outer for outer in around(node) if outer.type.endswith(("statement", "declaration"))), None)


def is_whole_chain(node: Node, *joiners: str) -> bool:
    """Returns True if a node has one of these operators, and its parent has another."""
    joiner = operator(node)
    return joiner in joiners and not ((parent := parent_in_chain(node)) and operator(parent) == joiner)


def operands(node: Node, joiner: str) -> list[Node]:
    """Returns the operands of a chain such as `a && b && c`, without their parentheses."""
    found, waiting = [], [node]
    while waiting:
        node = unwrap(waiting.pop())
        if node.type == "binary_expression" and operator(node) == joiner:
            waiting += (child(node, "right"), child(node, "left"))
        else:
            found.append(node)
    return found


def statements(block: Node) -> list[Node]:
    return [part for part in parts(block) if part.type != "switch_label"]


def is_switch_statement(switch: Node) -> bool:
    """Returns False for a `switch` that gives a value."""
    return switch.parent is not None and switch.parent.type in (*BLOCKS, "labeled_statement", "if_statement")


def jump_target(jump: Node) -> Node | None:
    """Returns the statement that a `break` leaves, or that a `continue` repeats."""
    if label := parts(jump):
        labelled = (node for node in around(jump) if node.type == "labeled_statement")
        return next((node for node in labelled if parts(node)[0].text == label[0].text), None)
    kinds = (*LOOPS, "switch_expression") if jump.type == "break_statement" else LOOPS
    return next((node for node in around(jump) if node.type in kinds), None)


def _has_break(statement: Node) -> bool:
    return any(jump_target(jump) == statement for jump in find(statement, "break_statement"))


def completes(node: Node) -> bool:
    """Returns True if a statement can complete normally, by the rules of the language specification."""
    kind = node.type
    if kind in JUMPS:
        return False
    if kind in BLOCKS:
        return all(map(completes, statements(node)[-1:]))
    if kind == "if_statement":
        rest = node
        while rest.type == "if_statement":  # a chain of `else if` may be too long to recurse on
            alternative = rest.child_by_field_name("alternative")
            if alternative is None or completes(child(rest, "consequence")):
                return True
            rest = alternative
        return completes(rest)
    if kind in ("while_statement", "for_statement", "do_statement"):
        condition = node.child_by_field_name("condition")
        return (condition is not None and unwrap(condition).type != "true") or _has_break(node)
    if kind in ("try_statement", "try_with_resources_statement"):
        catches = [child(part, "body") for part in parts(node) if part.type == "catch_clause"]
        final = [parts(part)[0] for part in parts(node) if part.type == "finally_clause"]
        return any(map(completes, [child(node, "body"), *catches])) and all(map(completes, final))
    if kind in ("synchronized_statement", "labeled_statement", "switch_rule"):
        return completes(parts(node)[-1]) or _has_break(node)
    if kind == "switch_expression":
        cases = parts(child(node, "body"))
        has_default = any(
            label.children[0].type == "default"
            for case in cases
            for label in case.children
            if label.type == "switch_label"
        )
        ends = [case for case in cases[:-1] if case.type == "switch_rule"] + cases[-1:]
        return not has_default or any(map(completes, ends)) or _has_break(node)
    return True


def _split(condition: Node, truth: bool, guard: Node) -> Iterator[Fact]:
    for part in operands(condition, "&&" if truth else "||"):
        if part.type == "unary_expression" and operator(part) == "!":
            yield from _split(child(part, "operand"), not truth, guard)
        else:
            yield Fact(part, truth, guard)


def facts_at(node: Node) -> Iterator[Fact]:
    """Yields the conditions tested on the way to a node, nearest first. Their variables may change later."""
    for parent in around(node):
        condition = parent.child_by_field_name("condition")
        if parent.type == "binary_expression" and operator(parent) in ("&&", "||"):
            if node == child(parent, "right"):
                yield from _split(child(parent, "left"), operator(parent) == "&&", parent)
        elif condition and parent.type in ("if_statement", "ternary_expression") and node != condition:
            yield from _split(condition, node == child(parent, "consequence"), parent)
        elif (
            condition
            and parent.type in ("for_statement", "while_statement")
            and node == child(parent, "body")
        ):
            yield from _split(condition, True, parent)
        elif parent.type in BLOCKS:
            for earlier in reversed(parent.named_children):
                exits = earlier.type == "if_statement" and earlier.end_byte <= node.start_byte
                if exits and not completes(child(earlier, "consequence")):
                    yield from _split(child(earlier, "condition"), False, earlier)
        node = parent


def branch_conditions(node: Node, start: int) -> Iterator[Node]:
    """Yields each expression after offset `start` that decides whether code around the node runs it."""
    for parent in around(node):
        if parent.type == "binary_expression" and operator(parent) in ("&&", "||"):
            condition = parent.child_by_field_name("left")
        elif parent.type == "enhanced_for_statement":
            condition = parent.child_by_field_name("value")
        elif parent.type == "catch_clause":
            condition = parts(parent)[0]
        else:
            condition = parent.child_by_field_name("condition")
        if condition and start <= condition.start_byte and condition.end_byte <= node.start_byte:
            yield condition


def control_dependences(node: Node, region: Node, start: int) -> list[Node]:
    """Returns the expressions that decide whether control gets from offset `start` to a node.

    They are the conditions of the branches around it, and of those around each jump on the way.
    """
    jumps = [
        jump for jump in find(region, *JUMPS) if start <= jump.start_byte < jump.end_byte <= node.start_byte
    ]
    return [condition for one in (node, *jumps) for condition in branch_conditions(one, start)]


def end_of_reach(node: Node, start: int) -> int:
    """Returns the offset up to which code may run between offset `start` and a node.

    That is the node's own start, or the end of the outermost loop that repeats the node but not `start`.
    """
    loops = [one for one in around(node) if one.type in LOOPS and start <= one.start_byte]
    return loops[-1].end_byte if loops else node.start_byte


def written(node: Node) -> Node:
    """Returns the target of an assignment, an increment or a decrement."""
    return unwrap(node.child_by_field_name("left") or parts(node)[0])


def writes(region: Node) -> list[Node]:
    return find(region, "assignment_expression", "update_expression")
