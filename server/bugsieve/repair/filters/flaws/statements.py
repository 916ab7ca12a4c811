"""Finds syntax errors that tree-sitter accepts, and errors of control flow."""

from collections.abc import Iterator

from bugsieve.java.flow import BLOCKS, completes, jump_target, statements
from bugsieve.java.parser import KEYWORDS, child, find, parts
from bugsieve.java.scope import Scope

_STATEMENTS = (
    "assignment_expression",
    "update_expression",
    "method_invocation",
    "object_creation_expression",
)


def statement_flaws(scope: Scope) -> Iterator[str]:
    method, text = scope.method, scope.source.text
    for token in method.tokens:
        if token.kind in ("identifier", "type_identifier") and token.text in KEYWORDS:
            yield f"`{token.text}` is out of place"
    for node in find(method.node, "expression_statement"):
        in_rule = node.parent is not None and node.parent.type == "switch_rule"
        if parts(node)[0].type not in (*_STATEMENTS, "switch_expression") and not in_rule:
            yield f"`{text(node)}` is not a statement"
    for node in find(method.node, "local_variable_declaration"):
        if node.parent and node.parent.type in ("if_statement", "while_statement", "enhanced_for_statement"):
            yield "a declaration stands outside a block"
    for node in find(method.node, "modifiers"):
        written = [part.type for part in node.children if not part.is_named]
        if len(set(written)) < len(written) or len({"public", "protected", "private"} & set(written)) > 1:
            yield "a modifier is repeated"
    for node in find(method.node, "explicit_constructor_invocation"):
        if node.parent is None or node.parent.type != "constructor_body":
            yield "a constructor is called outside a constructor"
    yield from _flow_flaws(scope)


def _flow_flaws(scope: Scope) -> Iterator[str]:
    method = scope.method
    for jump in find(method.node, "break_statement", "continue_statement"):
        if jump_target(jump) is None:
            yield f"`{jump.children[0].type}` has no loop to leave"
    for block in find(method.node, *BLOCKS):
        if not all(map(completes, statements(block)[:-1])):
            yield "a statement can never be reached"
    has_result = method.node.type == "method_declaration" and child(method.node, "type").type != "void_type"
    if has_result and completes(method.body):
        yield "the method can end without a result"
    for node in find(method.node, "return_statement"):
        if scope.owns(node) and bool(parts(node)) != has_result:
            yield "a `return` lacks its value" if has_result else "a method without a result returns a value"
