"""Messages and format strings that lose what they are meant to show."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.diff import Hunk
from bugsieve.java.flow import is_whole_chain, operands, operator
from bugsieve.java.parser import ancestors, child, parts
from bugsieve.java.scope import PRIMITIVES, unwrap
from bugsieve.repair.rules.code import Code, call_of
from bugsieve.repair.rules.exceptions import is_throwable
from bugsieve.repair.rules.loggers import Placeholders, placeholders_of
from bugsieve.repair.rules.numeric import target_type
from bugsieve.repair.rules.rule import Rule, Violation, null_tested, replace_operator

_PRINTF_PLACE = re.compile(r"%[sd]\b")
_SPECIFIER = re.compile(r"%(\d+\$)?([-#+ 0,(<]*)\d*(?:\.\d+)?(?:[tT]?[a-zA-Z]|%)")
_ENDING = re.compile(r'(?:(?<!%)%n|(?<!\\)\\[rn]){0,50}"$')
"""The line breaks at the end of a literal, and its closing quote."""
_NUMERIC_ESCAPE = re.compile(r"\\[u0-7]")
_STRUCTURED_ARGUMENTS = frozenset({"kv", "keyValue", "v", "value", "entries", "fields"})
"""Logstash writes these as fields of the record, so they need no place in the message."""
_PLAIN_RESULTS = (".getMessage()", ".toString()", ".getName()", ".size()", ".getId()")


def _literals(node: Node) -> list[Node]:
    """Returns the pieces of a string that is made of one-line literals alone, and otherwise none."""
    pieces = operands(node, "+")
    are_literals = all(
        one.type == "string_literal" and one.start_point.row == one.end_point.row for one in pieces
    )
    return pieces if are_literals else []


def _content(code: Code, literals: list[Node]) -> str:
    return "".join(code.source.text(one)[1:-1] for one in literals)


def _split_ending(code: Code, literal: Node) -> tuple[str, str]:
    text = code.source.text(literal)
    ending = _ENDING.search(text, 1)
    assert ending
    return text[: ending.start()], ending[0]


def _add_places(code: Code, literals: list[Node], mark: str, count: int) -> list[Hunk]:
    text, ending = _split_ending(code, literals[-1])
    space = "" if text.endswith((" ", "=", '"')) else " "
    return [code.replace(literals[-1], f"{text}{space}{' '.join([mark] * count)}{ending}")]


def _remove_place(code: Code, literals: list[Node], mark: str) -> list[Hunk]:
    """Only a place at the very end can go. One inside the text needs its value."""
    text, ending = _split_ending(code, literals[-1])
    return [code.replace(literals[-1], text.removesuffix(mark) + ending)] if text.endswith(mark) else []


def _is_array(code: Code, node: Node) -> bool:
    kinds = [code.type_of(node), *(one.type for one in code.declarations(node))]
    return (
        node.type == "array_creation_expression"
        or call_of(code, node)[1] == "toArray"
        or any(one.endswith("[]") for one in kinds)
    )


def _is_plain_value(code: Code, node: Node) -> bool:
    """Returns True if an argument is evidently neither an exception nor an array."""
    if kind := code.type_of(node):
        return kind in PRIMITIVES or is_throwable(code, kind) is False
    return code.text(node).endswith(_PLAIN_RESULTS)


def _appended_value(code: Code, node: Node, message: Node) -> Iterator[Violation]:
    """`log.info("got {}" + name)`"""
    literals, value = _literals(child(message, "left")), child(message, "right")
    text = _content(code, literals)
    if text.count("{}") == 1 and text.rstrip().endswith("{}") and "\\{" not in text and not _literals(value):
        # As an argument, an exception or an array would be treated in another way.
        kind = code.type_of(value)
        is_special = _is_array(code, value) or (kind and is_throwable(code, kind)) or kind == "null"
        hunks = [] if is_special else [replace_operator(code, message, ",")]
        yield Violation(node, "The value is appended, so the `{}` stays unfilled.", hunks)


def _miscounted_braces(
    code: Code, node: Node, literals: list[Node], given: list[Node]
) -> Iterator[Violation]:
    text = _content(code, literals)
    places = text.count("{}")
    if re.search(r"\{\d|\\\{", text) or (places == len(given)):
        return
    # A logger prints the trace of an exception that comes last, and needs no place for it.
    values = len(given) if _is_plain_value(code, given[-1]) else len(given) - 1
    if values > places and len(_PRINTF_PLACE.findall(text)) == values - places:
        texts = ((one, code.source.text(one)) for one in literals)
        hunks = [
            code.replace(one, _PRINTF_PLACE.sub("{}", old)) for one, old in texts if _PRINTF_PLACE.search(old)
        ]
        yield Violation(node, "This logger fills `{}`, not `%s`, so a value is lost.", hunks)
    elif values > places and "%" not in text:
        reason = f"The message has no `{{}}` for `{code.text(given[places])}`, which is never logged."
        has_misspelt_place = text.count("{") > places
        yield Violation(
            node, reason, [] if has_misspelt_place else _add_places(code, literals, "{}", values - places)
        )
    elif places == len(given) + 1 and (len(given) > 1 or values == 1):
        yield Violation(
            node,
            f"The message has {places} `{{}}`, and one value fewer.",
            _remove_place(code, literals, "{}"),
        )


def _log_arguments(code: Code, node: Node) -> Iterator[Violation]:
    _, _, arguments = call_of(code, node)
    if not arguments:
        return
    message, *given = arguments
    findings = []
    if not given and message.type == "binary_expression" and operator(message) == "+":
        findings = list(_appended_value(code, node, message))
    elif given and (literals := _literals(message)):
        findings = list(_miscounted_braces(code, node, literals, given))
    is_structured = any(call_of(code, one)[1] in _STRUCTURED_ARGUMENTS for one in given)
    if findings and not is_structured and not any(_is_array(code, one) for one in given[-1:]):
        style = placeholders_of(code, node)
        if style is Placeholders.BRACES or (style is Placeholders.UNKNOWN and "{}" in code.text(message)):
            yield from findings


def _is_jdk_formatter(code: Code, receiver: Node | None) -> bool:
    if receiver and receiver.type == "field_access" and code.text(child(receiver, "field")) in ("out", "err"):
        return code.is_class(child(receiver, "object"), "System")
    return code.is_class(receiver, "String")


def _format_arguments(code: Code, node: Node) -> Iterator[Violation]:
    receiver, _, arguments = call_of(code, node)
    if not arguments or not (literals := _literals(arguments[0])) or not _is_jdk_formatter(code, receiver):
        return
    message, *given = arguments
    text = _content(code, literals)
    found = [one for one in _SPECIFIER.finditer(text) if one[0][-1] not in "%n"]
    is_unusual = any(one[1] or "<" in one[2] for one in found) or "%" in _SPECIFIER.sub("", text)
    if is_unusual or "{}" in text or "{0" in text or _NUMERIC_ESCAPE.search(text):
        return
    if len(given) != len(found) and any(_is_array(code, one) for one in given):
        return
    if len(given) > len(found):
        reason = f"The format has no place for `{code.text(given[len(found)])}`, which is lost."
        yield Violation(node, reason, _add_places(code, literals, "%s", len(given) - len(found)))
    elif len(given) == len(found) - 1 and (len(given) != 1 or code.type_of(given[0])):
        reason = "The format has one place more than there are values, so it throws."
        yield Violation(
            node, reason, [] if " " in found[-1][0] else _remove_place(code, literals, found[-1][0])
        )
    elif len(given) == len(found) and len(literals) == 1:
        for one, value in zip(found, given, strict=True):
            if one[0] == "%d" and code.type_of(value) in ("String", "double", "float", "boolean"):
                fixed = f'"{text[: one.start()]}%s{text[one.end() :]}"'
                reason = f"`%d` throws on `{code.text(value)}`, which is no integer."
                yield Violation(node, reason, [code.replace(message, fixed)])
                return


def _array_in_text(code: Code, node: Node) -> Iterator[Violation]:
    if not is_whole_chain(node, "+"):
        return
    if operator(next(one for one in ancestors(node) if one.type != "parenthesized_expression")) == "+":
        return  # the outer chain's operands include these
    pieces = operands(node, "+")
    if not any(piece.type == "string_literal" for piece in pieces):
        return
    kinds = ((piece, code.named_type(piece)) for piece in pieces)
    arrays = [piece for piece, kind in kinds if kind.count("[]") == 1 and kind not in ("byte[]", "char[]")]
    if arrays:
        call = (*code.library("Arrays"), ".", "toString", "(")
        hunks = [code.replace(one, *call, *code.words(one), ")") for one in arrays]
        yield Violation(
            arrays[0], f"`{code.text(arrays[0])}` is an array, whose text is only its address.", hunks
        )


def _takes_text(code: Code, ternary: Node) -> bool:
    """Returns True if the code around a conditional expression would take a `String` in its place."""
    if wanted := target_type(code, ternary):
        return wanted in ("String", "Object", "CharSequence")
    call = ternary.parent.parent if ternary.parent and ternary.parent.type == "argument_list" else None
    is_printed = call is not None and call_of(code, call)[1].startswith(("print", "append"))
    return is_printed or any(code.type_of(branch) == "String" for branch in parts(ternary)[1:])


def _text_before_test(code: Code, node: Node) -> Iterator[Violation]:
    """`"size: " + list == null ? 0 : list.size()`"""
    test = child(node, "condition")
    if test.type != "binary_expression" or not null_tested(test, "==", "!="):
        return
    joined = child(test, "left")
    if operator(joined) != "+" or not any(piece.type == "string_literal" for piece in operands(joined, "+")):
        return
    # Text after the second value belongs to the whole message, unless that value is a text of its own.
    last, tested = child(node, "alternative"), parts(joined)[-1]
    while (
        operator(last) == "+"
        and operands(last, "+")[0].type != "string_literal"
        and any(unwrap(one).type == "string_literal" for one in operands(last, "+"))
    ):
        last = child(last, "left")
    is_nullable = not tested.type.endswith("literal") and code.type_of(tested) not in PRIMITIVES
    compiles = is_nullable and _takes_text(code, node)
    reason = "`+` binds first, so the whole text is tested for null, and then lost."
    yield Violation(test, reason, [code.before(tested, "("), code.after(last, ")")] if compiles else [])


_CALL = ("method_invocation",)
RULES = [
    Rule("log-arguments", _CALL, _log_arguments, "trace debug info warn error"),
    Rule("format-arguments", _CALL, _format_arguments, "format printf"),
    Rule("array-in-text", ("binary_expression",), _array_in_text, "+"),
    Rule("text-before-test", ("ternary_expression",), _text_before_test),
]
