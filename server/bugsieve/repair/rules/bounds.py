"""Indexes that are off by one, on an array, a list or a string."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from bugsieve.java.diff import Hunk
from bugsieve.java.flow import (
    LOOPS,
    Fact,
    around,
    contains,
    control_dependences,
    end_of_reach,
    facts_at,
    operator,
    writes,
    written,
)
from bugsieve.java.parser import child, find
from bugsieve.java.scope import unwrap, variable_uses
from bugsieve.repair.rules.code import Code, call_of, initial_value
from bugsieve.repair.rules.effects import Effect, effect_of, has_impure_call, is_local, is_pure, may_change
from bugsieve.repair.rules.exceptions import catch_clauses, caught_types, enclosing_tries
from bugsieve.repair.rules.jdk import LISTS, TEXTS
from bugsieve.repair.rules.rule import Rule, Violation, comparisons, replace_operator

_TEXT_ACCESS = frozenset({"charAt", "codePointAt", "setCharAt", "deleteCharAt"})
_LIST_ACCESS = frozenset({"get", "set", "remove", "elementAt"})
_TIGHTER = {"<=": "<", ">=": ">", "<": "<=", ">": ">="}
"""The operator that excludes the length, both in a test that admits an index and in one that rejects it."""
_CATCH_ALL = frozenset({"RuntimeException", "Exception", "Throwable"})
_MAX_FACTS = 12
"""A guard that has more conditions between it and the access is not looked for."""
_STEPS = {"++": 1, "+=1": 1, "=+1": 1, "--": -1, "-=1": -1, "=-1": -1}
"""A loop's update, without the counter's name."""


class _Access(NamedTuple):
    node: Node
    holder: Node
    position: Node
    offset: int
    """The element is `position + offset`."""


class _Counter(NamedTuple):
    """A `for` that steps an index by one, and is the only code that writes it."""

    loop: Node
    first: Node
    step: int


def _split_offset(code: Code, node: Node) -> tuple[Node, int]:
    """Returns `x + 1` as x and 1, and any other expression as itself and 0."""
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
        return _Access(node, child(node, "array"), *_split_offset(code, child(node, "index")))
    holder, _, arguments = call_of(code, node)
    return _Access(node, holder, *_split_offset(code, arguments[0])) if holder and arguments else None


def _counts_from_zero(code: Code, access: _Access, counter: _Counter | None) -> bool:
    """Returns True if the access takes an index from 0 to the length. Another `get` may take a key."""
    _, name, _ = call_of(code, access.node)
    if effect_of(code, access.holder) is Effect.CHANGES:
        return False
    if not name:
        return True
    if not code.may_be_instance(access.node, TEXTS if name in _TEXT_ACCESS else LISTS):
        return False
    if name == "remove" and not code.may_have_type(access.position, {"int"}):  # an `Integer` is the element
        return False
    is_walked = (
        name == "get" and counter is not None and counter.step == 1 and code.text(counter.first) == "0"
    )
    return name in _TEXT_ACCESS or bool(code.type_of(access.holder)) or is_walked


def _may_grow(code: Code, access: _Access, since: Node) -> bool:
    """Returns True if the holder may be replaced, or get longer, on the way from a node to the access."""
    start, end = since.end_byte, end_of_reach(access.node, since.end_byte)
    is_fixed = access.node.type == "array_access" or code.type_of(access.holder) == "String"
    # Other code may share the holder. Inside a loop, though, that code seldom adds an element each round.
    loops = (one.start_byte for one in around(access.node) if one.type in LOOPS and start <= one.end_byte)
    is_private = is_fixed and is_local(code, access.holder)
    if not is_private and has_impure_call(code, start, min([access.node.start_byte, *loops])):
        return True
    return may_change(code, access.holder, start, end, contents=not is_fixed)


def _is_length(code: Code, node: Node, access: _Access) -> bool:
    """Returns True if an expression is the holder's length, or a local variable that still equals it."""
    declared = code.resolve(node)
    value = initial_value(declared) if declared and declared.kind == "local" else None
    measured = code.measured(value or node)
    if measured is None or not code.same(measured, access.holder):
        return False
    if declared is None or value is None:
        return True
    # A lambda runs later, when the holder may have grown.
    is_deferred = not contains([access.node, *around(access.node)][-1], value)
    return not (
        is_deferred or code.is_assigned(node, declared.start, declared.end) or _may_grow(code, access, value)
    )


def _counter(code: Code, access: _Access) -> _Counter | None:
    for loop in around(access.node):
        if loop.type != "for_statement" or not contains(child(loop, "body"), access.node):
            continue
        declared = code.resolve(access.position)
        own = [node for node in writes(loop) if code.same(written(node), access.position)]
        starts = [n.child_by_field_name("right") for n in own if n in loop.children_by_field_name("init")]
        if declared and contains(loop.child_by_field_name("init"), declared.node):
            starts.append(initial_value(declared))
        steps = [n for n in own if n not in loop.children_by_field_name("init")]
        if len(starts) == len(steps) == 1 and starts[0] and steps[0] in loop.children_by_field_name("update"):
            rest = "".join(code.words(steps[0])).replace("".join(code.words(access.position)), "")
            if step := _STEPS.get(rest):
                return _Counter(loop, unwrap(starts[0]), step)
    return None


def _is_tested(code: Code, access: _Access, region: Node, known: Node | None) -> bool:
    """Returns True if a condition other than `known` compares the index, or passes it to a call, first."""
    name = code.words(access.position)[-1]
    for node in find(region, "binary_expression"):
        if node != known and node.start_byte < access.node.start_byte:
            for left, sign, right in comparisons(node):
                is_lower = code.text(right) in ("0", "-1") and sign in (">=", "<", ">") and access.offset == 0
                if code.same(_split_offset(code, left)[0], access.position) and not is_lower:
                    return True
    arguments = (one for fact in facts_at(access.node) for one in call_of(code, fact.condition)[2])
    return any(code.words(argument) == (name,) for argument in arguments)


def _further_conditions(code: Code, access: _Access, guard: Node) -> list[Node]:
    """Returns what else decides whether the access runs, once the guard has let the index through."""
    tested = guard.child_by_field_name("condition") or guard.child_by_field_name("left") or guard
    found = control_dependences(access.node, code.method.body, tested.end_byte)
    lower_bounds = (("0", "<"), ("0", ">=")) if access.offset == 0 else ()
    return [
        one
        for one in found
        if not any(
            code.same(left, access.position) and (code.text(right), sign) in lower_bounds
            for left, sign, right in comparisons(unwrap(one))
        )
    ]


def _may_protect(code: Code, condition: Node, access: _Access, guard: Node) -> bool:
    """Returns True if a condition may be false just when the index is out of range."""
    if guard.type not in LOOPS or not is_pure(code, condition) or find(condition, "method_invocation"):
        return True
    varying = [access.position, *map(written, writes(guard))]
    declared = (code.resolve(use) for use in variable_uses(condition))
    return any(code.words(one)[-1] in code.words(condition) for one in varying) or any(
        one and contains(guard, one.node) for one in declared
    )


def _tightened(code: Code, access: _Access, fact: Fact) -> Hunk | None:
    """Returns the fix for a test that lets the index reach the length, or None for any other test."""
    for left, sign, right in comparisons(fact.condition, fact.holds):
        bound, extra = _split_offset(code, right)
        if sign not in ("<", "<=") or not code.same(left, access.position):
            continue
        if extra + access.offset != (0 if sign == "<=" else 1) or not _is_length(code, bound, access):
            continue
        # A `for` writes its counter in its header, but runs that after the body.
        is_for = fact.guard.type == "for_statement"
        start = child(fact.guard, "body").start_byte if is_for else fact.condition.end_byte
        if may_change(code, access.position, start, end_of_reach(access.node, fact.condition.end_byte)):
            continue
        if _is_tested(
            code, access, fact.guard if fact.guard.type in LOOPS else code.method.body, fact.condition
        ):
            continue
        if sign == "<=":
            return replace_operator(code, fact.condition, _TIGHTER[operator(fact.condition)])
        return code.replace(right, *code.words(bound)) if extra else code.after(right, "-", "1")
    return None


def _loose_guard(code: Code, access: _Access, counter: _Counter | None) -> Iterator[tuple[Violation, Node]]:
    for fact in islice(facts_at(access.node), _MAX_FACTS):
        # Outside a counting loop, a neighbour is often read where the data promise one.
        if access.offset and not (counter and fact.guard == counter.loop):
            continue
        if (hunk := _tightened(code, access, fact)) and not _may_grow(code, access, fact.condition):
            reason = (
                f"`{code.text(fact.condition)}` lets `{code.text(access.node)}` run past the last element."
            )
            yield Violation(fact.condition, reason, [hunk]), fact.guard


def _loose_loop(code: Code, access: _Access, counter: _Counter) -> Iterator[tuple[Violation, Node]]:
    loop, first, step = counter
    text, condition = code.text(access.node), loop.child_by_field_name("condition")
    if step == -1 and access.offset == 0 and _is_length(code, first, access):
        if not _may_grow(code, access, first):
            yield (
                Violation(
                    first, f"`{text}` starts one past the last element.", [code.after(first, "-", "1")]
                ),
                loop,
            )
    elif step == 1 and access.offset == -1 and code.text(first) == "0":
        yield Violation(first, f"`{text}` starts before the first element.", [code.replace(first, "1")]), loop
    elif step == -1 and condition:
        lowest = {-1: ("0",), 0: ("-", "1")}.get(access.offset)
        for left, sign, right in comparisons(condition):
            if sign == ">=" and code.same(left, access.position) and code.words(right) == lowest:
                reason = f"`{code.text(condition)}` lets `{text}` run before the first element."
                yield (
                    Violation(
                        condition, reason, [replace_operator(code, condition, _TIGHTER[operator(condition)])]
                    ),
                    loop,
                )


def _is_stored_to(code: Code, node: Node) -> bool:
    parent = node.parent
    is_target = parent is not None and operator(parent) == "=" and child(parent, "left") == node
    return is_target or call_of(code, node)[1] in ("set", "setCharAt")


def _off_by_one(code: Code, node: Node) -> Iterator[Violation]:
    access = _access(code, node)
    if access is None or access.position.type not in ("identifier", "field_access", "method_invocation"):
        return
    if access.offset == 0 and _is_length(code, access.position, access):
        if _counts_from_zero(code, access, None):
            # To store at the length is to append, and `- 1` would overwrite the last element.
            hunks = [] if _is_stored_to(code, node) else [code.after(access.position, "-", "1")]
            yield Violation(node, f"`{code.text(node)}` is one past the last element.", hunks)
        return
    if access.position.type == "method_invocation":
        return
    counter = _counter(code, access)
    found = list(_loose_guard(code, access, counter))
    if counter and not found:
        found = list(_loose_loop(code, access, counter))
        if found and _is_tested(code, access, child(counter.loop, "body"), None):
            return
    if found and _counts_from_zero(code, access, counter):
        finding, guard = found[0]
        conditions = _further_conditions(code, access, guard)
        if not conditions:
            # A handler inside the loop may be how its last round is meant to go.
            is_handled = any(contains(guard, one) and catch_clauses(one) for one in enclosing_tries(node))
            may_be_meant = is_handled and not _CATCH_ALL.isdisjoint(caught_types(code, node))
            yield finding._replace(hunks=[]) if may_be_meant else finding
        elif not (access.offset or any(_may_protect(code, one, access, guard) for one in conditions)):
            # Where the access is skipped, the rest of the loop may need the extra round.
            yield finding._replace(hunks=[])


_KEYS = " ".join([*_TEXT_ACCESS, *_LIST_ACCESS])
RULES = [Rule("off-by-one", ("array_access", "method_invocation"), _off_by_one, _KEYS)]
