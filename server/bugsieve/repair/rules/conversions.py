"""Values that silently have another type than the code around them counts on."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.flow import operator
from bugsieve.java.parser import child, parts
from bugsieve.java.scope import BOXES, PRIMITIVES, unwrap, variable_uses
from bugsieve.repair.rules.rule import Code, Finding, Rule, call_of, readings

_FIRST_ARGUMENT = re.compile(
    r"(?:Array|Linked|Concurrent|Hash|Tree|Sorted)*(?:List|Set|Map|Collection)<(\w+)[,>]"
)
_TEXT_TESTS = ("equals", "contains", "startsWith", "endsWith")
_COMPARABLE = (*PRIMITIVES, "String")


def _held_type(code: Code, collection: Node) -> str:
    """Of a collection's elements, or of a map's keys."""
    declared = code.resolve(collection)
    if declared and declared.kind == "field" and code.field(declared.name) != declared:
        return ""  # an outer class's, which an inherited one may hide
    found = _FIRST_ARGUMENT.match(code.written_type(declared)) if declared else None
    return found[1] if found else ""


def _never_equal(code: Code, node: Node) -> Iterator[Finding]:
    receiver, name, arguments = call_of(code, node)
    if receiver is None or len(arguments) != 1 or code.is_test:
        return
    owner, given = code.type_of(receiver), code.type_of(arguments[0])
    if name in ("get", "remove") and not owner.endswith(("Map", "Set")):
        return
    held = owner if name == "equals" else _held_type(code, receiver)
    wanted, given = BOXES.get(held, held), BOXES.get(given, given)
    if wanted != given and wanted in _COMPARABLE and given in _COMPARABLE:
        words = code.source.words(arguments[0])
        if wanted == "String" or given == "String":
            fixed = (held, ".", "valueOf", "(", *words, ")")
        else:
            fixed = ("(", wanted, ")", *(words if len(words) == 1 else ("(", *words, ")")))
        reason = f"`{code.text(arguments[0])}` is {given}, which never equals a `{held}`."
        yield Finding(node, reason, [code.replace(arguments[0], *fixed)])


def _negative_abs(code: Code, node: Node) -> Iterator[Finding]:
    left, right = parts(node)
    receiver, name, arguments = call_of(code, left)
    if name == "abs" and receiver and len(arguments) == 1 and not code.is_test:
        _, inner, given = call_of(code, arguments[0])
        if inner in ("hashCode", "nextInt") and not given:
            reason = "`Math.abs` of the least int is negative, so this can be too."
            yield Finding(
                node,
                reason,
                [code.replace(node, *code.words(left)[:-1], "%", *code.source.words(right), ")")],
            )


def _impossible_mask(code: Code, node: Node) -> Iterator[Finding]:
    for left, _, right in readings(node):
        mask = code.text(child(left, "right")) if operator(left) == "&" else ""
        if code.text(right) == "1" and re.fullmatch(
            r"0[xX][\da-fA-F]*[02468aceACE]|(?:[1-9]\d*)?[2468]|[1-9]\d*0", mask
        ):
            sign = child(node, "operator")
            hunks = [code.replace(sign, "!=" if sign.type == "==" else "=="), code.replace(right, "0")]
            yield Finding(node, f"`{code.text(left)}` is never 1.", sorted(hunks))


def _impossible_case(code: Code, node: Node) -> Iterator[Finding]:
    receiver, _, arguments = call_of(code, node)
    sides = [receiver, *arguments] if receiver and len(arguments) == 1 else []
    for text, other in zip(sides, sides[::-1], strict=True):
        written, name = code.source.text(text), call_of(code, other)[1]
        if text.type == "string_literal" and "\\" not in written and name in ("toLowerCase", "toUpperCase"):
            fixed = written.lower() if name == "toLowerCase" else written.upper()
            if fixed != written and written.isascii() and not code.is_test:
                yield Finding(
                    node, f"After `{name}` the text never matches `{written}`.", [code.replace(text, fixed)]
                )


def _narrowed_difference(code: Code, node: Node) -> Iterator[Finding]:
    """`return (int) (a - b);` in a comparison of longs or of fractions."""
    difference, statement = unwrap(child(node, "value")), node.parent
    if (
        code.method.name not in ("compare", "compareTo")
        or operator(difference) != "-"
        or code.text(child(node, "type")) != "int"
    ):
        return
    if statement and statement.type == "return_statement" and difference.type == "binary_expression":
        kinds = {code.type_of(part) for part in parts(difference)} & {"long", "double", "float"}
        if kinds and not any(operator(part) for part in parts(difference)):
            left, right = map(code.words, parts(difference))
            box = "Long" if kinds == {"long"} else "Double"
            reason = f"The cast can change the sign of `{code.text(difference)}`, or make it 0."
            yield Finding(
                node, reason, [code.replace(node, box, ".", "compare", "(", *left, ",", *right, ")")]
            )


def _compared_texts(code: Code, value: Node, is_lowered: bool) -> list[Node]:
    """What a `switch` or a call compares a string with. Inside a longer text, only a word's first `i` is
    likely to have been a capital.
    """
    holder = value.parent
    if holder and holder.type in ("argument_list", "parenthesized_expression"):
        holder = holder.parent
    if holder and holder.type == "switch_expression":
        labels = (part for case in parts(child(holder, "body")) for part in parts(case))
        return [text for label in labels if label.type == "switch_label" for text in parts(label)]
    owner, test, given = call_of(code, holder) if holder else (None, "", [])
    texts = [one for one in (owner, *given) if one] if test in _TEXT_TESTS else []
    return [one for one in texts if test == "equals" or not is_lowered or re.search(r"\bi", code.text(one))]


def _dotless_i(code: Code, node: Node) -> Iterator[Finding]:
    """In Turkish, `I` and `i` are not each other's cases."""
    receiver, name, arguments = call_of(code, node)
    if receiver is None or arguments or node.parent is None or code.is_test:
        return
    values = [node]
    if node.parent.type == "variable_declarator":
        values = [
            use
            for use in variable_uses(code.method.body)
            if (d := code.resolve(use)) and d.node == node.parent
        ]
    letter = "i" if name == "toLowerCase" else "I"
    texts = (
        text
        for value in values
        for text in _compared_texts(code, value, letter == "i")
        if text.type == "string_literal"
    )
    if word := next((text for text in texts if letter in code.text(text)), None):
        reason = f"In a Turkish locale `{name}` cannot make the `{letter}` of `{code.text(word)}`."
        hunk = code.after(
            child(node, "arguments").children[0], *code.library("java.util.Locale"), ".", "ROOT"
        )
        yield Finding(node, reason, [hunk])


_BINARY, _CALL = ("binary_expression",), ("method_invocation",)
RULES = [
    Rule("narrowed-difference", ("cast_expression",), _narrowed_difference),
    Rule("locale-case", _CALL, _dotless_i, "toLowerCase toUpperCase"),
    Rule("never-equal", _CALL, _never_equal, "equals contains containsKey get remove"),
    Rule("negative-abs", _BINARY, _negative_abs, "%"),
    Rule("impossible-mask", _BINARY, _impossible_mask, "== !="),
    Rule("impossible-case", _CALL, _impossible_case, " ".join(_TEXT_TESTS)),
]
