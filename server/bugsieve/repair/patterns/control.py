"""Control that goes on where it was meant to stop."""

from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.flow import around, completes, operator, statements
from bugsieve.java.parser import child, find, parts
from bugsieve.java.scope import type_name
from bugsieve.repair.patterns.rule import Code, Finding, Rule, call_of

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


RULES = [
    Rule("lost-break", ("switch_block_statement_group",), _lost_break),
    Rule("changed-while-iterated", ("enhanced_for_statement",), _changed_while_iterated),
]
