"""Comparisons that test something other than they seem to, or whose result never varies."""

import re
from collections.abc import Iterator
from itertools import combinations

from tree_sitter import Node

from bugsieve.java.flow import around, contains, facts_at, is_whole_chain, operands, operator, statement_of
from bugsieve.java.parser import child, find, parts
from bugsieve.java.scope import NUMBERS, unwrap
from bugsieve.repair.rules.code import Code, call_of
from bugsieve.repair.rules.effects import is_pure
from bugsieve.repair.rules.jdk import COLLECTIONS, TEXTS
from bugsieve.repair.rules.rule import (
    Rule,
    Violation,
    comparisons,
    literal_value,
    null_tested,
    replace_operator,
)

_BOXES = frozenset({"Integer", "Long", "Short", "Double", "Float"})
_FRACTIONS = frozenset({"double", "float", "Double", "Float"})
_INTERNING = rb"\bintern(?:ed|s|ing)?\b|\bInterner\b"
_BY_CONTENT = re.compile(r"equal|compare|contentEquals")
_ALIAS_NAME = re.compile(r"DEFAULT|CURRENT|LATEST|NATIVE|FIRST|LAST")
"""A constant with such a name often has another constant's value."""
_CACHED_BOXES = range(128)
_MAX_OPERANDS = 20


def _negation(node: Node) -> list[str]:
    return ["!"] if operator(node) == "!=" else []


def _possible_values(code: Code, node: Node) -> list[Node]:
    """Returns all that a variable is ever set to. It returns none if code elsewhere may set it."""
    declared = code.resolve(node)
    if declared is None or declared.node.type != "variable_declarator" or declared.kind == "parameter":
        return []
    if declared.kind == "field" and not declared.modifiers & {"private", "final"}:
        return []
    waiting, values = code.assigned_values(declared), []
    while waiting:
        value = unwrap(waiting.pop())
        if value.type == "ternary_expression":
            waiting += parts(value)[1:]
        elif value.type != "null_literal":
            values.append(value)
    return values


def _is_unique_instance(code: Code, node: Node) -> bool:
    """Returns True for `new String(…)` and the like, which only serve to get an identity of one's own."""
    return any(one.type == "object_creation_expression" for one in (node, *_possible_values(code, node)))


def _is_shortcut(code: Code, node: Node) -> bool:
    """Returns True if the method goes on to compare the same two values by content."""
    sides = {code.words(side)[-1] for side in parts(node)}
    later = (call for call in code.calls if call.start_byte >= (statement_of(node) or node).start_byte)
    unboxed = set()
    for call in later:
        receiver, name, _ = call_of(code, call)
        if _BY_CONTENT.match(name) and sides <= set(code.words(call)):
            return True
        if receiver and name.endswith("Value"):
            unboxed.add(code.words(receiver)[-1])
    return sides <= unboxed


def _identity_finding(code: Code, node: Node, *call: str) -> Iterator[Violation]:
    if not (_is_shortcut(code, node) or code.source.mentions(_INTERNING)):
        reason = f"`{code.text(node)}` compares identity, so equal values may differ."
        yield Violation(node, reason, [code.replace(node, *_negation(node), *call)])


def _string_identity(code: Code, node: Node) -> Iterator[Violation]:
    for literal, _, other in comparisons(node):
        if literal.type != "string_literal" or other.type in ("null_literal", "string_literal"):
            continue
        values = _possible_values(code, other)
        # Equal literals are one object, and a copy of this one is there to be told from it.
        is_exact = bool(values) and all(value.type == "string_literal" for value in values)
        has_copy = f"new String({code.source.text(literal)})" in code.source.text(code.source.root)
        if not (is_exact or has_copy or code.type_of(other) == "Object" or _is_unique_instance(code, other)):
            yield from _identity_finding(
                code, node, *code.words(literal), ".", "equals", "(", *code.words(other), ")"
            )


def _boxed_identity(code: Code, node: Node) -> Iterator[Violation]:
    left, right = sides = parts(node)
    if any(side.type not in ("identifier", "field_access") for side in sides):
        return
    if code.named_type(left) not in _BOXES or code.type_of(left) not in _BOXES & {code.type_of(right)}:
        return
    if any(_is_unique_instance(code, one) for one in sides):
        return
    # Where one of them is null, `==` asks whether the other is too.
    for fact in facts_at(node):
        tested = (
            null_tested(one, "==" if fact.holds else "!=")
            for one in find(fact.condition, "binary_expression")
        )
        if any(one and code.same(one, side) for one in tested for side in sides):
            return
    values = [_possible_values(code, side) for side in sides]
    is_cached = all(values) and all(
        literal_value(code, one) in _CACHED_BOXES for side in values for one in side
    )
    if not is_cached:
        compared = (*code.words(left), ",", *code.words(right))
        yield from _identity_finding(code, node, *code.library("Objects"), ".", "equals", "(", *compared, ")")


def _is_nan(code: Code, node: Node) -> bool:
    if node.type != "field_access" or code.text(child(node, "field")) != "NaN":
        return False
    return any(code.is_class(child(node, "object"), box) for box in ("Double", "Float"))


def _nan_comparison(code: Code, node: Node) -> Iterator[Violation]:
    for value, _, nan in comparisons(node):
        if _is_nan(code, nan) and not _is_nan(code, value):
            kind = code.type_of(value)
            box = "Float" if kind in ("float", "Float") else "Double"
            call = (*_negation(node), *code.library(box), ".", "isNaN", "(", *code.words(value), ")")
            is_number = not kind or kind in NUMBERS | _BOXES
            yield Violation(
                node, "Nothing equals NaN, not even NaN.", [code.replace(node, *call)] if is_number else []
            )


def _self_comparison(code: Code, node: Node) -> Iterator[Violation]:
    """In `equals` and `compareTo`, the other object's field was meant."""
    if code.method.name not in ("equals", "compareTo"):
        return
    receiver, name, arguments = call_of(code, node)
    sides = [receiver, *arguments] if name else [one.left for one in comparisons(node)]
    if len(sides) != 2 or not sides[0] or not sides[1]:
        return
    field = code.resolve(sides[1])
    if not (field and field.kind == "field" and code.same(sides[0], sides[1]) and is_pure(code, sides[1])):
        return
    words = code.method.words
    is_compared_too = any(
        words[n - 1] == "." and words[n - 2] != "this" for n, word in enumerate(words) if word == field.name
    )
    if field.type in _FRACTIONS and (is_compared_too or operator(node) == "!="):  # a test for NaN
        return
    others = [v for v in code.variables if v.type == code.class_name and v.start < node.start_byte < v.end]
    is_clear = len(others) == 1 and field == code.field(field.name) and "static" not in field.modifiers
    hunks = [code.replace(sides[1], others[0].name, ".", field.name)] if is_clear else []
    yield Violation(node, f"`{code.text(node)}` compares `{field.name}` with itself.", hunks)


def _constant(code: Code, node: Node) -> tuple[str, object] | None:
    """Returns a family and a value. Two constants of one family are unequal if their values are."""
    text = code.text(node)
    if (number := literal_value(code, node)) is not None:
        return "number", number
    if node.type == "character_literal":
        return None if re.search(r"\\[u\d]", text) else ("char", text.replace('\\"', '"'))
    if node.type != "field_access" or not (name := code.text(child(node, "field"))).isupper():
        return None
    declarations = code.declarations(node)
    if all(one.declaration.type == "enum_constant" for one in declarations):
        return (
            None
            if _ALIAS_NAME.search(name) and not declarations
            else (code.text(child(node, "object")), name)
        )
    member = declarations[0]
    value = member.node.child_by_field_name("value")
    is_literal = value and value.type == "decimal_integer_literal" and "final" in member.modifiers
    return (
        ("declared", member.types.source.text(value).rstrip("lL").replace("_", ""))
        if value and is_literal
        else None
    )


def _contradict(code: Code, first: Node, second: Node, hold: bool) -> bool:
    """Returns True if two comparisons cannot both hold or, without `hold`, cannot both fail."""
    for left, sign, right in comparisons(first, hold):
        for other, other_sign, bound in comparisons(second, hold):
            if left.type.endswith("literal") or not code.same(left, other) or _constant(code, left):
                continue
            if sign == other_sign == "==":
                one, another = _constant(code, right), _constant(code, bound)
                return bool(
                    one and another and one[0] == another[0] and one != another and is_pure(code, left)
                )
            if sign == "<" and other_sign in (">", ">=") and code.text(right) == "0":
                fails_for_nan = not hold and (code.type_of(left) in _FRACTIONS or code.text(bound) == "0")
                is_natural = literal_value(code, bound) is not None or code.measured(bound) is not None
                return is_natural and not fails_for_nan and is_pure(code, left)
    return False


def _impossible_condition(code: Code, node: Node) -> Iterator[Violation]:
    if not is_whole_chain(node, "&&", "||"):
        return
    joiner = operator(node)
    chain, is_and = operands(node, joiner), joiner == "&&"
    if len(chain) > _MAX_OPERANDS or (is_and and node.parent and operator(node.parent) == "||"):
        return
    if all(
        _contradict(code, a, b, is_and) or _contradict(code, b, a, is_and) for a, b in combinations(chain, 2)
    ):
        links = (one for one in find(node, "binary_expression") if operator(one) == joiner)
        hunks = sorted(
            replace_operator(code, link, "||" if is_and else "&&")
            for link in links
            if not any(contains(part, link) for part in chain)
        )
        yield Violation(node, f"`{code.text(node)}` is {'never' if is_and else 'always'} true.", hunks)


def _is_sanity_check(code: Code, node: Node, size: Node) -> bool:
    """Returns True if a test of a size is one end of a range check, or its message is about the sign."""
    for outer in around(node):
        if outer.type == "binary_expression" and operator(outer) in ("&&", "||"):
            others = (one for one in operands(outer, operator(outer)) if one != node)
            if any(code.same(left, size) for one in others for left, _, _ in comparisons(one)):
                return True
    statement = statement_of(node) or node
    return any(
        re.search("(?i)negative|overflow", code.text(one)) for one in find(statement, "string_literal")
    )


def _negative_size(code: Code, node: Node) -> Iterator[Violation]:
    for size, sign, zero in comparisons(node):
        if sign not in ("<", ">=") or zero.type != "decimal_integer_literal" or code.text(zero) != "0":
            continue
        holder = code.measured(size)
        held = code.type_of(holder) if holder else ""
        if (held.endswith("[]") or held in COLLECTIONS | TEXTS) and not _is_sanity_check(code, node, size):
            when = "never" if sign == "<" else "always"
            reason = f"`{code.text(size)}` is never negative, so this is {when} true."
            yield Violation(
                node, reason, [replace_operator(code, node, "==" if sign == "<" else operator(node)[0])]
            )


_BINARY = ("binary_expression",)
RULES = [
    Rule("string-identity", _BINARY, _string_identity, "== !="),
    Rule("boxed-identity", _BINARY, _boxed_identity, "== !="),
    Rule("nan-comparison", _BINARY, _nan_comparison, "== !="),
    Rule(
        "self-comparison",
        (*_BINARY, "method_invocation"),
        _self_comparison,
        "== != < <= > >= equals compareTo",
    ),
    Rule("impossible-condition", _BINARY, _impossible_condition, "&& ||"),
    Rule("negative-size", _BINARY, _negative_size, "< <= > >="),
]
