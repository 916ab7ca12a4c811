"""Finds type errors that the file's own declarations prove."""

from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.flow import operator
from bugsieve.java.parser import child, find, parts
from bugsieve.java.scope import BOXES, NUMBERS, PRIMITIVES, Scope, type_name, unwrap

_WIDTHS = ("int", "long", "float", "double")
_ARITHMETIC = frozenset({"-", "*", "/", "%", "<", "<=", ">", ">=", "<<", ">>", ">>>"})


def _family(name: str) -> str:
    """Returns a group of types that convert to no other group; empty for a class of unknown supertypes."""
    name = BOXES.get(name, name)
    if name in NUMBERS:
        return "number"
    if name.endswith("[]"):
        return "array"
    return name if name in ("boolean", "String", "void") else ""


def _is_incompatible(value: str, place: str) -> bool:
    if value == "null":
        return place in PRIMITIVES
    if place in PRIMITIVES and value and not _family(value):
        return len(value) > 2  # a type variable may stand for a box
    if value in _WIDTHS and place in _WIDTHS:
        return _WIDTHS.index(value) > _WIDTHS.index(place)
    return value == "void" or bool(_family(value) and _family(place) and _family(value) != _family(place))


def _expected_types(scope: Scope) -> Iterator[tuple[Node, str]]:
    """Yields expressions, each with the type that it must convert to."""
    method = scope.method
    for node in find(method.body, "if_statement", "while_statement", "for_statement", "ternary_expression"):
        if condition := node.child_by_field_name("condition"):
            yield condition, "boolean"
    for node in find(method.body, "return_statement"):
        if scope.owns(node) and parts(node):
            yield (
                parts(node)[0],
                type_name(scope.source, method.node.child_by_field_name("type"), method.node),
            )
    for variable in scope.variables:
        if variable.node.type == "variable_declarator" and (
            value := variable.node.child_by_field_name("value")
        ):
            yield value, variable.type
    for node in find(method.body, "assignment_expression", "unary_expression", "binary_expression"):
        op = operator(node)
        if op == "=":
            yield child(node, "right"), scope.type_of(child(node, "left"))
        elif op in ("&&", "||", "!") or op in _ARITHMETIC:
            yield from ((part, "double" if op in _ARITHMETIC else "boolean") for part in parts(node))


def type_flaws(scope: Scope) -> Iterator[str]:
    text, body = scope.source.text, scope.method.body
    for node, wanted in _expected_types(scope):
        if _is_incompatible(found := scope.type_of(node), wanted):
            yield f"`{text(unwrap(node))}` is {found}, which does not fit there"
    for node in find(body, "binary_expression"):
        if operator(node) in ("==", "!="):
            left, right = (scope.type_of(part) for part in parts(node))
            if not {left, right} <= NUMBERS and (
                _is_incompatible(left, right) or _is_incompatible(right, left)
            ):
                yield f"{left} cannot be compared with {right}"
    for node in find(body, "method_invocation", "field_access"):
        receiver = node.child_by_field_name("object")
        held = scope.type_of(receiver) if receiver else ""
        member = text(parts(node)[-1] if node.type == "field_access" else child(node, "name"))
        called = node.type == "method_invocation"
        on_array = held.endswith("[]") and (
            member in ("length", "size", "isEmpty", "get") if called else member != "length"
        )
        if (
            held in (*PRIMITIVES, "null", "void")
            or on_array
            or (held == "String" and (not called or member == "size"))
        ):
            yield f"{held} has no `{member}{'()' if called else ''}`"
