"""Integer arithmetic that loses what the code around it expects."""

from collections.abc import Iterator
from math import prod

from tree_sitter import Node

from bugsieve.java.flow import is_whole_chain, operands, operator
from bugsieve.java.parser import child, parts
from bugsieve.java.scope import INTEGERS, unwrap
from bugsieve.repair.patterns.rule import Code, Finding, Rule, call_of

_LARGEST_INT = 2**31 - 1


def _number(code: Code, node: Node) -> int | None:
    text = code.text(node).replace("_", "") if node.type == "decimal_integer_literal" else ""
    return int(text) if text.isdigit() and len(text) < 12 else None


def _is_integer(code: Code, node: Node) -> bool:
    node = unwrap(node)
    if operator(node) in ("+", "-", "*") and node.type == "binary_expression":
        return all(_is_integer(code, part) for part in parts(node))
    return code.type_of(node) in INTEGERS or (
        code.text(node).endswith((".length", ".length()", ".size()")) and node.type != "binary_expression"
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


RULES = [
    Rule("rounded-too-late", ("method_invocation",), _rounded_too_late),
    Rule("truncated-fraction", ("binary_expression",), _truncated_fraction),
    Rule("constant-overflow", ("binary_expression",), _constant_overflow),
    Rule("shift-too-far", ("binary_expression",), _shift_too_far),
    Rule("truncated-random", ("cast_expression",), _truncated_random),
]
