"""What a rule is, and how rules read comparisons and numbers."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from bugsieve.java.diff import Hunk
from bugsieve.java.flow import operator
from bugsieve.java.parser import child, parts
from bugsieve.java.scope import unwrap
from bugsieve.repair.rules.code import Code

_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_BASES = {"decimal_integer_literal": 10, "hex_integer_literal": 16, "binary_integer_literal": 2}
_MAX_DIGITS = 70


class Violation(NamedTuple):
    node: Node
    """The code that is wrong."""
    reason: str
    hunks: list[Hunk]
    """The fix. It is empty if no fix is safe."""


class Rule(NamedTuple):
    name: str
    kinds: tuple[str, ...]
    """The kinds of node that it checks."""
    check: Callable[[Code, Node], Iterator[Violation]]
    """Several findings for one node are alternatives, the likeliest first."""
    keys: str = ""
    """If set, it checks only calls with one of these names, and binary expressions with these operators."""


class Comparison(NamedTuple):
    left: Node
    sign: str
    right: Node


def comparisons(condition: Node, holds: bool = True) -> list[Comparison]:
    """Returns `a < b` as itself and as `b > a`, negated unless it `holds`. Other nodes give none."""
    sign = operator(condition) if condition.type == "binary_expression" else ""
    if sign not in _NEGATED:
        return []
    left, right = map(unwrap, parts(condition))
    sign = sign if holds else _NEGATED[sign]
    return [Comparison(left, sign, right), Comparison(right, _MIRRORED[sign], left)]


def negated(sign: str) -> str:
    return _NEGATED[sign]


def null_tested(condition: Node, *signs: str) -> Node | None:
    """Returns the expression that a condition compares with null, by one of these operators."""
    found = comparisons(unwrap(condition))
    return next((left for left, sign, right in found if sign in signs and right.type == "null_literal"), None)


def literal_value(code: Code, node: Node) -> int | None:
    """Returns the value of an integer literal."""
    text = code.text(node).replace("_", "").rstrip("lL") if node.type in _BASES else ""
    return int(text, _BASES[node.type]) if 0 < len(text) < _MAX_DIGITS else None


def outermost(node: Node) -> Node:
    """Returns an expression with all the parentheses around it."""
    while node.parent and node.parent.type == "parenthesized_expression":
        node = node.parent
    return node


def parenthesized(code: Code, node: Node) -> tuple[str, ...]:
    """Returns an expression's tokens, in parentheses if a cast or a `!` would bind to only a part of it."""
    words = code.source.words(node)
    is_loose = node.type.startswith(("binary", "ternary", "assignment", "instanceof"))
    return ("(", *words, ")") if is_loose else words


def replace_operator(code: Code, node: Node, sign: str) -> Hunk:
    return code.replace(child(node, "operator"), sign)
