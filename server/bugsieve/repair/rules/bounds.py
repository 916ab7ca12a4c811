"""Indexes that are off by one, on an array, a list or a string."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from bugsieve.java.diff import Hunk
from bugsieve.java.flow import LOOPS, Fact, around, facts_at, holds, operator, writes, written
from bugsieve.java.parser import child, find
from bugsieve.java.scope import unwrap
from bugsieve.repair.rules.rule import Code, Finding, Rule, call_of, readings

_TEXT_ACCESS = frozenset({"charAt", "codePointAt", "setCharAt", "deleteCharAt"})
_LIST_ACCESS = frozenset({"get", "set", "remove", "elementAt"})
_GROWING = ("add", "append", "insert", "push", "set", "ensure", "grow")
_TIGHTER = {"<=": "<", ">=": ">", "<": "<=", ">": ">="}
"""For a test that lets the length through, whether it admits or turns away."""


class _Access(NamedTuple):
    node: Node
    holder: Node
    position: Node
    offset: int
    """The element is `position + offset`."""
    surely_indexed: bool
    """A `get` on an unknown type may take a key, or count from 1."""


def _plus(code: Code, node: Node) -> tuple[Node, int]:
    """`x + 1` as x and 1, and any other expression as itself and 0."""
    node = unwrap(node)
    if (
        node.type == "binary_expression"
        and operator(node) in ("+", "-")
        and code.text(child(node, "right")) == "1"
    ):
        return unwrap(child(node, "left")), int(f"{operator(node)}1")
    return node, 0


def _access(code: Code, node: Node) -> _Access | None:
    if node.type == "array_access":
        return _Access(node, child(node, "array"), *_plus(code, child(node, "index")), True)
    holder, name, arguments = call_of(code, node)
    if not (holder and arguments and (name in _TEXT_ACCESS or name in _LIST_ACCESS)):
        return None
    held = code.type_of(holder)
    sure = name in _TEXT_ACCESS or held.endswith(("List", "Vector", "Stack"))
    return (
        _Access(node, holder, *_plus(code, arguments[0]), sure)
        if sure or (not held and name == "get")
        else None
    )


def _is_length(code: Code, node: Node, access: _Access) -> bool:
    """Whether an expression is the holder's length, or a local that keeps it."""
    declared = code.resolve(node)
    if declared and declared.kind == "local" and declared.node.type == "variable_declarator":
        value = declared.node.child_by_field_name("value")
        if value is None or code.changes(node, declared.start, declared.end) or _grows(code, access, value):
            return False
        node = unwrap(value)
    if node.type == "field_access":
        return code.text(child(node, "field")) == "length" and code.same(child(node, "object"), access.holder)
    holder, name, arguments = call_of(code, node)
    return (
        name in ("length", "size")
        and not arguments
        and holder is not None
        and code.same(holder, access.holder)
    )


def _grows(code: Code, access: _Access, since: Node) -> bool:
    """Whether the holder may have become another, or longer, on the way from a node to the access."""
    start, end = since.end_byte, access.node.start_byte
    declared = code.resolve(access.holder)
    for call in find(code.method.node, "method_invocation"):
        if start <= call.start_byte and call.end_byte <= end:
            holder, name, arguments = call_of(code, call)
            own = holder is None and not (declared and declared.kind != "field")
            reached = own or any(
                code.same(part, access.holder) for part in filter(None, [holder, *arguments])
            )
            if reached and name.startswith(_GROWING):
                return True
    return code.changes(access.holder, start, end)


def _counter(code: Code, access: _Access) -> tuple[Node, Node, int] | None:
    """The `for` that steps the index by one and alone writes it, the index's first value, and the step."""
    declared = code.resolve(access.position)
    for loop in around(access.node):
        if loop.type != "for_statement" or not holds(child(loop, "body"), access.node):
            continue
        own = [node for node in writes(loop) if code.same(written(node), access.position)]
        starts = [n.child_by_field_name("right") for n in own if n in loop.children_by_field_name("init")]
        if declared and holds(loop.child_by_field_name("init"), declared.node):
            starts.append(declared.node.child_by_field_name("value"))
        steps = [n for n in own if n not in loop.children_by_field_name("init")]
        if len(starts) == len(steps) == 1 and starts[0] and steps[0] in loop.children_by_field_name("update"):
            rest = "".join(code.words(steps[0])).replace("".join(code.words(access.position)), "")
            if step := {"++": 1, "+=1": 1, "=+1": 1, "--": -1, "-=1": -1, "=-1": -1}.get(rest):
                return loop, unwrap(starts[0]), step
    return None


def _is_tested(code: Code, access: _Access, region: Node, but: Node | None) -> bool:
    """Whether the index is compared again, or handed to a test, before the access."""
    name = code.words(access.position)[-1]
    for node in find(region, "binary_expression"):
        if node != but and node.start_byte < access.node.start_byte:
            for left, sign, right in readings(node):
                lower = code.text(right) in ("0", "-1") and sign in (">=", "<", ">") and access.offset == 0
                if code.same(_plus(code, left)[0], access.position) and not lower:
                    return True
    for fact in facts_at(access.node):
        _, called, arguments = call_of(code, fact.condition)
        if called and any(code.words(argument) == (name,) for argument in arguments):
            return True
    return False


def _loose_bound(code: Code, access: _Access, fact: Fact) -> list[Hunk]:
    """The fix for a test that lets the index reach the length."""
    for left, sign, right in readings(fact.condition, fact.holds):
        bound, extra = _plus(code, right)
        if sign not in ("<", "<=") or not code.same(left, access.position):
            continue
        if extra + access.offset + (sign == "<=") != 1 or not _is_length(code, bound, access):
            continue
        if code.changes(access.position, _start_of_effect(fact), access.node.start_byte):
            continue
        if _is_tested(
            code, access, code.method.body if fact.guard.type not in LOOPS else fact.guard, fact.condition
        ):
            continue
        if sign == "<=":
            test = child(fact.condition, "operator")
            return [code.replace(test, _TIGHTER[test.type])]
        return [code.replace(right, *code.words(bound)) if extra else code.after(right, "-", "1")]
    return []


def _start_of_effect(fact: Fact) -> int:
    """A `for` writes its counter in its header, but after the body."""
    return (
        child(fact.guard, "body").start_byte
        if fact.guard.type == "for_statement"
        else fact.condition.end_byte
    )


def _off_by_one(code: Code, node: Node) -> Iterator[Finding]:
    access = _access(code, node)
    if access is None:
        return
    text = code.text(node)
    if access.offset == 0 and access.surely_indexed and _is_length(code, access.position, access):
        yield Finding(
            node, f"`{text}` is one past the last element.", [code.after(access.position, "-", "1")]
        )
    if access.position.type not in ("identifier", "field_access"):
        return
    facts, counter = list(facts_at(node)), _counter(code, access)
    loop, first, step = counter or (None, node, 0)
    if not (access.surely_indexed or (step == 1 and code.text(first) == "0")):
        return
    always = (
        loop is not None
        and not any(fact.guard != loop and holds(loop, fact.guard) for fact in facts)
        and not any(n.type in ("switch_block", *LOOPS) and n != loop and holds(loop, n) for n in around(node))
    )
    for fact in facts:
        # A neighbour is often read only where the data promise one.
        if access.offset and not (always and fact.guard == loop):
            continue
        if (hunks := _loose_bound(code, access, fact)) and not _grows(code, access, fact.condition):
            yield Finding(
                fact.condition,
                f"`{code.text(fact.condition)}` lets `{text}` run past the last element.",
                hunks,
            )
            return
    if loop is None or _is_tested(code, access, child(loop, "body"), None):
        return
    if (
        step == -1
        and access.offset == 0
        and _is_length(code, first, access)
        and not _grows(code, access, first)
    ):
        yield Finding(first, f"`{text}` starts one past the last element.", [code.after(first, "-", "1")])
    elif access.offset == -1 and always and step == 1 and code.text(first) == "0":
        yield Finding(first, f"`{text}` starts before the first element.", [code.replace(first, "1")])
    elif step == -1 and always and (condition := loop.child_by_field_name("condition")):
        for left, sign, right in readings(condition):
            if (
                sign == ">="
                and code.same(left, access.position)
                and code.words(right) == {-1: ("0",), 0: ("-", "1")}.get(access.offset)
            ):
                test = child(condition, "operator")
                reason = f"`{code.text(condition)}` lets `{text}` run before the first element."
                yield Finding(condition, reason, [code.replace(test, _TIGHTER[test.type])])


RULES = [
    Rule(
        "off-by-one",
        ("array_access", "method_invocation"),
        _off_by_one,
        " ".join([*_TEXT_ACCESS, *_LIST_ACCESS]),
    )
]
