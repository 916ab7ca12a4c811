"""Control flow that continues where it was meant to stop."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.flow import (
    BLOCKS,
    around,
    branch_conditions,
    completes,
    contains,
    is_switch_statement,
    operator,
    statements,
    writes,
    written,
)
from bugsieve.java.parser import child, find, parts
from bugsieve.java.scope import PRIMITIVES, unwrap
from bugsieve.repair.rules.code import Code, call_of, created_type
from bugsieve.repair.rules.effects import Effect, effect_of, is_local, is_pure, reaches
from bugsieve.repair.rules.exceptions import catch_clauses, enclosing_tries
from bugsieve.repair.rules.intent import IntentReader, admits_bug
from bugsieve.repair.rules.rule import Rule, Violation

_FAIL_FAST = frozenset(
    "ArrayList LinkedList HashSet LinkedHashSet TreeSet HashMap LinkedHashMap TreeMap".split()
)
_TEST_LIBRARY = re.compile(r"junit|testng|assertj|hamcrest|truth")
_ERROR_WORDS = re.compile(r"\bassert|Error\b|\bThrowable\b|\bthrow\b")


def _assignment(statement: Node) -> Node | None:
    inner = parts(statement)[0] if statement.type == "expression_statement" else statement
    return inner if inner.type == "assignment_expression" and operator(inner) == "=" else None


def _may_read(code: Code, value: Node, target: Node) -> bool:
    """Returns True if evaluating an expression may read a variable, or throw and so keep its old value."""
    name = code.words(target)[-1]
    if name in code.words(value):
        return True
    calls = find(value, "method_invocation", "object_creation_expression")
    if calls and any(enclosing_tries(value)):
        return True
    if is_local(code, target):
        return False
    # A method that the project does not show may read a field, through any reference to its object.
    is_unknown = any(one.type == "method_invocation" and not code.declarations(one) for one in calls)
    is_passed = not {"this", code.words(target)[0]}.isdisjoint(code.words(value))
    return is_unknown or (bool(calls) and is_passed) or any(reaches(code, call, name) for call in calls)


def _can_skip(code: Code, case: Node, later: list[Node]) -> bool:
    """Returns True if a `break` would skip only what a case, as a copy of the later ones, already does."""
    own = statements(case)
    assigned = {code.words(written(node)) for node in writes(case)}
    for other in later:
        listed = statements(other)
        ends = bool(listed) and code.words(listed[-1]) == ("break", ";")
        work = listed[:-1] if ends else listed
        if len(work) > len(own) or any(one.type != "expression_statement" for one in work):
            return False
        if any(code.words(written(node)) not in assigned for node in writes(other)):
            return False
        if ends:
            break
    return True


def _lost_break(code: Code, case: Node) -> Iterator[Violation]:
    listed, block = statements(case), case.parent
    last = _assignment(listed[-1]) if listed else None
    if last is None or block is None or block.parent is None:
        return
    later = [one for one in parts(block) if one.start_byte >= case.end_byte]
    first = next((statements(one)[0] for one in later if statements(one)), None)
    again = _assignment(first) if first else None
    target, value = child(last, "left"), child(last, "right")
    if again is None or target.type == "array_access" or not code.same(target, child(again, "left")):
        return
    between = IntentReader(code).comments_between(last.end_byte, again.start_byte)
    if not all(admits_bug(code.text(comment)) for comment in between):  # any comment may explain it
        return
    if not is_pure(code, target) or _may_read(code, child(again, "right"), target):
        return
    # `x = next(); x = next();` skips one.
    if not is_pure(code, value) and (
        effect_of(code, value) is Effect.CHANGES or code.same(value, child(again, "right"))
    ):
        return
    is_safe = is_switch_statement(block.parent) and _can_skip(code, case, later)
    reason = f"It falls into the next case, which overwrites `{code.text(target)}`."
    yield Violation(listed[-1], reason, [code.after(listed[-1], "break", ";")] if is_safe else [])


def _changed_while_iterated(code: Code, loop: Node) -> Iterator[Violation]:
    value = child(loop, "value")
    owner, view, _ = call_of(code, value)
    collection = owner if owner and view in ("keySet", "values", "entrySet") else value
    removals = [
        call
        for call in find(child(loop, "body"), "method_invocation")
        if call_of(code, call)[1] == "remove"
        and code.same(call.child_by_field_name("object") or call, collection)
    ]
    declared = code.resolve(collection) if removals else None
    if declared is None or declared.node.type != "variable_declarator" or declared.kind == "parameter":
        return
    kinds = {created_type(code, one) for one in code.assigned_values(declared)}
    if not (kinds and kinds <= _FAIL_FAST) or find(
        loop, "break_statement", "return_statement", "lambda_expression", "class_body"
    ):
        return
    for call in removals:
        if "exit" not in code.words(loop) and all(
            completes(one) for one in around(call) if one.type in BLOCKS and contains(loop, one)
        ):
            # A copy would still hold other elements that are removed, and a `TreeMap` reuses its entries.
            removes_current = code.text(child(loop, "name")) in code.words(child(call, "arguments"))
            is_safe = removes_current and not (view == "entrySet" and "TreeMap" in kinds)
            copy = ("new", *code.library("ArrayList"), "<", ">", "(", *code.words(value), ")")
            reason = f"Removing from `{code.text(collection)}` inside the loop over it throws."
            yield Violation(call, reason, [code.replace(value, *copy)] if is_safe else [])
            return


def _is_test_failure(code: Code, statement: Node) -> bool:
    """Returns True for a call of a test library's `fail`."""
    call = parts(statement)[0] if statement.type == "expression_statement" else statement
    receiver, name, _ = call_of(code, call)
    if name != "fail" or (receiver and code.text(receiver) not in ("Assert", "Assertions")):
        return False
    imported = code.types.qualified(code.text(receiver) if receiver else name)
    return not code.declarations(call) and (not imported or bool(_TEST_LIBRARY.search(imported)))


def _swallowed_failure(code: Code, node: Node) -> Iterator[Violation]:
    """`try { …; fail(); } catch (Throwable expected) { }`"""
    tried, clauses = parts(child(node, "body")), catch_clauses(node)
    if not (tried and len(clauses) == 1 and not parts(child(clauses[0], "body"))):
        return
    caught = find(clauses[0], "catch_type")[0]
    if (
        code.text(caught) == "Throwable"
        and _is_test_failure(code, tried[-1])
        and code.types.is_jdk("Throwable")
    ):
        # If the expected throwable is an `Error`, to catch only `Exception` would fail a sound test.
        callees = (
            one
            for part in tried[:-1]
            for call in find(part, "method_invocation")
            for one in code.declarations(call)
        )
        texts = [*map(code.text, tried[:-1]), *(one.types.source.text(one.node) for one in callees)]
        expects_error = any(map(_ERROR_WORDS.search, texts)) or "Error" in code.text(node) + code.method.name
        reason = "`Throwable` catches the error of `fail` too, so this test cannot fail."
        yield Violation(caught, reason, [] if expects_error else [code.replace(caught, "Exception")])


def _is_shortcut(code: Code, statement: Node, name: str) -> bool:
    """Returns True for `if (other == this) …` and `if (other == null) …`."""
    test = statement.child_by_field_name("condition") if statement.type == "if_statement" else None
    return (
        test is not None
        and set(code.words(test)) <= {name, "==", "this", "null"}
        and len(parts(statement)) == 2
    )


def _unchecked_equals(code: Code, cast: Node) -> Iterator[Violation]:
    method = code.method
    if method.name != "equals" or not code.is_method or code.result_type != "boolean":
        return
    value, parameters = unwrap(child(cast, "value")), parts(child(method.node, "parameters"))
    declared, name = code.resolve(value), code.text(value)
    if declared is None or parameters != [declared.node] or code.type_of(value) != "Object":
        return
    first = next((one for one in parts(method.body) if not _is_shortcut(code, one, name)), method.body)
    if first.type not in ("local_variable_declaration", "return_statement") or not contains(first, cast):
        return
    if any(branch_conditions(cast, first.start_byte)):  # an earlier test may decide, or vouch for the class
        return
    kind = code.words(child(cast, "type"))
    is_type_variable = kind[0] in code.types.type_variables or len(kind[0]) == 1
    if "<" in kind or is_type_variable or kind[-1] == "Object" or not code.owns(cast):
        return
    if code.words(first).count(name) == 1 and "ClassCast" not in IntentReader(code).documentation():
        guard = ("if", "(", "!", "(", name, "instanceof", *kind, ")", ")", "{", "return", "false", ";", "}")
        is_testable = not (
            kind[-1] in PRIMITIVES or "&" in code.words(cast) or code.is_inner_of_generic(kind[-1])
        )
        reason = "`equals` must be false for another class, and this throws."
        yield Violation(cast, reason, [code.before(first, *guard)] if is_testable else [])


RULES = [
    Rule("swallowed-failure", ("try_statement",), _swallowed_failure),
    Rule("unchecked-equals", ("cast_expression",), _unchecked_equals),
    Rule("lost-break", ("switch_block_statement_group",), _lost_break),
    Rule("changed-while-iterated", ("enhanced_for_statement",), _changed_while_iterated),
]
