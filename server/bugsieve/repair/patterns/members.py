"""Mix-ups between the members of one class."""

from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.flow import operator
from bugsieve.java.parser import child, parts
from bugsieve.repair.patterns.rule import Code, Finding, Rule, call_of

_OPPOSITES = frozenset(
    "left right lhs rhs first second src source from start min width row old this other".split()
)
"""Such pairs are swapped on purpose, to reverse or rotate something."""


def _endless_recursion(code: Code, node: Node) -> Iterator[Finding]:
    method = code.method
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
    receiver, name, arguments = call_of(code, node)
    if receiver or len(arguments) < 2 or name == code.method.name or code.is_test:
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


RULES = [
    Rule("endless-recursion", ("method_invocation",), _endless_recursion),
    Rule("wrong-parameter", ("assignment_expression",), _wrong_parameter),
    Rule("swapped-arguments", ("method_invocation",), _swapped_arguments),
]
