"""Integer arithmetic that loses what the code around it expects."""

from collections.abc import Iterator
from math import prod

from tree_sitter import Node

from bugsieve.java.flow import is_whole_chain, operands, operator
from bugsieve.java.parser import child, parts
from bugsieve.java.scope import INTEGERS, type_name, unwrap
from bugsieve.repair.rules.rule import Code, Finding, Rule, call_of

_LARGEST_INT, _LARGE_SCALE = 2**31 - 1, 1_000_000


def _number(code: Code, node: Node) -> int | None:
    text = code.text(node).replace("_", "") if node.type == "decimal_integer_literal" else ""
    return int(text) if text.isdigit() and len(text) < 12 else None


def _is_integer(code: Code, node: Node) -> bool:
    node = unwrap(node)
    if operator(node) in ("+", "-", "*") and node.type == "binary_expression":
        return all(_is_integer(code, part) for part in parts(node))
    return code.type_of(node) in INTEGERS or (
        code.text(node).endswith((".length", ".length()", ".size()"))
        and node.type in ("field_access", "method_invocation")
    )


def _rounded_too_late(code: Code, node: Node) -> Iterator[Finding]:
    receiver, name, arguments = call_of(code, node)
    if name != "ceil" or len(arguments) != 1 or receiver is None or code.text(receiver) != "Math":
        return
    quotient = unwrap(arguments[0])
    if operator(quotient) == "/" and all(_is_integer(code, part) for part in parts(quotient)):
        reason = f"`{code.text(quotient)}` is already rounded down when `Math.ceil` gets it."
        yield Finding(node, reason, [code.before(quotient, "(", "double", ")")])


def _truncated_fraction(code: Code, node: Node) -> Iterator[Finding]:
    if operator(node) != "/" or node.parent is None or operator(node.parent) in ("/", "+", "-", "%"):
        return
    top, bottom = (_number(code, part) for part in parts(node))
    if top and bottom and top < bottom and not code.is_test:
        yield Finding(
            node,
            f"`{code.text(node)}` is 0, as both are integers.",
            [code.replace(child(node, "left"), f"{top}.0")],
        )


def _constant_overflow(code: Code, node: Node) -> Iterator[Finding]:
    if not is_whole_chain(node, "*"):
        return
    factors = operands(node, "*")
    numbers = [_number(code, factor) for factor in factors]
    if all(numbers) and prod(filter(None, numbers)) > _LARGEST_INT:
        reason = f"`{code.text(node)}` overflows an int."
        yield Finding(node, reason, [code.replace(factors[0], f"{code.text(factors[0])}L")])


def _shift_too_far(code: Code, node: Node) -> Iterator[Finding]:
    if operator(node) != "<<" or not 32 <= (_number(code, child(node, "right")) or 0) < 64:
        return
    left = child(node, "left")
    masked = unwrap(left)
    values = parts(masked) if operator(masked) == "&" else [masked]
    if all(code.type_of(value) in INTEGERS - {"long"} for value in values) and not code.is_test:
        widened = (
            code.replace(left, f"{code.text(left)}L")
            if _number(code, left)
            else code.before(left, "(", "long", ")")
        )
        yield Finding(
            node, f"An int is shifted by 31 at most, so `{code.text(node)}` wraps around.", [widened]
        )


def _truncated_random(code: Code, node: Node) -> Iterator[Finding]:
    value, product = child(node, "value"), node.parent
    if not (product and operator(product) == "*" and node == child(product, "left")):
        return
    if code.text(value) == "Math.random()" and code.words(node)[1] in ("int", "long"):
        reason = "The cast makes `Math.random()` 0 before it is multiplied."
        yield Finding(product, reason, [code.before(value, "("), code.after(product, ")")])


def _wanted_types(code: Code, node: Node) -> Iterator[tuple[Node, str]]:
    """A value, with the type of the variable or the result that it becomes."""
    if node.type == "return_statement" and parts(node) and code.owns(node):
        yield unwrap(parts(node)[0]), type_name(code.source, code.method.node.child_by_field_name("type"))
    elif node.type == "assignment_expression":
        yield unwrap(child(node, "right")), code.type_of(child(node, "left"))
    elif node.type == "cast_expression":
        yield unwrap(child(node, "value")), code.text(child(node, "type"))
    elif node.type == "variable_declarator" and node.parent and (value := node.child_by_field_name("value")):
        yield unwrap(value), type_name(code.source, node.parent.child_by_field_name("type"))


def _widened_too_late(code: Code, node: Node) -> Iterator[Finding]:
    text = code.source.data[node.start_byte : node.end_byte]
    if (b"/" not in text and b"*" not in text) or code.is_test:
        return
    for value, wanted in _wanted_types(code, node):
        if wanted in ("double", "float") and operator(value) == "/":
            top, bottom = parts(value)
            if (
                _is_integer(code, top)
                and _is_integer(code, bottom)
                and bottom.type != "decimal_integer_literal"
                and operator(top) != "*"
            ):
                reason = f"`{code.text(value)}` loses its fraction before it becomes a {wanted}."
                yield Finding(value, reason, [code.before(value, "(", wanted, ")")])
        elif wanted == "long" and operator(value) == "*":
            factors = operands(value, "*")
            numbers = [(factor, number) for factor in factors if (number := _number(code, factor))]
            scale, are_ints = (
                prod(number for _, number in numbers),
                all(code.type_of(one) == "int" for one in factors),
            )
            if are_ints and len(numbers) == len(factors) - 1 and scale >= _LARGE_SCALE:
                unknown = next(code.resolve(one) for one in factors if not _number(code, one))
                if unknown and not (unknown.kind == "field" and "final" in unknown.modifiers):
                    most = _LARGEST_INT // scale
                    reason = f"The product is an int, and overflows once `{unknown.name}` passes {most:,}."
                    yield Finding(
                        value, reason, [code.replace(numbers[0][0], f"{code.text(numbers[0][0])}L")]
                    )


_STORES = ("variable_declarator", "assignment_expression", "return_statement", "cast_expression")
RULES = [
    Rule("widened-too-late", _STORES, _widened_too_late),
    Rule("rounded-too-late", ("method_invocation",), _rounded_too_late, "ceil"),
    Rule("truncated-fraction", ("binary_expression",), _truncated_fraction, "/"),
    Rule("constant-overflow", ("binary_expression",), _constant_overflow, "*"),
    Rule("shift-too-far", ("binary_expression",), _shift_too_far, "<<"),
    Rule("truncated-random", ("cast_expression",), _truncated_random),
]
