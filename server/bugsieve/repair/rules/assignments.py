"""Assignments that change nothing, or not what they seem to."""

from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.diff import Hunk
from bugsieve.java.flow import operator, written
from bugsieve.java.parser import child, parts
from bugsieve.java.scope import BOXES, NUMBERS, Declared, modifiers_of, unwrap
from bugsieve.repair.rules.code import Code, initial_value
from bugsieve.repair.rules.effects import is_pure, is_volatile
from bugsieve.repair.rules.rule import Rule, Violation, replace_operator


def _lacks_its_value(code: Code, field: Declared) -> bool:
    """Returns True in a constructor that does not yet set a final field, and so does not compile."""
    is_set = initial_value(field) or any(code.resolve(written(node)) == field for node in code.writes)
    delegates = code.method.words[code.before(code.method.body).start + 1 :][:2] == ("this", "(")
    return not (code.is_method or is_set or delegates)


def _hidden_field(code: Code, left: Node, variable: Declared) -> list[Hunk] | None:
    """For `x = x` on a variable, returns the fix that sets the field `x`. Without a field, returns None."""
    is_static = "static" in modifiers_of(code.method.node)
    if field := code.field(variable.name):
        is_settable = "final" not in field.modifiers or _lacks_its_value(code, field)
        if not (is_settable and code.same_type(field, variable)):
            return []
        if "static" in field.modifiers:
            return [] if "final" in field.modifiers else [code.before(left, code.class_name, ".")]
        return [] if is_static else [code.before(left, "this", ".")]
    if is_static or variable.kind != "parameter" or code.method.words.count(variable.name) != 3:
        return None
    if inherited := code.types.members_of(code.class_name, variable.name):
        is_settable = inherited[0].type == variable.type and not inherited[0].modifiers & {"private", "final"}
        return [code.before(left, "this", ".")] if is_settable else []
    # The field may be in a superclass that the project does not have.
    return [] if code.types.ancestry(code.class_name)[-1] not in ("Object", code.class_name) else None


def _meant_value(code: Code, right: Node, name: str, field: Declared | None) -> list[Hunk]:
    """For `this.x = this.x`, returns the fix that assigns the variable which was meant, if one stands out."""
    hiding = code.variable(name, right.start_byte)
    if hiding and hiding.kind != "field":
        return [code.replace(right, name)] if field is None or code.same_type(field, hiding) else []
    unused = [one for one in code.variables if one.kind == "parameter" and code.is_unused(one)]
    fitting = [one for one in unused if field is None or code.same_type(one, field)]
    alike = [one for one in fitting if name.lower() in one.name.lower()]
    meant = alike if alike or field is None else fitting
    return [code.replace(right, meant[0].name)] if len(meant) == 1 else []


def _self_assignment(code: Code, node: Node) -> Iterator[Violation]:
    left, right = child(node, "left"), unwrap(child(node, "right"))
    if (
        operator(node) != "="
        or right.type not in ("identifier", "field_access")
        or not code.same(left, right)
    ):
        return
    if left.type != "identifier" and child(unwrap(left), "object").type != "this":
        return
    # To write a volatile field publishes the writes before it.
    if is_volatile(code, left) or code.method.node.type == "compact_constructor_declaration":
        return
    name, declared = code.words(left)[-1], code.resolve(left)
    if declared and declared.kind != "field":
        hunks = _hidden_field(code, left, declared)
    else:
        hunks = _meant_value(code, right, name, declared)
    if hunks is not None:
        yield Violation(node, f"`{name}` is assigned to itself, which changes nothing.", hunks)


def _lost_increment(code: Code, node: Node) -> Iterator[Violation]:
    left, right = child(node, "left"), child(node, "right")
    is_postfix = right.type == "update_expression" and right.children[0].is_named
    if is_postfix and operator(node) == "=" and code.same(left, right.children[0]) and is_pure(code, left):
        yield Violation(
            node, f"`{code.text(node)}` puts the old value back.", [code.replace(node, *code.words(right))]
        )


def _has_value(code: Code, variable: Node) -> bool:
    """Returns False if this may be a variable's first assignment, so that it cannot be read here."""
    declared = code.resolve(variable)
    if declared is None:
        return True
    is_blank = (
        declared.node.type == "variable_declarator"
        and declared.kind == "local"
        and not initial_value(declared)
    )
    return "final" not in declared.modifiers and not is_blank


def _sign_after_equals(code: Code, node: Node) -> bytes:
    end = child(node, "operator").end_byte
    return code.source.data[end : end + 2] if operator(node) == "=" else b""


def _reversed_operator(code: Code, node: Node) -> Iterator[Violation]:
    left = child(node, "left")
    if _sign_after_equals(code, node) != b"+ ":
        return
    kind = code.type_of(left)
    # Beside `x =- 1`, the plus of `x =+ 1` is a sign.
    is_signed = any(
        _sign_after_equals(code, one) == b"- "
        for one in code.writes
        if operator(one) and code.same(written(one), left)
    )
    if _has_value(code, left) and not is_signed and (not kind or BOXES.get(kind, kind) in NUMBERS):
        start = code.replace(child(node, "operator")).start
        yield Violation(node, "`=+` assigns the value; `+=` would add it.", [Hunk(start, start + 2, ("+=",))])


def _assignment_as_condition(code: Code, node: Node) -> Iterator[Violation]:
    # A second pair of parentheses is the usual way to say that the assignment is meant.
    test = parts(child(node, "condition"))[0]
    if operator(test) == "=" and child(test, "right").type in ("true", "false"):
        hunks = [replace_operator(code, test, "==")] if _has_value(code, child(test, "left")) else []
        yield Violation(test, f"`{code.text(test)}` assigns, so the condition never varies.", hunks)


_ASSIGNMENT = ("assignment_expression",)
RULES = [
    Rule("lost-increment", _ASSIGNMENT, _lost_increment),
    Rule("reversed-operator", _ASSIGNMENT, _reversed_operator),
    Rule("assignment-as-condition", ("if_statement", "while_statement"), _assignment_as_condition),
    Rule("self-assignment", _ASSIGNMENT, _self_assignment),
]
