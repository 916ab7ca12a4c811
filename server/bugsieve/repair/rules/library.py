"""Calls of the JDK that do something else than they seem to."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.flow import around
from bugsieve.java.parser import child, find, parts
from bugsieve.java.scope import type_name
from bugsieve.repair.rules.rule import Code, Finding, Rule, call_of

_DATE_SLIPS = (
    (
        re.compile(r"Y{4}(?=\W?MM)|(?<=[Md]\W)Y{4}"),
        "`YYYY` is the year of the week, which differs around New Year.",
    ),
    (
        re.compile(r"(?<=yyyy[-/.])mm(?=[-/.]dd)|(?<=dd[-/.])mm(?=[-/.]yy)"),
        "`mm` is the minute; the month is `MM`.",
    ),
    (re.compile(r"(?<=HH:)MM"), "`MM` is the month; the minute is `mm`."),
    (re.compile(r"(?<=MM[-/.])DD"), "`DD` is the day of the year; that of the month is `dd`."),
)


def _array_as_object(code: Code, node: Node) -> Iterator[Finding]:
    receiver, name, arguments = call_of(code, node)
    if name not in ("equals", "toString") or receiver is None or code.is_test:
        return
    if all(code.type_of(part).count("[]") == 1 for part in (receiver, *arguments)):
        others = [word for argument in arguments for word in (",", *code.words(argument))]
        call = (*code.library("java.util.Arrays"), ".", name, "(", *code.words(receiver), *others, ")")
        yield Finding(node, f"An array's `{name}` ignores its elements.", [code.replace(node, *call)])


def _literal_as_regex(code: Code, node: Node) -> Iterator[Finding]:
    receiver, name, arguments = call_of(code, node)
    if (
        name in ("split", "replaceAll")
        and receiver
        and arguments
        and code.text(arguments[0]) in ('"."', '"|"')
    ):
        mark = code.text(arguments[0])[1]
        masks = (
            name == "replaceAll"
            and mark == "."
            and code.text(arguments[-1]) in ('"*"', '"x"', '"X"', '" "', '"-"', '"="', '"#"')
        )
        if code.type_of(receiver) == "String" and not masks:
            reason = f"`{name}` takes a regular expression, in which `{mark}` matches everywhere."
            yield Finding(arguments[0], reason, [code.replace(arguments[0], f'"\\\\{mark}"')])


def _wrong_placeholder(code: Code, node: Node) -> Iterator[Finding]:
    receiver, name, arguments = call_of(code, node)
    if name != "format" or receiver is None or len(arguments) < 2 or arguments[0].type != "string_literal":
        return
    text = code.source.text(arguments[0])
    if code.text(receiver) == "String" and "%" not in text and text.count("{}") == len(arguments) - 1:
        reason = "`String.format` fills `%s`, not `{}`, so its arguments are lost."
        yield Finding(arguments[0], reason, [code.replace(arguments[0], text.replace("{}", "%s"))])


def _created(code: Code, node: Node) -> tuple[str, list[Node]]:
    """The class or the method that gets some arguments, and those."""
    if node.type == "method_invocation":
        return call_of(code, node)[1:]
    return type_name(code.source, child(node, "type")), parts(child(node, "arguments"))


def _date_pattern(code: Code, node: Node) -> Iterator[Finding]:
    name, arguments = _created(code, node)
    if name in ("SimpleDateFormat", "ofPattern") and arguments and arguments[0].type == "string_literal":
        fixed = text = code.source.text(arguments[0])
        reasons = [reason for slip, reason in _DATE_SLIPS if slip.search(text)]
        for slip, _ in _DATE_SLIPS:
            fixed = slip.sub(lambda found: found[0].swapcase(), fixed)
        if reasons and "w" not in text and not code.is_test:
            yield Finding(arguments[0], reasons[0], [code.replace(arguments[0], fixed)])


def _char_as_capacity(code: Code, node: Node) -> Iterator[Finding]:
    name, arguments = _created(code, node)
    if name in ("StringBuilder", "StringBuffer") and arguments and arguments[0].type == "character_literal":
        letter = code.source.text(arguments[0])[1:-1]
        text = '"\\""' if letter == '"' else f'"{letter}"'
        yield Finding(
            node, "A char is taken as the capacity, not as the text.", [code.replace(arguments[0], text)]
        )


def _locked_again(code: Code, node: Node) -> Iterator[Finding]:
    lock, name, _ = call_of(code, node)
    final = next((n for n in around(node) if n.type == "finally_clause"), None) if name == "lock" else None
    if lock and final and final.parent and "unlock" not in code.method.words:
        earlier = (
            call for call in find(code.method.body, "method_invocation") if call.end_byte <= final.start_byte
        )
        if any(code.same(call, node) for call in earlier):
            reason = "The `finally` takes the lock again, and nothing releases it."
            yield Finding(node, reason, [code.replace(child(node, "name"), "unlock")])


_CALL, _NEW = "method_invocation", "object_creation_expression"
RULES = [
    Rule("array-as-object", (_CALL,), _array_as_object, "equals toString"),
    Rule("literal-as-regex", (_CALL,), _literal_as_regex, "split replaceAll"),
    Rule("wrong-placeholder", (_CALL,), _wrong_placeholder, "format"),
    Rule("date-pattern", (_CALL, _NEW), _date_pattern, "ofPattern"),
    Rule("char-as-capacity", (_NEW,), _char_as_capacity),
    Rule("locked-again", (_CALL,), _locked_again, "lock"),
]
