"""Statements that do nothing."""

from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.flow import around, operator
from bugsieve.java.parser import ancestors, child
from bugsieve.java.scope import modifiers_of, type_name, unwrap
from bugsieve.repair.patterns.rule import Code, Finding, Rule


def _self_assignment(code: Code, node: Node) -> Iterator[Finding]:
    left, right = child(node, "left"), unwrap(child(node, "right"))
    if operator(node) != "=" or not code.same(left, right):
        return
    if left.type != "identifier" and (left.type != "field_access" or child(left, "object").type != "this"):
        return
    name, declared = code.words(left)[-1], code.resolve(left)
    reason = f"`{name}` is assigned to itself, which changes nothing."
    if declared and declared.kind != "field":
        field = code.field(name)
        owner = next((n for n in ancestors(code.method.node) if n.child_by_field_name("name")), None)
        inherited = code.is_open and declared.kind == "parameter" and code.method.words.count(name) == 3
        if field and "static" in field.modifiers and owner:
            yield Finding(node, reason, [code.before(left, code.text(child(owner, "name")), ".")])
        elif (field or inherited) and "static" not in modifiers_of(code.method.node):
            yield Finding(node, reason, [code.before(left, "this", ".")])
        return
    hiding = code.variable(name, node.start_byte)
    if hiding and hiding.kind != "field":
        yield Finding(node, reason, [code.replace(right, name)])
        return
    unused = [v for v in code.variables if v.kind == "parameter" and code.is_unused(v)]
    fitting = [v for v in unused if declared is None or v.type == declared.type]
    alike = [v for v in fitting if name.lower() in v.name.lower()] or fitting
    if len(alike) == 1:
        yield Finding(node, reason, [code.replace(right, alike[0].name)])


def _unthrown_exception(code: Code, node: Node) -> Iterator[Finding]:
    statement = node.parent
    if statement is None or statement.type != "expression_statement":
        return
    name = type_name(code.source, child(node, "type"))
    if not name.endswith(("Exception", "Error", "Throwable")):
        return
    holder = statement.parent
    assert holder
    if holder.type == "switch_rule":  # there it is the switch's value, unless the switch is a statement
        switch = next(outer for outer in around(holder) if outer.type == "switch_expression")
        if switch.parent is None or switch.parent.type != "block":
            return
    # A test makes one to see whether that fails, and a constructor to see whether its class loads.
    words = code.method.words
    probes = (
        code.method.name.startswith("test")
        or "Test" in words[:8]
        or code.method.node.type != "method_declaration"
    )
    guarded = any(outer.type in ("if_statement", "catch_clause", "switch_block") for outer in around(node))
    in_lambda = holder.parent is not None and holder.parent.type == "lambda_expression"
    if guarded or not (probes or in_lambda):
        yield Finding(node, f"The `{name}` is created but never thrown.", [code.before(node, "throw")])


RULES = [
    Rule("self-assignment", ("assignment_expression",), _self_assignment),
    Rule("unthrown-exception", ("object_creation_expression",), _unthrown_exception),
]
