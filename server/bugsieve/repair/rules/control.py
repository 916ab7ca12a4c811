"""Control that goes on where it was meant to stop."""

from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.flow import around, completes, holds, operator, statements
from bugsieve.java.parser import child, find, parts
from bugsieve.java.scope import type_name
from bugsieve.repair.rules.rule import Code, Finding, Rule, call_of

_FAIL_FAST = {
    "ArrayList",
    "LinkedList",
    "HashSet",
    "LinkedHashSet",
    "TreeSet",
    "HashMap",
    "LinkedHashMap",
    "TreeMap",
}


def _assigned(statement: Node) -> Node | None:
    inner = parts(statement)[0] if statement.type == "expression_statement" else statement
    return child(inner, "left") if inner.type == "assignment_expression" and operator(inner) == "=" else None


def _lost_break(code: Code, case: Node) -> Iterator[Finding]:
    listed, following = statements(case), case.next_named_sibling
    while following and following.type == case.type and not statements(following):
        following = following.next_named_sibling
    if not listed or following is None or following.type != case.type:
        return  # a comment between them may say that it falls through
    target, first = _assigned(listed[-1]), statements(following)[0]
    if target is None or b"//" in code.source.data[listed[-1].end_byte : first.start_byte]:
        return
    again = _assigned(first)
    is_overwritten = (
        again and code.same(target, again) and code.words(first).count(code.words(target)[-1]) == 1
    )
    if is_overwritten and target.type != "array_access":
        reason = f"It falls into the next case, which overwrites `{code.text(target)}`."
        yield Finding(listed[-1], reason, [code.after(listed[-1], "break", ";")])


def _changed_while_iterated(code: Code, loop: Node) -> Iterator[Finding]:
    value = child(loop, "value")
    owner, view, _ = call_of(code, value)
    collection = owner if owner and view in ("keySet", "values", "entrySet") else value
    declared = code.resolve(collection)
    made = (
        declared.node.child_by_field_name("value")
        if declared and declared.node.type == "variable_declarator"
        else None
    )
    if (
        not made
        or made.type != "object_creation_expression"
        or type_name(code.source, child(made, "type")) not in _FAIL_FAST
    ):
        return
    if find(loop, "break_statement", "return_statement", "lambda_expression", "class_body") or code.is_test:
        return
    for call in find(child(loop, "body"), "method_invocation"):
        receiver, name, _ = call_of(code, call)
        if (
            name == "remove"
            and receiver
            and code.same(receiver, collection)
            and all(
                completes(n) for n in around(call) if n.type == "block" and n.start_byte > loop.start_byte
            )
        ):
            copy = ("new", *code.library("java.util.ArrayList"), "<", ">", "(", *code.words(value), ")")
            reason = f"Removing from `{code.text(collection)}` inside the loop over it throws."
            yield Finding(call, reason, [code.replace(value, *copy)])
            return


def _swallowed_failure(code: Code, node: Node) -> Iterator[Finding]:
    """`try { …; fail(); } catch (Throwable expected) { }`"""
    last, clauses = (
        parts(child(node, "body"))[-1:],
        [part for part in parts(node) if part.type == "catch_clause"],
    )
    if not (last and len(clauses) == 1 and code.text(last[0]).removeprefix("Assert.").startswith("fail(")):
        return
    caught = find(clauses[0], "catch_type")[0]
    if code.text(caught) == "Throwable" and not parts(child(clauses[0], "body")):
        reason = "`Throwable` catches the error of `fail` too, so this test cannot fail."
        yield Finding(caught, reason, [code.replace(caught, "Exception")])


def _is_shortcut(code: Code, statement: Node, name: str) -> bool:
    """`if (other == this) …`, or the same for null."""
    test = statement.child_by_field_name("condition") if statement.type == "if_statement" else None
    return (
        test is not None
        and set(code.words(test)) <= {name, "==", "this", "null"}
        and len(parts(statement)) == 2
    )


def _unchecked_equals(code: Code, cast: Node) -> Iterator[Finding]:
    method = code.method
    if method.name != "equals" or method.signature[-3:-2] != ("Object",) or len(method.signature) > 6:
        return
    name, kind = method.signature[-2], code.words(child(cast, "type"))
    first = next((one for one in parts(method.body) if not _is_shortcut(code, one, name)), method.body)
    is_first = first.type in ("local_variable_declaration", "return_statement") and holds(first, cast)
    is_plain_class = "<" not in kind and len(kind[0]) > 1
    if (
        is_first
        and is_plain_class
        and code.words(child(cast, "value")) == (name,)
        and code.words(first).count(name) == 1
    ):
        guard = ("if", "(", "!", "(", name, "instanceof", *kind, ")", ")", "{", "return", "false", ";", "}")
        yield Finding(
            cast, "`equals` must be false for another class, and this throws.", [code.before(first, *guard)]
        )


RULES = [
    Rule("swallowed-failure", ("try_statement",), _swallowed_failure),
    Rule("unchecked-equals", ("cast_expression",), _unchecked_equals),
    Rule("lost-break", ("switch_block_statement_group",), _lost_break),
    Rule("changed-while-iterated", ("enhanced_for_statement",), _changed_while_iterated),
]
