"""The parentheses of BFP, whose printer (Spoon's) sets many that Java does not need."""

from collections import Counter

from tree_sitter import Node

from bugsieve.java.parser import ancestors, child, find, parts
from bugsieve.java.scope import Scope
from bugsieve.java.source import Method

_LEVELS = "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >> >>>", "+ -", "* / %"
_BINARY = {operator: 3 + level for level, listed in enumerate(_LEVELS) for operator in listed.split()}
_UNARY, _PRIMARY = 20, 21
_PAIR, _CAST = "parenthesized_expression", "cast_expression"
_STRENGTHS = {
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


def _strength(node: Node) -> int:
    if node.type == "binary_expression":
        return _BINARY[child(node, "operator").type]
    return _STRENGTHS.get(node.type, _PRIMARY)


def _around(node: Node) -> Node:
    return next(outer for outer in ancestors(node) if outer.type != _PAIR)


def _is_condition(pair: Node) -> bool:
    return next(ancestors(pair)).type in _CONDITIONS


def _is_needed(pair: Node) -> bool:
    """Of several pairs around one expression, only the innermost can be."""
    around, strength = _around(pair), _strength(parts(pair)[0])
    is_first = pair.end_byte <= around.children[0].end_byte
    if around.type in _TARGETED:
        return is_first and strength < _PRIMARY
    if around.type in ("binary_expression", "instanceof_expression"):
        return strength < _strength(around) + (not is_first)
    if around.type == "ternary_expression":
        return is_first and strength <= _strength(around)
    return _strength(around) == _UNARY and strength < _UNARY


def _offsets(pairs: list[Node]) -> set[int]:
    return {offset for pair in pairs for offset in (pair.start_byte, pair.end_byte - 1)}


def needless(method: Method) -> set[int]:
    """The offsets of the parentheses without which the method means the same."""
    return _offsets([p for p in find(method.node, _PAIR) if not (_is_condition(p) or _is_needed(p))])


def _is_bracketed(node: Node, scope: Scope) -> bool:
    around = _around(node)
    if node.type == _CAST or around.type == _CAST:
        return True
    if around.type in _OPERATIONS:
        return node.type in (*_COMPOUND, *_TARGETED) or (
            node.type == "identifier" and not scope.resolve(node)
        )
    return around.type in _TARGETED and node.type in _COMPOUND


def printed(method: Method) -> list[str]:
    """The tokens, with the printer's parentheses in place of the method's own."""
    scope, own = Scope(method), _offsets([p for p in find(method.node, _PAIR) if not _is_condition(p)])
    inner = [
        node
        for outer in find(method.node, *_OPERATIONS, *_TARGETED, _CAST, _PAIR)
        for node in ([child(outer, "value")] if outer.type == _CAST else parts(outer))
        if node.type not in (_PAIR, _CAST)
    ]
    bracketed = [node for node in inner if _is_bracketed(node, scope)] + find(method.node, _CAST)
    bracketed += [
        child(node, "condition")
        for node in find(method.node, "ternary_expression")
        if _around(node).type in ("variable_declarator", "assignment_expression")
    ]
    opened, closed = Counter(n.start_byte for n in bracketed), Counter(n.end_byte for n in bracketed)
    words: list[str] = []
    for token in method.tokens:
        words += (
            *"(" * opened[token.start],
            *[token.text] * (token.start not in own),
            *")" * closed[token.end],
        )
    return words
