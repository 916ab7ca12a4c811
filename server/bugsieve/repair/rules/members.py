"""Mix-ups between the members of one class."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.flow import operator, writes, written
from bugsieve.java.parser import child, parts
from bugsieve.repair.rules.rule import Code, Finding, Rule, call_of

_ACCESSOR = re.compile(r"(get|is|set)([A-Z]\w*)")
_OPPOSITES = frozenset(
    "left right lhs rhs first second src source from start min width row old this other".split()
)
"""Such pairs are swapped on purpose, to reverse or rotate something."""


def _endless_recursion(code: Code, node: Node) -> Iterator[Finding]:
    method = code.method
    if method.body.named_child_count > 2:
        return
    receiver, name, arguments = call_of(code, node)
    if name != method.name or arguments or (receiver and receiver.type != "this"):
        return
    alone = [parts(statement) for statement in parts(method.body)] == [[node]]
    if alone and method.signature[1:] == ("(", ")"):
        bare = name.removeprefix("get").removeprefix("is")
        if field := code.field(bare[:1].lower() + bare[1:]):
            yield Finding(node, f"`{name}` only calls itself.", [code.replace(node, field.name)])


def _wrong_parameter(code: Code, node: Node) -> Iterator[Finding]:
    """`this.width = width; this.height = width;`, where nothing uses `height`."""
    left, right = child(node, "left"), child(node, "right")
    if (
        left.type != "field_access"
        or right.type != "identifier"
        or operator(node) != "="
        or child(left, "object").type != "this"
    ):
        return
    if (name := code.text(child(left, "field"))) == code.text(right):
        return
    given, meant = code.resolve(right), code.variable(name, node.start_byte)
    if (
        given
        and meant
        and given.kind == meant.kind == "parameter"
        and given.type == meant.type
        and code.is_unused(meant)
    ):
        reason = f"`{name}` is set from `{given.name}`, and the parameter `{name}` is never used."
        yield Finding(node, reason, [code.replace(right, name)])


def _swapped_arguments(code: Code, node: Node) -> Iterator[Finding]:
    if node.child_by_field_name("object") or child(node, "arguments").named_child_count < 2:
        return
    _, name, arguments = call_of(code, node)
    if name == code.method.name or code.is_test:
        return
    callees = [method for method in code.methods(name) if len(method.parameters) == len(arguments)]
    if len(callees) != 1:
        return
    parameters = callees[0].parameters
    passed, wanted = [code.text(argument) for argument in arguments], [code.words(p)[-1] for p in parameters]
    crossed = [n for n, word in enumerate(passed) if word != wanted[n] and word in wanted]
    if len(crossed) != 2 or code.method.words.count(name) > 1:  # a second call often mirrors the first
        return
    first, second = crossed
    mirrored = (passed[first], passed[second]) == (wanted[second], wanted[first])
    # Short or numbered names, such as `a` and `b`, mean nothing beyond their order.
    telling = all(len(passed[n]) > 2 and passed[n].isalpha() for n in crossed) and not _OPPOSITES & {
        passed[first].lower(),
        passed[second].lower(),
    }
    if mirrored and telling and code.words(parameters[first])[:-1] == code.words(parameters[second])[:-1]:
        reason = f"`{name}` takes `{wanted[first]}` before `{wanted[second]}`."
        yield Finding(node, reason, [code.replace(arguments[n], wanted[n]) for n in crossed])


def _wrong_field(code: Code, statement: Node) -> Iterator[Finding]:
    """A getter or a setter that was copied from another, and still has the other's field."""
    method, inner = code.method, parts(statement)[:1]
    named = _ACCESSOR.fullmatch(method.name)
    if not (named and inner and parts(method.body) == [statement]):
        return
    is_setter = (
        named[1] == "set" and operator(inner[0]) == "=" and child(inner[0], "right").type == "identifier"
    )
    is_getter = (
        named[1] != "set" and statement.type == "return_statement" and method.signature[1:] == ("(", ")")
    )
    node = child(inner[0], "left") if is_setter else inner[0]
    used, meant = code.resolve(node), code.field(named[2][0].lower() + named[2][1:])
    if not ((is_setter or is_getter) and used and meant and used.kind == "field" and used != meant):
        return
    own = named[1] + used.name[0].upper() + used.name[1:]
    is_twin = (
        used.type == meant.type
        and used.modifiers == meant.modifiers
        and any(m.node.parent == method.node.parent for m in code.methods(own))
    )
    if is_twin and b"eprecated" not in code.source.data[max(method.start - 200, 0) : method.body.start_byte]:
        reason = f"`{method.name}` {'sets' if is_setter else 'returns'} `{used.name}`, just as `{own}` does."
        yield Finding(
            node,
            reason,
            [code.replace(node, *("this", ".") * (is_setter or node.type == "field_access"), meant.name)],
        )


def _set_twice(code: Code, statement: Node) -> Iterator[Finding]:
    """`this.width = width; this.width = height;`"""
    earlier = statement.prev_named_sibling
    if earlier is None or earlier.type != statement.type or operator(parts(statement)[0]) != "=":
        return
    pair = parts(earlier)[0], parts(statement)[0]
    if operator(pair[0]) != "=" or not code.same(*(child(one, "left") for one in pair)):
        return
    field = code.resolve(child(pair[0], "left"))
    names = [code.words(child(one, "right"))[-1] for one in pair]
    for one, name, other in zip(pair, names, names[::-1], strict=True):
        meant = code.field(name)
        if field and meant and other == field.name != name and meant.type == field.type:
            reason = f"`{field.name}` is set twice, and `{name}` not at all."
            if not any(code.resolve(written(node)) == meant for node in writes(code.method.body)):
                yield Finding(one, reason, [code.replace(child(one, "left"), "this", ".", name)])


RULES = [
    Rule("set-twice", ("expression_statement",), _set_twice),
    Rule("wrong-field", ("return_statement", "expression_statement"), _wrong_field),
    Rule("endless-recursion", ("method_invocation",), _endless_recursion),
    Rule("wrong-parameter", ("assignment_expression",), _wrong_parameter),
    Rule("swapped-arguments", ("method_invocation",), _swapped_arguments),
]
