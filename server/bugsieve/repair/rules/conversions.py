"""Values that silently have another type or form than the code around them expects."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.diff import Hunk
from bugsieve.java.flow import around, facts_at, operator
from bugsieve.java.parser import child, parts
from bugsieve.java.scope import BOXES, NUMBERS, PRIMITIVES, unwrap, variable_uses
from bugsieve.repair.rules.code import Code, call_of, created_type, initial_value
from bugsieve.repair.rules.jdk import COLLECTIONS, MAPS, RANDOMS, SETS
from bugsieve.repair.rules.numeric import fits
from bugsieve.repair.rules.rule import (
    Rule,
    Violation,
    comparisons,
    literal_value,
    parenthesized,
    replace_operator,
)

_FIRST_ARGUMENT = re.compile(r"[\w.]+\s*<\s*(\w+)\s*[,>]")
_TEXT_TESTS = ("equals", "contains", "startsWith", "endsWith")
_CASE_CHANGES = ("toLowerCase", "toUpperCase")
_VALUE_TYPES = (*PRIMITIVES, "String")
_WRAPPING_NAME = re.compile(r"nano|seq|serial", re.IGNORECASE)
"""Clocks and sequence numbers wrap around, so only their difference orders them."""
_BYTE_VALUES = range(128)


def _element_type(code: Code, collection: Node) -> str:
    """Returns the type of a JDK collection's elements, or of a map's keys."""
    declared = code.resolve(collection)
    if declared and declared.kind == "field" and code.field(declared.name) != declared:
        return ""  # an outer class's, which an inherited one may hide
    found = _FIRST_ARGUMENT.match(code.written_type(declared)) if declared else None
    return code.checked_type(found[1]) if found and code.type_of(collection) in COLLECTIONS else ""


def _has_own_equality(code: Code, collection: Node) -> bool:
    """Returns True if a collection may match keys by a comparator, or by code of its own."""
    declared = code.resolve(collection)
    for value in code.assigned_values(declared) if declared else ():
        if value.type == "object_creation_expression":
            kind = created_type(code, value)
            if kind not in COLLECTIONS or (kind.startswith("Tree") and parts(child(value, "arguments"))):
                return True
    return False


def _conversion(code: Code, value: Node, wanted: str) -> list[Hunk]:
    """Returns a conversion that neither throws nor loses anything, if there is one."""
    kind = code.type_of(value)
    if wanted == "String":
        return [code.replace(value, "String", ".", "valueOf", "(", *code.source.words(value), ")")]
    if fits(kind, wanted) or (wanted in NUMBERS and literal_value(code, value) in _BYTE_VALUES):
        return [code.replace(value, "(", wanted, ")", *parenthesized(code, value))]
    return []


def _never_equal(code: Code, node: Node) -> Iterator[Violation]:
    receiver, name, arguments = call_of(code, node)
    if (
        receiver is None
        or len(arguments) != 1
        or code.named_type(arguments[0]) not in (*_VALUE_TYPES, *BOXES)
    ):
        return
    if code.named_type(receiver) == code.named_type(arguments[0]):
        return
    owner = code.type_of(receiver)
    if not owner or (name in ("get", "remove") and owner not in MAPS | SETS):
        return
    held, given = owner if name == "equals" else _element_type(code, receiver), code.type_of(arguments[0])
    wanted, given = BOXES.get(held, held), BOXES.get(given, given)
    if wanted == given or wanted not in _VALUE_TYPES or given not in _VALUE_TYPES:
        return
    if name == "equals" or not _has_own_equality(code, receiver):
        reason = f"`{code.text(arguments[0])}` is {given}, which never equals a `{held}`."
        yield Violation(node, reason, _conversion(code, arguments[0], wanted))


def _is_power_of_two(code: Code, node: Node) -> bool:
    declared = code.resolve(node)
    value = unwrap((declared and initial_value(declared)) or node)
    is_shifted_one = operator(value) == "<<" and code.text(child(value, "left")) == "1"
    return is_shifted_one or (literal_value(code, value) or 0).bit_count() == 1


def _negative_abs(code: Code, node: Node) -> Iterator[Violation]:
    left, right = parts(node)
    receiver, name, arguments = call_of(code, left)
    if name != "abs" or len(arguments) != 1 or not code.is_class(receiver, "Math"):
        return
    _, inner, given = call_of(code, arguments[0])
    is_random = inner == "nextInt" and code.may_be_instance(arguments[0], RANDOMS)
    # The least int is a multiple of each power of two, so that remainder is 0.
    if (inner == "hashCode" or is_random) and not given and not _is_power_of_two(code, right):
        fixed = code.replace(node, *code.words(left)[:-1], "%", *code.source.words(right), ")")
        yield Violation(node, "`Math.abs` of the least int is negative, so this can be too.", [fixed])


def _impossible_mask(code: Code, node: Node) -> Iterator[Violation]:
    for left, sign, right in comparisons(node):
        mask = literal_value(code, child(left, "right")) if operator(left) == "&" else None
        if mask and mask % 2 == 0 and code.text(right) == "1":
            hunks = [replace_operator(code, node, "!=" if sign == "==" else "=="), code.replace(right, "0")]
            # Of several bits, any or all may have been meant.
            yield Violation(
                node, f"`{code.text(left)}` is never 1.", sorted(hunks) if mask.bit_count() == 1 else []
            )


def _impossible_case(code: Code, node: Node) -> Iterator[Violation]:
    receiver, test, arguments = call_of(code, node)
    if receiver is None or len(arguments) != 1:
        return
    # A literal that is searched in may well hold both cases.
    pairs = (
        [(arguments[0], receiver), (receiver, arguments[0])]
        if test == "equals"
        else [(arguments[0], receiver)]
    )
    for literal, other in pairs:
        name = call_of(code, other)[1] if literal.type == "string_literal" else ""
        if name in _CASE_CHANGES and code.may_be_instance(other, {"String"}):
            text = code.source.text(literal)
            fixed = text.lower() if name == "toLowerCase" else text.upper()
            if fixed != text and text.isascii() and "\\" not in text:
                reason = f"After `{name}` the text never matches `{text}`."
                yield Violation(node, reason, [code.replace(literal, fixed)])


def _is_comparator(code: Code) -> bool:
    """Returns True in a method of `Comparable` or `Comparator`, of whose result only the sign counts."""
    if (
        code.method.name not in ("compare", "compareTo")
        or code.result_type != "int"
        or code.own_class is None
    ):
        return False
    count = len(parts(child(code.method.node, "parameters")))
    if code.method.name == "compareTo":
        return count == 1
    interfaces = code.own_class.child_by_field_name("interfaces") or code.own_class.child_by_field_name(
        "type"
    )
    return count == 2 and interfaces is not None and "Comparator" in code.text(interfaces)


def _narrowed_difference(code: Code, node: Node) -> Iterator[Violation]:
    """`return (int) (a - b);` in a comparison of longs or of fractions."""
    difference, statement = unwrap(child(node, "value")), node.parent
    if (
        difference.type != "binary_expression"
        or operator(difference) != "-"
        or code.named_type(node) != "int"
    ):
        return
    if not (statement and statement.type == "return_statement" and code.owns(node) and _is_comparator(code)):
        return
    sides = parts(difference)
    kinds = {code.type_of(side) for side in sides}
    if (
        not kinds & {"long", "double", "float"}
        or any(map(operator, sides))
        or _WRAPPING_NAME.search(code.text(difference))
    ):
        return
    if any({"abs", "MAX_VALUE"} & set(code.words(fact.condition)) for fact in facts_at(node)):
        return
    left, right = map(code.words, sides)
    box = "Double" if kinds & {"double", "float"} else "Long"
    is_typed = box == "Double" or left[-1] == right[-1] or all(fits(kind, "long") for kind in kinds)
    call = (*code.library(box), ".", "compare", "(", *left, ",", *right, ")")
    reason = f"The cast can change the sign of `{code.text(difference)}`, or make it 0."
    yield Violation(node, reason, [code.replace(node, *call)] if is_typed else [])


def _compared_texts(code: Code, value: Node) -> list[tuple[Node, bool]]:
    """Returns the literals that a string is compared with, and for each whether it must match as a whole."""
    holder = value.parent
    if holder and holder.type in ("argument_list", "parenthesized_expression"):
        holder = holder.parent
    if holder and holder.type == "switch_expression":
        labels = (part for case in parts(child(holder, "body")) for part in parts(case))
        texts = (text for label in labels if label.type == "switch_label" for text in parts(label))
        return [(text, True) for text in texts if text.type == "string_literal"]
    owner, test, given = call_of(code, holder) if holder else (None, "", [])
    sides = (owner, *given) if test in _TEXT_TESTS else ()
    return [(one, test == "equals") for one in sides if one and one.type == "string_literal"]


def _locale_case(code: Code, node: Node) -> Iterator[Violation]:
    """In Turkish, `I` and `i` are not each other's cases."""
    _, name, arguments = call_of(code, node)
    if arguments or node.parent is None:
        return
    values = [node]
    if node.parent.type == "variable_declarator":
        values = [
            use
            for use in variable_uses(code.method.body)
            if (d := code.resolve(use)) and d.node == node.parent
        ]
    compared = [_compared_texts(code, value) for value in values]
    texts = [(code.text(text), is_whole) for found in compared for text, is_whole in found]
    # Inside a longer text, only a word's first `i` is likely to have been a capital.
    letter, inside = ("i", r"\bi") if name == "toLowerCase" else ("I", "I")
    word = next((text for text, is_whole in texts if re.search(letter if is_whole else inside, text)), None)
    if word is None or not code.may_be_instance(node, {"String"}):
        return
    is_local_language = any(not text.isascii() or "\\u" in text for text, _ in texts)
    if not is_local_language and not code.source.mentions(rb"Locale\.setDefault"):
        reason = f"In a Turkish locale `{name}` cannot make the `{letter}` of `{word}`."
        hunk = code.after(child(node, "arguments").children[0], *code.library("Locale"), ".", "ROOT")
        # Text that is also shown to the user may need the user's locale, unless it is in an error.
        others = (value for value, found in zip(values, compared, strict=True) if not found)
        is_safe = all(any(one.type == "object_creation_expression" for one in around(use)) for use in others)
        yield Violation(node, reason, [hunk] if is_safe else [])


_BINARY, _CALL = ("binary_expression",), ("method_invocation",)
RULES = [
    Rule("narrowed-difference", ("cast_expression",), _narrowed_difference),
    Rule("locale-case", _CALL, _locale_case, " ".join(_CASE_CHANGES)),
    Rule("never-equal", _CALL, _never_equal, "equals contains containsKey get remove"),
    Rule("negative-abs", _BINARY, _negative_abs, "%"),
    Rule("impossible-mask", _BINARY, _impossible_mask, "== !="),
    Rule("impossible-case", _CALL, _impossible_case, " ".join(_TEXT_TESTS)),
]
