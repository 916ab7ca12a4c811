"""Comparisons that test something else than they seem to, or whose result never varies."""

from collections.abc import Iterator
from itertools import combinations

from tree_sitter import Node

from bugsieve.java.flow import around, is_whole_chain, operands, operator, statement_of
from bugsieve.java.parser import child, find, parts
from bugsieve.java.scope import unwrap
from bugsieve.repair.rules.rule import Code, Finding, Rule, call_of, is_plain, readings

_BOXES = frozenset({"Integer", "Long", "Short", "Double", "Float"})
_COLLECTIONS = ("List", "Set", "Map", "Collection", "Queue", "Deque")


def _by_value(code: Code, node: Node, *call: str) -> Iterator[Finding]:
    """Unless an `equals` or a comment nearby shows that identity is meant."""
    text = code.source.text(statement_of(node) or node)
    if not (
        code.is_test
        or "equals(" in text
        or "assert" in text
        or b"intern" in code.source.data.replace(b"internal", b"")
    ):
        reason = f"`{code.text(node)}` compares identity, so equal values may differ."
        yield Finding(node, reason, [code.replace(node, *"!" * (operator(node) == "!="), *call)])


def _string_identity(code: Code, node: Node) -> Iterator[Finding]:
    for left, sign, right in readings(node):
        if (
            sign in ("==", "!=")
            and left.type == "string_literal"
            and right.type not in ("null_literal", "string_literal")
        ):
            yield from _by_value(code, node, *code.words(left), ".", "equals", "(", *code.words(right), ")")


def _boxed_identity(code: Code, node: Node) -> Iterator[Finding]:
    if operator(node) in ("==", "!=") and all(
        part.type in ("identifier", "field_access") for part in parts(node)
    ):
        left, right = parts(node)
        if (
            code.type_of(left) in _BOXES
            and code.type_of(left) == code.type_of(right)
            and "equals" not in code.method.words[code.replace(node).end :]
        ):
            compared = (*code.words(left), ",", *code.words(right))
            yield from _by_value(
                code, node, *code.library("java.util.Objects"), ".", "equals", "(", *compared, ")"
            )


def _nan_comparison(code: Code, node: Node) -> Iterator[Finding]:
    for left, sign, right in readings(node):
        if (
            sign in ("==", "!=")
            and right.type == "field_access"
            and code.text(right) in ("Double.NaN", "Float.NaN")
            and not code.is_test
        ):
            call = (*"!" * (sign == "!="), code.words(right)[0], ".", "isNaN", "(", *code.words(left), ")")
            yield Finding(node, "Nothing equals NaN, not even NaN.", [code.replace(node, *call)])


def _self_comparison(code: Code, node: Node) -> Iterator[Finding]:
    """In a method that is handed another of its kind, the other was meant."""
    if code.method.name not in ("equals", "compareTo"):
        return
    receiver, name, arguments = call_of(code, node)
    sides = (
        [receiver, *arguments] if name in ("equals", "compareTo") else [one.left for one in readings(node)]
    )
    if len(sides) != 2 or not sides[0] or not sides[1] or sides[0].end_byte - sides[0].start_byte > 60:
        return
    if not code.same(sides[0], sides[1]):
        return
    field, declared = code.resolve(sides[1]), find(code.method.source.root, "class_declaration")
    classes = {code.text(child(one, "name")) for one in declared}
    others = [v for v in code.variables if v.type in classes and v.start < node.start_byte < v.end]
    if (
        field
        and field.kind == "field"
        and len(others) == 1
        and not (field.type in ("double", "float") and operator(node) == "!=")
    ):
        reason = f"`{code.text(node)}` compares `{field.name}` with itself."
        yield Finding(node, reason, [code.replace(sides[1], others[0].name, ".", field.name)])


def _constant(code: Code, node: Node) -> str:
    """The text of a literal or an enum's constant. Other constants may share a value."""
    text = "".join(code.words(node))
    return (
        text
        if node.type in ("character_literal", "decimal_integer_literal")
        or (node.type == "field_access" and text.rpartition(".")[2].isupper())
        else ""
    )


def _contradict(code: Code, first: Node, second: Node, hold: bool) -> bool:
    for left, sign, right in readings(first, hold):
        for other, other_sign, bound in readings(second, hold):
            if not code.same(left, other) or not is_plain(code, left) or _constant(code, left):
                continue
            values = _constant(code, right), _constant(code, bound)
            if sign == other_sign == "==" and all(values) and values[0] != values[1]:
                return (
                    right.type == bound.type and values[0].rpartition(".")[0] == values[1].rpartition(".")[0]
                )
            if sign == "<" and other_sign in (">", ">=") and values[0] == "0":
                return values[1].isdigit() or code.text(bound).endswith((".length", ".length()", ".size()"))
    return False


def _impossible_condition(code: Code, node: Node) -> Iterator[Finding]:
    if not is_whole_chain(node, "&&", "||"):
        return
    joiner = operator(node)
    chain = operands(node, joiner)
    pairs = list(combinations(chain[:6], 2))
    if all(
        _contradict(code, a, b, joiner == "&&") or _contradict(code, b, a, joiner == "&&") for a, b in pairs
    ):
        links = [link for link in find(node, "binary_expression") if operator(link) == joiner]
        hunks = sorted(
            code.replace(child(link, "operator"), "||" if joiner == "&&" else "&&") for link in links
        )
        if not (joiner == "&&" and node.parent and operator(node.parent) == "||"):
            yield Finding(
                node, f"`{code.text(node)}` is {'never' if joiner == '&&' else 'always'} true.", hunks
            )


def _negative_size(code: Code, node: Node) -> Iterator[Finding]:
    for left, sign, right in readings(node):
        if sign not in ("<", ">=") or right.type != "decimal_integer_literal" or code.text(right) != "0":
            continue
        holder = unwrap(left).child_by_field_name("object")
        held, ending = code.type_of(holder) if holder else "", code.text(left).rpartition(".")[2]
        sized = {
            "length": held.endswith("[]"),
            "length()": held == "String",
            "size()": held.endswith(_COLLECTIONS),
        }
        if (
            sized.get(ending)
            and not code.is_test
            and not any(n.type == "assert_statement" for n in around(node))
        ):
            test = child(node, "operator")
            when = "never" if sign == "<" else "always"
            reason = f"`{code.text(left)}` is never negative, so this is {when} true."
            yield Finding(node, reason, [code.replace(test, "==" if sign == "<" else test.type[0])])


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
