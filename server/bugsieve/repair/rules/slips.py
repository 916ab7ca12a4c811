"""Statements that do nothing, or not what they seem to."""

from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.diff import Hunk
from bugsieve.java.flow import around, operator
from bugsieve.java.parser import COMMENTS, ancestors, child
from bugsieve.java.scope import modifiers_of, type_name, unwrap
from bugsieve.repair.rules.rule import Code, Finding, Rule, call_of

_TIME = [
    verb + unit
    for verb in ("plus", "minus")
    for unit in ("", "Years", "Months", "Weeks", "Days", "Hours", "Minutes", "Seconds", "Millis")
]
_COPYING = {
    "String": "concat replace replaceAll replaceFirst strip substring toLowerCase toUpperCase trim".split(),
    **dict.fromkeys(("BigDecimal", "BigInteger"), "abs add divide multiply negate setScale subtract".split()),
    **dict.fromkeys(("Instant", "LocalDate", "LocalDateTime", "LocalTime", "ZonedDateTime"), _TIME),
}
_ALL_COPYING = frozenset(name for names in _COPYING.values() for name in names)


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
    probes = code.is_test or code.method.node.type != "method_declaration"
    guarded = any(outer.type in ("if_statement", "catch_clause", "switch_block") for outer in around(node))
    in_lambda = holder.parent is not None and holder.parent.type == "lambda_expression"
    if guarded or not (probes or in_lambda):
        yield Finding(node, f"The `{name}` is created but never thrown.", [code.before(node, "throw")])


def _ignored_result(code: Code, node: Node) -> Iterator[Finding]:
    receiver, name, _ = call_of(code, node)
    if receiver is None or name not in _ALL_COPYING or not _is_whole_statement(node):
        return
    declared = code.resolve(receiver)
    tried = any(outer.type == "try_statement" for outer in around(node))
    if declared and name in _COPYING.get(declared.type, ()) and not tried and not code.is_test:
        reason = f"A {declared.type} never changes: `{name}` returns a new one, which is thrown away."
        yield Finding(node, reason, [code.before(node, *code.words(receiver), "=")])


def _is_whole_statement(node: Node) -> bool:
    statement = node.parent
    holder = statement.parent if statement and statement.type == "expression_statement" else None
    return holder is not None and holder.type != "switch_rule"


def _stray_semicolon(code: Code, node: Node) -> Iterator[Finding]:
    body, following = node.children[-1], node.next_named_sibling
    if body.type != ";" or following is None or node.child_by_field_name("alternative"):
        return
    # A loop that does its work in its header is an idiom, so it needs the block as proof.
    indented = (
        following.start_point.column > node.start_point.column
        and following.start_point.row == body.end_point.row + 1
    )
    is_if = node.type == "if_statement" and node.parent is not None and node.parent.type == "block"
    if following.type == "block" or (is_if and indented and following.type not in COMMENTS):
        reason = f"The `;` ends the `{node.children[0].type}`, so the code after it is not its body."
        yield Finding(body, reason, [code.replace(body)])


def _lost_increment(code: Code, node: Node) -> Iterator[Finding]:
    right = child(node, "right")
    after = right.type == "update_expression" and right.children[0].is_named
    if after and operator(node) == "=" and code.same(child(node, "left"), right.children[0]):
        reason = f"`{code.text(node)}` puts the old value back."
        yield Finding(node, reason, [code.replace(node, *code.words(right))])


def _reversed_operator(code: Code, node: Node) -> Iterator[Finding]:
    sign = child(node, "operator")
    if sign.type == "=" and code.source.data[sign.end_byte : sign.end_byte + 2] == b"+ ":
        start = code.replace(sign).start
        yield Finding(node, "`=+` assigns the value; `+=` would add it.", [Hunk(start, start + 2, ("+=",))])


def _assignment_as_condition(code: Code, node: Node) -> Iterator[Finding]:
    test = unwrap(child(node, "condition"))
    if operator(test) == "=" and child(test, "right").type in ("true", "false"):
        reason = f"`{code.text(test)}` assigns, so the condition never varies."
        yield Finding(test, reason, [code.replace(child(test, "operator"), "==")])


RULES = [
    Rule("ignored-result", ("method_invocation",), _ignored_result, " ".join(_ALL_COPYING)),
    Rule(
        "stray-semicolon",
        ("if_statement", "for_statement", "enhanced_for_statement", "while_statement"),
        _stray_semicolon,
    ),
    Rule("lost-increment", ("assignment_expression",), _lost_increment),
    Rule("reversed-operator", ("assignment_expression",), _reversed_operator),
    Rule("assignment-as-condition", ("if_statement", "while_statement"), _assignment_as_condition),
    Rule("self-assignment", ("assignment_expression",), _self_assignment),
    Rule("unthrown-exception", ("object_creation_expression",), _unthrown_exception),
]
