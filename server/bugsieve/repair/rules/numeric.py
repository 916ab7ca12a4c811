"""Numeric promotion: which expressions are integers, and where a wider type compiles."""

from tree_sitter import Node

from bugsieve.java.flow import operator
from bugsieve.java.parser import child, parts
from bugsieve.java.scope import COMPARISONS, INTEGERS, type_name, unwrap
from bugsieve.repair.rules.code import Code, call_of
from bugsieve.repair.rules.rule import literal_value, outermost

_WIDTHS = ("byte", "short", "int", "long", "float", "double")
_ARITHMETIC = ("+", "-", "*", "/", "%")
_BITWISE = ("&", "|", "^", "<<", ">>", ">>>")
_PARAMETER_TYPES = {
    "Math": dict.fromkeys("pow sqrt cbrt exp log log10 sin cos tan".split(), "double"),
    "Thread": {"sleep": "long"},
    "Duration": dict.fromkeys("ofNanos ofMillis ofSeconds".split(), "long"),
}


def is_integer(code: Code, node: Node) -> bool:
    node = unwrap(node)
    if node.type == "binary_expression" and operator(node) in ("+", "-", "*"):
        return all(is_integer(code, part) for part in parts(node))
    if code.type_of(node) in INTEGERS:
        return True
    # On an unknown type, `length` may be that of a vector.
    holder = code.measured(node)
    return holder is not None and (bool(code.type_of(holder)) or call_of(code, node)[1] == "size")


def fits(kind: str, target: str) -> bool:
    """Returns True if a value of one numeric type can be assigned to the other without a cast."""
    kind = "int" if kind == "char" else kind
    return kind in _WIDTHS and target in _WIDTHS and _WIDTHS.index(kind) <= _WIDTHS.index(target)


def _parameter_type(code: Code, argument: Node, call: Node) -> str:
    receiver, name, arguments = call_of(code, call)
    for owner, methods in _PARAMETER_TYPES.items():
        if name in methods and code.is_class(receiver, owner) and (owner == "Math" or len(arguments) == 1):
            return methods[name]
    if call.type == "object_creation_expression" and code.type_of(call) == "Date":
        return "long" if len(parts(child(call, "arguments"))) == 1 else ""
    if call.type == "method_invocation":
        callees = [one.node for one in code.declarations(call) if one.types is code.types]
    else:  # an enum constant or a `new` calls a constructor of this file, if any
        owner = code.class_name if call.type == "enum_constant" else code.type_of(call)
        callees = [one.node for one in code.source.methods if one.name == owner]
    given = parts(argument.parent) if argument.parent else []
    listed = callees[0].child_by_field_name("parameters") if len(callees) == 1 else None
    if listed is None or len(parts(listed)) != len(given):
        return ""
    return type_name(code.source, parts(listed)[given.index(argument)].child_by_field_name("type"))


def target_type(code: Code, node: Node) -> str:
    """Returns the type of the variable, result, cast or parameter that an expression's value becomes."""
    node = outermost(node)
    parent = node.parent
    if parent is None or parent.parent is None:
        return ""
    if parent.type == "variable_declarator":
        written = parent.parent.child_by_field_name("type")
        return code.checked_type(type_name(code.source, written, parent))
    if parent.type == "assignment_expression":
        return code.type_of(child(parent, "left"))
    if parent.type == "cast_expression":
        return code.type_of(parent)
    if parent.type == "return_statement":
        return code.result_type if code.owns(parent) else ""
    if parent.type == "array_initializer":
        is_created = parent.parent.type == "array_creation_expression"
        kind = code.text(child(parent.parent, "type")) if is_created else target_type(code, parent)
        return kind.removesuffix("[]")
    return _parameter_type(code, node, parent.parent) if parent.type == "argument_list" else ""


def can_widen(code: Code, node: Node, kind: str) -> bool:
    """Returns True if the code around an expression takes a value of this wider type, and keeps it."""
    operators = _ARITHMETIC + _BITWISE if kind == "long" else _ARITHMETIC
    while parent := (node := outermost(node)).parent:
        if parent.type == "binary_expression":
            sign, (left, right) = operator(parent), parts(parent)
            other = code.type_of(left if node == right else right)
            if sign in COMPARISONS:  # with a literal, it asks what the integers give
                return not any(literal_value(code, side) is not None for side in (left, right))
            if sign == "+" and other == "String":
                return True
            if sign not in operators or (sign in _BITWISE[3:] and node == right):
                return False
            if fits(kind, other) and sign not in _BITWISE[3:]:
                return True
        elif parent.type not in ("unary_expression", "ternary_expression"):
            break
        node = parent
    return fits(kind, target_type(code, node))
