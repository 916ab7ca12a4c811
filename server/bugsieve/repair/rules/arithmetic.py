"""Integer arithmetic that loses what the code around it expects."""

import re
from collections.abc import Iterator
from math import prod

from tree_sitter import Node

from bugsieve.java.flow import around, facts_at, is_whole_chain, operands, operator
from bugsieve.java.parser import child, find, parts
from bugsieve.java.scope import INTEGERS, Declared, unwrap
from bugsieve.repair.rules.code import Code, call_of
from bugsieve.repair.rules.numeric import can_widen, is_integer, target_type
from bugsieve.repair.rules.rule import Rule, Violation, comparisons, literal_value, outermost

_LARGEST_INT = 2**31 - 1
_LARGE_SCALE = 1_000_000
_UNIT_FACTORS = (1000, 1024, 3600)
"""A conversion between units is a multiple of one of these. The multiplier of a hash is not."""
_FRACTION_NAME = re.compile(r"ratio|rate|share|avg|average|mean|percent|fraction|progress", re.IGNORECASE)


def _int_value(code: Code, node: Node) -> int | None:
    """Returns the value of a decimal literal without an `L`."""
    is_int = node.type == "decimal_integer_literal" and code.type_of(node) == "int"
    return literal_value(code, node) if is_int else None


def _is_unit(scale: int) -> bool:
    return any(scale % factor == 0 for factor in _UNIT_FACTORS)


def _means_to_round(code: Code, quotient: Node) -> bool:
    """Returns True for `(n + size - 1) / size` and the like, or if the method takes the remainder."""
    top, bottom = map(unwrap, parts(quotient))
    divisor = literal_value(code, bottom)
    if operator(top) in ("+", "-"):
        terms = find(top, bottom.type, "decimal_integer_literal")
        if any(code.same(term, bottom) for term in terms if not divisor):
            return True
        if divisor and any(
            literal_value(code, term) in (divisor, divisor - 1, divisor // 2) for term in terms
        ):
            return True
    return _has_operand(code, "%", bottom)


def _has_operand(code: Code, sign: str, value: Node) -> bool:
    """Returns True if the method applies an operator to a value."""
    nodes = (node for node in find(code.method.body, "binary_expression") if operator(node) == sign)
    return any(code.same(part, value) for node in nodes for part in parts(node))


def _loses_fraction(code: Code, node: Node) -> bool:
    is_division = node.type == "binary_expression" and operator(node) == "/"
    return (
        is_division
        and all(is_integer(code, part) for part in parts(node))
        and not _means_to_round(code, node)
    )


def _rounded_too_late(code: Code, node: Node) -> Iterator[Violation]:
    receiver, _, arguments = call_of(code, node)
    if (
        len(arguments) == 1
        and _loses_fraction(code, quotient := unwrap(arguments[0]))
        and code.is_class(receiver, "Math")
    ):
        reason = f"`{code.text(quotient)}` is already rounded down when `Math.ceil` gets it."
        yield Violation(node, reason, [code.before(quotient, "(", "double", ")")])


def _truncated_fraction(code: Code, node: Node) -> Iterator[Violation]:
    top, bottom = (_int_value(code, part) for part in parts(node))
    if not (top and bottom and top < bottom) or (
        node.parent and operator(node.parent) in ("/", "+", "-", "%")
    ):
        return
    reason, left = f"`{code.text(node)}` is 0, as both are integers.", child(node, "left")
    outer = outermost(node).parent
    if can_widen(code, node, "double"):
        yield Violation(node, reason, [code.replace(left, f"{top}.0")])
    elif can_widen(code, node, "float"):
        yield Violation(node, reason, [code.replace(left, f"{top}.0f")])
    elif outer and operator(outer) in ("*", "*="):
        yield Violation(node, reason, [])


def _wraps_harmlessly(code: Code, node: Node, product: int) -> bool:
    """Returns True if the result is a bit pattern, or is back in range after a subtraction."""
    outer = outermost(node).parent
    sign = operator(outer) if outer else ""
    if outer is None or sign.rstrip("=") in ("&", "|", "^"):
        return True
    if outer.type == "unary_expression":
        return sign == "-" and product == _LARGEST_INT + 1
    if outer.type == "cast_expression":
        return code.type_of(outer) == "int"
    is_minuend = sign == "-" and child(outer, "left") == outermost(node)
    return is_minuend and product - (_int_value(code, child(outer, "right")) or _LARGEST_INT) <= _LARGEST_INT


def _constant_overflow(code: Code, node: Node) -> Iterator[Violation]:
    if not is_whole_chain(node, "*"):
        return
    factors = operands(node, "*")
    product = prod(_int_value(code, factor) or 0 for factor in factors)
    if product <= _LARGEST_INT or _wraps_harmlessly(code, node, product):
        return
    reason = f"`{code.text(node)}` overflows an int."
    if can_widen(code, node, "long"):
        yield Violation(node, reason, [code.replace(factors[0], f"{code.text(factors[0])}L")])
    elif _is_unit(product):
        yield Violation(node, reason, [])


def _shift_too_far(code: Code, node: Node) -> Iterator[Violation]:
    if not 32 <= (_int_value(code, child(node, "right")) or 0) < 64:
        return
    left = child(node, "left")
    masked = unwrap(left)
    values = parts(masked) if operator(masked) == "&" else [masked]
    if all(code.type_of(value) in INTEGERS - {"long"} for value in values):
        is_literal = _int_value(code, left) is not None
        widened = (
            code.replace(left, f"{code.text(left)}L") if is_literal else code.before(left, "(", "long", ")")
        )
        reason = f"An int is shifted by 31 at most, so `{code.text(node)}` wraps around."
        yield Violation(node, reason, [widened] if can_widen(code, node, "long") else [])


def _truncated_random(code: Code, node: Node) -> Iterator[Violation]:
    value, product = child(node, "value"), node.parent
    if not (product and operator(product) == "*" and node == child(product, "left")):
        return
    receiver, name, _ = call_of(code, value)
    kind = code.type_of(node)
    if name == "random" and kind in ("int", "long") and code.is_class(receiver, "Math"):
        # With the cast outside, the product would no longer have the wider factor's type.
        narrows = code.type_of(child(product, "right")) in {"long", "float", "double"} - {kind}
        hunks = [] if narrows else [code.before(value, "("), code.after(product, ")")]
        yield Violation(product, "The cast makes `Math.random()` 0 before it is multiplied.", hunks)


def _is_bounded(code: Code, variable: Declared, use: Node) -> bool:
    """Returns True if the code keeps a variable small: as a constant, a remainder, or by a test."""
    if variable.kind == "field" and "final" in variable.modifiers:
        return True
    if any(
        code.same(one.left, use) and one.sign in ("<", "<=")
        for fact in facts_at(use)
        for one in comparisons(fact.condition, fact.holds)
    ):
        return True
    values = code.assigned_values(variable) if variable.kind == "local" else []
    return bool(values) and all(
        literal_value(code, value) is not None or not {"%", "&", "min"}.isdisjoint(code.words(value))
        for value in values
    )


def _int_product(code: Code, value: Node) -> Iterator[Violation]:
    factors = operands(value, "*")
    literals = [factor for factor in factors if _int_value(code, factor)]
    scale = prod(_int_value(code, factor) or 1 for factor in factors)
    if len(literals) != len(factors) - 1 or scale < _LARGE_SCALE or not _is_unit(scale):
        return
    use = next(factor for factor in factors if factor not in literals)
    variable = code.resolve(use)
    if variable and variable.type == "int" and not _is_bounded(code, variable, use):
        reason = (
            f"The product is an int, and overflows once `{variable.name}` passes {_LARGEST_INT // scale:,}."
        )
        yield Violation(value, reason, [code.replace(literals[0], f"{code.text(literals[0])}L")])


def _is_named_as_fraction(code: Code, value: Node) -> bool:
    targets = (
        parts(one)[0] for one in around(value) if one.type in ("variable_declarator", "assignment_expression")
    )
    return any(map(_FRACTION_NAME.search, (code.method.name, *map(code.text, targets))))


def _widened_too_late(code: Code, node: Node) -> Iterator[Violation]:
    store = outermost(node).parent
    if store is None or store.type not in _STORES or operator(store) not in ("", "=", "+=", "-="):
        return
    wanted = target_type(code, node)
    if wanted == "long" and operator(node) == "*":
        yield from _int_product(code, node)
    elif wanted in ("double", "float") and _loses_fraction(code, node):
        top, bottom = parts(node)
        # `(double) (a / b)` is also how to say that the division is to be an integer one.
        is_explicit = store.type == "cast_expression" and not _is_named_as_fraction(code, node)
        snaps_to_grid = _has_operand(code, "*", bottom)
        if (
            bottom.type != "decimal_integer_literal"
            and operator(top) != "*"
            and not (is_explicit or snaps_to_grid)
        ):
            reason = f"`{code.text(node)}` loses its fraction before it becomes a {wanted}."
            yield Violation(node, reason, [code.before(node, "(", wanted, ")")])


_STORES = ("variable_declarator", "assignment_expression", "return_statement", "cast_expression")
_BINARY = ("binary_expression",)
RULES = [
    Rule("widened-too-late", _BINARY, _widened_too_late, "* /"),
    Rule("rounded-too-late", ("method_invocation",), _rounded_too_late, "ceil"),
    Rule("truncated-fraction", _BINARY, _truncated_fraction, "/"),
    Rule("constant-overflow", _BINARY, _constant_overflow, "*"),
    Rule("shift-too-far", _BINARY, _shift_too_far, "<<"),
    Rule("truncated-random", ("cast_expression",), _truncated_random),
]
