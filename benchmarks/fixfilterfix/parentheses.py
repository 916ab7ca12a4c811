"""Removes and restores the redundant parentheses that BFP's printer (Spoon's) adds."""

from collections import Counter

from tree_sitter import Node

from bugsieve.java.parser import ancestors, child, find, parts
from bugsieve.java.scope import Scope
from bugsieve.java.source import Method

_LEVELS = "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >> >>>", "+ -", "* / %"
_BINARY = {operator: 3 + level for level, listed in enumerate(_LEVELS) for operator in listed.split()}
_UNARY, _PRIMARY = 20, 21
_PARENTHESIZED, _CAST = "parenthesized_expression", "cast_expression"
_PRECEDENCES = {
    "lambda_expression": 0,
    "assignment_expression": 1,
    "ternary_expression": 2,
    "instanceof_expression": _BINARY["<"],
    **dict.fromkeys(("unary_expression", "update_expression", _CAST), _UNARY),
}
_OPERATIONS = ("binary_expression", "instanceof_expression", "unary_expression", "update_expression")
_COMPOUND = (*_OPERATIONS, "assignment_expression", "ternary_expression")
_TARGETED = (
    *("method_invocation", "field_access", "array_access", "object_creation_expression", "method_reference"),
    *("class_literal", "this", "argument_list"),
)
_CONDITIONS = (
    "if_statement",
    "while_statement",
    "do_statement",
    "switch_expression",
    "synchronized_statement",
)


def _precedence(node: Node) -> int:
    if node.type == "binary_expression":
        return _BINARY[child(node, "operator").type]
    return _PRECEDENCES.get(node.type, _PRIMARY)


def _enclosing(node: Node) -> Node:
    return next(outer for outer in ancestors(node) if outer.type != _PARENTHESIZED)


def _is_condition(pair: Node) -> bool:
    return next(ancestors(pair)).type in _CONDITIONS


def _is_needed(pair: Node) -> bool:
    """Returns True if precedence requires these parentheses. Of nested pairs, only the innermost can be."""
    enclosing, precedence = _enclosing(pair), _precedence(parts(pair)[0])
    is_first = pair.end_byte <= enclosing.children[0].end_byte
    if enclosing.type in _TARGETED:
        return is_first and precedence < _PRIMARY
    if enclosing.type in ("binary_expression", "instanceof_expression"):
        return precedence < _precedence(enclosing) + (0 if is_first else 1)
    if enclosing.type == "ternary_expression":
        return is_first and precedence <= _precedence(enclosing)
    return _precedence(enclosing) == _UNARY and precedence < _UNARY


def _offsets(pairs: list[Node]) -> set[int]:
    return {offset for pair in pairs for offset in (pair.start_byte, pair.end_byte - 1)}


def redundant_parentheses(method: Method) -> set[int]:
    """Returns the offsets of the parentheses that do not affect the method's meaning."""
    return _offsets([p for p in find(method.node, _PARENTHESIZED) if not (_is_condition(p) or _is_needed(p))])


def _spoon_parenthesizes(node: Node, scope: Scope) -> bool:
    enclosing = _enclosing(node)
    if node.type == _CAST or enclosing.type == _CAST:
        return True
    if enclosing.type in _OPERATIONS:
        return node.type in (*_COMPOUND, *_TARGETED) or (
            node.type == "identifier" and not scope.resolve(node)
        )
    return enclosing.type in _TARGETED and node.type in _COMPOUND


def with_spoon_parentheses(method: Method) -> list[str]:
    """Returns the method's tokens, with Spoon's parentheses in place of its own."""
    scope, own = (
        Scope(method),
        _offsets([p for p in find(method.node, _PARENTHESIZED) if not _is_condition(p)]),
    )
    inner = [
        node
        for outer in find(method.node, *_OPERATIONS, *_TARGETED, _CAST, _PARENTHESIZED)
        for node in ([child(outer, "value")] if outer.type == _CAST else parts(outer))
        if node.type not in (_PARENTHESIZED, _CAST)
    ]
    parenthesized = [node for node in inner if _spoon_parenthesizes(node, scope)] + find(method.node, _CAST)
    parenthesized += [
        child(node, "condition")
        for node in find(method.node, "ternary_expression")
        if _enclosing(node).type in ("variable_declarator", "assignment_expression")
    ]
    opened, closed = Counter(n.start_byte for n in parenthesized), Counter(n.end_byte for n in parenthesized)
    words: list[str] = []
    for token in method.tokens:
        words += ["("] * opened[token.start]
        if token.start not in own:
            words.append(token.text)
        words += [")"] * closed[token.end]
    return words
