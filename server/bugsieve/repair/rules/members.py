"""Mix-ups between the members of one class."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.diff import shared_start
from bugsieve.java.features import PIECE
from bugsieve.java.flow import facts_at, operator, written
from bugsieve.java.parser import child, parts
from bugsieve.java.scope import Declared, modifiers_of
from bugsieve.repair.rules.code import Code, call_of
from bugsieve.repair.rules.effects import is_local, is_pure
from bugsieve.repair.rules.intent import IntentReader
from bugsieve.repair.rules.rule import Rule, Violation
from bugsieve.repair.suppression import annotations

_ACCESSOR = re.compile(r"(get|is|set)([A-Z]\w*)")
_ROLES = frozenset(
    "left right lhs rhs first second src source from to start min low lower width row old this other before "
    "prev previous head front top parent sender buyer debit home winner attacker client local input inner "
    "numerator foreground origin north east positive black follower".split()
)
"""A pair with one of these names is swapped on purpose, to reverse or rotate something."""
_SHARED_STEM = 4
"""Names that share so many first letters, as `payer` and `payee` do, are such a pair too."""


def _property_name(accessor: str) -> str:
    named = _ACCESSOR.fullmatch(accessor)
    return named[2][0].lower() + named[2][1:] if named else accessor


def _endless_recursion(code: Code, node: Node) -> Iterator[Violation]:
    method = code.method
    if code.only_statement is None or (statement := code.only_statement) != node.parent:
        return
    receiver, name, arguments = call_of(code, node)
    if name != method.name or arguments or (receiver and receiver.type != "this"):
        return
    if method.signature[1:] != ("(", ")") or code.source.mentions(b"StackOverflowError"):
        return
    field = code.field(_property_name(name))
    result = "".join(code.text(child(method.node, "type")).split())
    is_result = (
        field is not None
        and statement.type == "return_statement"
        and "".join(code.written_type(field).split()) == result
        and ("static" in field.modifiers or "static" not in modifiers_of(method.node))
    )
    yield Violation(
        node, f"`{name}` only calls itself.", [code.replace(node, field.name)] if field and is_result else []
    )


def _wrong_parameter(code: Code, node: Node) -> Iterator[Violation]:
    """`this.width = width; this.height = width;`, where nothing uses `height`."""
    left, right = child(node, "left"), child(node, "right")
    if left.type != "field_access" or right.type != "identifier" or operator(node) != "=":
        return
    if child(left, "object").type != "this" or (name := code.text(child(left, "field"))) == code.text(right):
        return
    given, meant = code.resolve(right), code.variable(name, node.start_byte)
    if not (given and meant and given.kind == meant.kind == "parameter" and code.same_type(given, meant)):
        return
    if code.is_unused(meant) and not _is_deprecated(code) and not _disowns(code, name):
        reason = f"`{name}` is set from `{given.name}`, and the parameter `{name}` is never used."
        yield Violation(node, reason, [code.replace(right, name)])


def _disowns(code: Code, parameter: str) -> bool:
    """Returns True if the Javadoc says that a parameter is not used, or the class has equal sides."""
    said = rf"@param {re.escape(parameter)}\b[^@]*(?:ignor|unused|not used)"
    return "Square" in code.class_name or bool(
        re.search(said, IntentReader(code).documentation(), re.IGNORECASE)
    )


def _is_deprecated(code: Code) -> bool:
    return (
        "Deprecated" in annotations(code.source, code.method.node)
        or "@deprecated" in IntentReader(code).documentation()
    )


def _are_interchangeable(names: list[str]) -> bool:
    """Returns True for names that only number their values, or that are two sides of one relation."""
    if any(len(name) <= 2 or not name.isalpha() for name in names) or shared_start(*names) >= _SHARED_STEM:
        return True
    return any(piece.lower() in _ROLES for name in names for piece in PIECE.findall(name))


def _swapped_arguments(code: Code, node: Node) -> Iterator[Violation]:
    if node.child_by_field_name("object") or child(node, "arguments").named_child_count < 2:
        return
    _, name, arguments = call_of(code, node)
    callees = [method for method in code.methods(name) if len(method.parameters) == len(arguments)]
    if name == code.method.name or len(callees) != 1:
        return
    parameters = callees[0].parameters
    passed, wanted = [code.text(argument) for argument in arguments], [code.words(p)[-1] for p in parameters]
    crossed = [n for n, word in enumerate(passed) if word != wanted[n] and word in wanted]
    if len(crossed) != 2 or code.method.words.count(name) > 1:  # a second call often mirrors the first
        return
    first, second = crossed
    names = [passed[first], passed[second]]
    if names != [wanted[second], wanted[first]] or _are_interchangeable(names):
        return
    if code.words(parameters[first])[:-1] != code.words(parameters[second])[:-1]:
        return
    # An inherited overload may be the one that is called, if the arguments differ in type.
    kinds = {code.type_of(arguments[n]) for n in crossed}
    is_labelled = IntentReader(code).comments_between(node.start_byte, node.end_byte)
    is_chosen = any(
        set(names) <= set(code.words(fact.condition))
        for fact in facts_at(node)
        if "null" not in code.words(fact.condition)
    )
    is_reassigned = any(code.is_assigned(arguments[n], code.method.start, node.start_byte) for n in crossed)
    if len(kinds) == 1 and not (is_labelled or is_chosen or is_reassigned or name.startswith("compar")):
        reason = f"`{name}` takes `{wanted[first]}` before `{wanted[second]}`."
        yield Violation(node, reason, [code.replace(arguments[n], wanted[n]) for n in crossed])


def _accessed_field(method: Node) -> Node | None:
    """Returns what a method's only statement returns, or sets to the only parameter."""
    body, parameters = method.child_by_field_name("body"), parts(child(method, "parameters"))
    listed = parts(body) if body else []
    inner = next(iter(parts(listed[0])), None) if len(listed) == 1 else None
    if inner and listed[0].type == "return_statement":
        return None if parameters else inner
    if inner is None or operator(inner) != "=" or len(parameters) != 1:
        return None
    name = parameters[0].child_by_field_name("name")
    return child(inner, "left") if name and name.text == child(inner, "right").text else None


def _accessors_of(code: Code, field: Declared, is_setter: bool) -> list[str]:
    """Returns the names of the getters, or of the setters, of a field of the method's class."""
    names = []
    for member in code.members:
        if member.node.type == "method_declaration" and member.node.parent == code.method.node.parent:
            accessed = _accessed_field(member.node)
            if (
                accessed
                and bool(member.parameters) == is_setter
                and code.text(accessed).removeprefix("this.") == field.name
            ):
                names.append(member.name)
    return names


def _wrong_field(code: Code, statement: Node) -> Iterator[Violation]:
    """A getter or a setter that was copied from another, and still has the other's field."""
    method = code.method
    named = _ACCESSOR.fullmatch(method.name) if statement == code.only_statement else None
    node = _accessed_field(method.node) if named else None
    if named is None or node is None or code.words(node)[-1] == (name := _property_name(method.name)):
        return
    is_setter = statement.type == "expression_statement"
    used, meant = code.resolve(node), code.field(name)
    if not (used and meant and used == code.field(used.name) and is_setter == (named[1] == "set")):
        return
    twin = named[1] + used.name[0].upper() + used.name[1:]
    if not (code.same_type(used, meant) and used.modifiers == meant.modifiers and code.methods(twin)):
        return
    # If the field has an accessor under another name, this one is an alias.
    if (
        twin in _accessors_of(code, used, is_setter)
        and not _accessors_of(code, meant, is_setter)
        and not _is_deprecated(code)
    ):
        owner = code.class_name if "static" in meant.modifiers else "this"
        words = (owner, ".", name) if is_setter or node.type == "field_access" else (name,)
        reason = f"`{method.name}` {'sets' if is_setter else 'returns'} `{used.name}`, just as `{twin}` does."
        yield Violation(node, reason, [code.replace(node, *words)])


def _is_copied_value(code: Code, value: Node) -> bool:
    """Returns True for a local variable, and for a field of one."""
    owner = child(value, "object") if value.type == "field_access" else value
    return owner.type == "identifier" and is_local(code, owner)


def _set_twice(code: Code, statement: Node) -> Iterator[Violation]:
    """`this.width = width; this.width = height;`"""
    earlier = statement.prev_named_sibling
    if earlier is None or earlier.type != statement.type or operator(parts(statement)[0]) != "=":
        return
    pair = parts(earlier)[0], parts(statement)[0]
    values = [one.child_by_field_name("right") or one for one in pair]
    if operator(pair[0]) != "=" or statement.parent is None or statement.parent.type == "if_statement":
        return
    target = child(pair[0], "left")
    if not code.same(target, child(pair[1], "left")) or not all(
        _is_copied_value(code, one) for one in values
    ):
        return
    field, names = code.resolve(target), [code.words(value)[-1] for value in values]
    if field is None or field.kind != "field" or not is_pure(code, target):
        return
    for one, name, other in zip(pair, names, names[::-1], strict=True):
        meant = code.field(name)
        if not (meant and other == field.name != name and code.same_type(meant, field)):
            continue
        if not any(code.resolve(written(node)) == meant for node in code.writes):
            is_settable = not meant.modifiers & {"final", "static"}
            hunks = [code.replace(child(one, "left"), "this", ".", name)] if is_settable else []
            yield Violation(one, f"`{field.name}` is set twice, and `{name}` not at all.", hunks)


RULES = [
    Rule("set-twice", ("expression_statement",), _set_twice),
    Rule("wrong-field", ("return_statement", "expression_statement"), _wrong_field),
    Rule("endless-recursion", ("method_invocation",), _endless_recursion),
    Rule("wrong-parameter", ("assignment_expression",), _wrong_parameter),
    Rule("swapped-arguments", ("method_invocation",), _swapped_arguments),
]
