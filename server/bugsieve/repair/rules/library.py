"""Calls of the JDK that do something other than they seem to."""

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.flow import around, contains, statement_of
from bugsieve.java.parser import child, parts
from bugsieve.java.scope import PRIMITIVES
from bugsieve.repair.rules.code import Code, call_of, created_type
from bugsieve.repair.rules.effects import reaches
from bugsieve.repair.rules.jdk import LOCKS
from bugsieve.repair.rules.rule import Rule, Violation

_DATE_SLIPS = (
    (
        re.compile(r"Y{4}(?=\W?MM)|(?<=[Md]\W)Y{4}"),
        "`YYYY` is the year of the week, which differs around New Year.",
    ),
    (
        re.compile(r"(?<=yyyy[-/.])mm(?=[-/.]dd)|(?<=dd[-/.])mm(?=[-/.]yy)"),
        "`mm` is the minute; the month is `MM`.",
    ),
    (re.compile(r"(?<=HH:)MM(?!M|[-/.](?:dd|yy))"), "`MM` is the month; the minute is `mm`."),
    (re.compile(r"(?<=MM[-/.])DD(?!D)"), "`DD` is the day of the year; that of the month is `dd`."),
)
_QUOTED = re.compile(r"('[^']*')")
_DATE_FIELD = re.compile(r"(([a-zA-Z])\2*)")
_DOT_REPLACEMENTS = ('""', '"/"', '","', '"\\\\\\\\"', '"\\\\."', '"\\\\\\\\."', "File.separator")
"""These replace dots. Any other text may be a mask, which is meant to replace every character."""
_DOTTED_NAME = re.compile(r"class|package|version|host|domain|file|qualified", re.IGNORECASE)
_RELEASE = re.compile(r"unlock|release", re.IGNORECASE)


def _array_as_object(code: Code, node: Node) -> Iterator[Violation]:
    receiver, name, arguments = call_of(code, node)
    if receiver is None or code.named_type(receiver).count("[]") != 1:
        return
    kinds = {code.type_of(part) for part in (receiver, *arguments)}
    if any(kind.count("[]") != 1 for kind in kinds) or "Arrays" in code.words(statement_of(node) or node):
        return
    # A class that hashes the array by identity means to compare it so too.
    text, hashed = code.source.text(code.source.root), code.words(receiver)[-1]
    if name == "equals" and (f"{hashed}.hashCode()" in text or "identityHashCode" in text):
        return
    elements = {kind.removesuffix("[]") for kind in kinds}
    if name == "equals":
        is_safe = len(elements) == 1 or elements.isdisjoint(PRIMITIVES)
    else:  # bytes and chars stand for a text, which may be a secret
        is_safe = elements.isdisjoint({"byte", "char"})
    others = [word for argument in arguments for word in (",", *code.words(argument))]
    call = (*code.library("Arrays"), ".", name, "(", *code.words(receiver), *others, ")")
    yield Violation(
        node, f"An array's `{name}` ignores its elements.", [code.replace(node, *call)] if is_safe else []
    )


def _literal_as_regex(code: Code, node: Node) -> Iterator[Violation]:
    receiver, name, arguments = call_of(code, node)
    if not (receiver and arguments and code.text(arguments[0]) in ('"."', '"|"')):
        return
    mark, replacement = code.text(arguments[0])[1], code.text(arguments[-1])
    replaces_dots = replacement in _DOT_REPLACEMENTS or (
        replacement in ('"_"', '"-"') and _DOTTED_NAME.search(code.text(receiver))
    )
    if code.type_of(receiver) == "String" and (name == "split" or mark == "|" or replaces_dots):
        reason = f"`{name}` takes a regular expression, in which `{mark}` matches everywhere."
        yield Violation(arguments[0], reason, [code.replace(arguments[0], f'"\\\\{mark}"')])


def _wrong_placeholder(code: Code, node: Node) -> Iterator[Violation]:
    receiver, _, arguments = call_of(code, node)
    if len(arguments) < 2 or arguments[0].type != "string_literal":
        return
    text = code.source.text(arguments[0])
    has_specifier = re.search(r"%|\\u+0025|\\0?45", text)
    if not has_specifier and text.count("{}") == len(arguments) - 1 and code.is_class(receiver, "String"):
        reason = "`String.format` fills `%s`, not `{}`, so its arguments are lost."
        yield Violation(arguments[0], reason, [code.replace(arguments[0], text.replace("{}", "%s"))])


def _repeated_fields(pieces: list[str]) -> int:
    letters = Counter(letter for piece in pieces for _, letter in _DATE_FIELD.findall(piece))
    return letters.total() - len(letters)


def _date_pattern(code: Code, node: Node) -> Iterator[Violation]:
    arguments = parts(child(node, "arguments"))
    if not arguments or arguments[0].type != "string_literal":
        return
    pieces = _QUOTED.split(code.source.text(arguments[0]))
    fields = fixed = pieces[::2]
    reasons = []
    for slip, reason in _DATE_SLIPS:
        if any(map(slip.search, fixed)):
            reasons.append(reason)
            fixed = [slip.sub(lambda found: found[0].swapcase(), piece) for piece in fixed]
    # A pattern with the week needs `YYYY`, and one that already has the right letter means the other too.
    if not reasons or "w" in "".join(fields) or _repeated_fields(fixed) > _repeated_fields(fields):
        return
    if created_type(code, node) == "SimpleDateFormat" or code.is_class(
        call_of(code, node)[0], "DateTimeFormatter"
    ):
        pieces[::2] = fixed
        yield Violation(arguments[0], reasons[0], [code.replace(arguments[0], "".join(pieces))])


def _char_as_capacity(code: Code, node: Node) -> Iterator[Violation]:
    arguments = parts(child(node, "arguments"))
    if (
        arguments
        and arguments[0].type == "character_literal"
        and created_type(code, node) in ("StringBuilder", "StringBuffer")
    ):
        letter = code.source.text(arguments[0])[1:-1]
        text = '"\\""' if letter in ('"', "\\u0022") else f'"{letter}"'
        yield Violation(
            node, "A char is taken as the capacity, not as the text.", [code.replace(arguments[0], text)]
        )


def _may_release(code: Code, call: Node, lock: Node) -> bool:
    _, name, arguments = call_of(code, call)
    is_passed = any(code.words(lock)[-1] in code.words(argument) for argument in arguments)
    return is_passed or bool(_RELEASE.search(name)) or reaches(code, call, "unlock")


def _locked_again(code: Code, node: Node) -> Iterator[Violation]:
    lock, _, arguments = call_of(code, node)
    final = next((outer for outer in around(node) if outer.type == "finally_clause"), None)
    if not (lock and final and final.parent) or arguments or "unlock" in code.method.words:
        return
    earlier = [call for call in code.calls if call.end_byte <= final.start_byte]
    # The first lock must hold whenever the `finally` runs, so it cannot be in a branch of its own.
    statements = (statement_of(call) for call in earlier if code.same(call, node))
    is_held = any(
        one and one.parent and (contains(one.parent, final) or one.parent.parent == final.parent)
        for one in statements
    )
    if (
        is_held
        and code.may_be_instance(node, LOCKS)
        and not any(_may_release(code, call, lock) for call in code.calls)
    ):
        reason = "The `finally` takes the lock again, and nothing releases it."
        yield Violation(node, reason, [code.replace(child(node, "name"), "unlock")])


_CALL, _NEW = "method_invocation", "object_creation_expression"
RULES = [
    Rule("array-as-object", (_CALL,), _array_as_object, "equals toString"),
    Rule("literal-as-regex", (_CALL,), _literal_as_regex, "split replaceAll"),
    Rule("wrong-placeholder", (_CALL,), _wrong_placeholder, "format"),
    Rule("date-pattern", (_CALL, _NEW), _date_pattern, "ofPattern"),
    Rule("char-as-capacity", (_NEW,), _char_as_capacity),
    Rule("locked-again", (_CALL,), _locked_again, "lock"),
]
