"""Messages and format strings that lose what they are meant to show."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.diff import Hunk
from bugsieve.java.flow import is_whole_chain, operands, operator
from bugsieve.java.parser import child, parts
from bugsieve.java.scope import BOXES, PRIMITIVES, unwrap
from bugsieve.repair.rules.rule import Code, Finding, Rule, call_of

_LOGGER = re.compile(r"(?:^|[._a-z])(?:log|LOG|Log)(?:ger|GER)?(?:\(\))?$")
_BRACE_LOGGERS = ("importorg.slf4j.", "importorg.apache.logging.log4j.", "importlombok.extern.slf4j.")
_BRACES = re.compile(r"(?<!\\)\{\}")
_SPECIFIER = re.compile(r"%(\d+\$)?([-#+ 0,(<]*)\d*(?:\.\d+)?(?:[tT]?[a-zA-Z]|%)")
_VALUE_TYPES = ("String", "List", "Set", "Map", "File", "Path", "Id", "ID", "Name", "Request", "Response")
_SURELY_TEXT = (".getMessage()", ".toString()", ".getName()", ".size()", ".getId()")


def _literals(node: Node) -> list[Node]:
    """Of a string that is all literals. None of any other."""
    pieces = operands(node, "+")
    return (
        pieces
        if all(
            piece.type == "string_literal" and piece.start_point.row == piece.end_point.row
            for piece in pieces
        )
        else []
    )


def _appended(code: Code, literals: list[Node], mark: str, count: int) -> list[Hunk]:
    text = code.source.text(literals[-1])[:-1]
    space = "" if text.endswith((" ", "=", '"')) else " "
    return [code.replace(literals[-1], f'{text}{space}{" ".join([mark] * count)}"')]


def _without_last(code: Code, literals: list[Node], mark: re.Pattern[str]) -> list[Hunk]:
    holder, last = [(one, found) for one in literals for found in mark.finditer(code.source.text(one))][-1]
    return [code.replace(holder, last.string[: last.start()] + last.string[last.end() :])]


def _is_no_exception(code: Code, node: Node) -> bool:
    kind = code.type_of(node)
    is_value = kind in (*PRIMITIVES, *BOXES) or (kind.endswith(_VALUE_TYPES) and "Exception" not in kind)
    return is_value or code.text(node).endswith(_SURELY_TEXT)


def _log_arguments(code: Code, node: Node) -> Iterator[Finding]:
    receiver, _, arguments = call_of(code, node)
    if not (receiver and arguments and _LOGGER.search(code.text(receiver))):
        return
    message, *given = arguments
    if operator(message) == "+" and not given and (literals := _literals(child(message, "left"))):
        text = code.source.text(literals[-1])
        if (
            code.text(message).count("{}") == 1
            and text[:-1].rstrip().endswith("{}")
            and not _literals(message)
        ):
            yield Finding(
                node,
                "The value is appended, so the `{}` stays unfilled.",
                [code.replace(child(message, "operator"), ",")],
            )
        return
    if (
        not (literals := _literals(message))
        or not given
        or any(code.type_of(one).endswith("[]") or one.type == "array_creation_expression" for one in given)
    ):
        return
    text = "".join(code.source.text(one)[1:-1] for one in literals)
    places = len(_BRACES.findall(text))
    if not (places or any(line.startswith(_BRACE_LOGGERS) for line in code.imports)) or re.search(
        r"\{\d", text
    ):
        return
    values = len(given) - (not _is_no_exception(code, given[-1]))
    if values > places and len(re.findall("%[sd]", text)) == values - places:
        hunks = [
            code.replace(one, re.sub("%[sd]", "{}", code.source.text(one)))
            for one in literals
            if re.search("%[sd]", code.source.text(one))
        ]
        yield Finding(node, "This logger fills `{}`, not `%s`, so a value is lost.", hunks)
    elif values > places and "%" not in text:
        reason = f"The message has no `{{}}` for `{code.text(given[places])}`, which is never logged."
        yield Finding(node, reason, _appended(code, literals, "{}", values - places))
    elif places == len(given) + 1 and (len(given) > 1 or _is_no_exception(code, given[0])):
        yield Finding(
            node,
            f"The message has {places} `{{}}`, and one value fewer.",
            _without_last(code, literals, _BRACES),
        )


def _format_arguments(code: Code, node: Node) -> Iterator[Finding]:
    receiver, _, arguments = call_of(code, node)
    if not (receiver and arguments and code.text(receiver) in ("String", "System.out", "System.err")):
        return
    message, *given = arguments
    if not (literals := _literals(message)) or any(
        code.type_of(one).endswith("[]") or one.type == "array_creation_expression" for one in given
    ):
        return
    text = "".join(code.source.text(one)[1:-1] for one in literals)
    found = [one for one in _SPECIFIER.finditer(text) if one[0][-1] not in "%n"]
    if (
        any(one[1] or "<" in one[2] for one in found)
        or "{}" in text
        or "{0" in text
        or "%" in _SPECIFIER.sub("", text)
    ):
        return
    if len(given) > len(found):
        reason = f"The format has no place for `{code.text(given[len(found)])}`, which is lost."
        yield Finding(node, reason, _appended(code, literals, "%s", len(given) - len(found)))
    elif len(given) == len(found) - 1 and (len(given) != 1 or code.type_of(given[0])) and not code.is_test:
        reason = "The format has one place more than there are values, so it throws."
        yield Finding(node, reason, _without_last(code, literals, re.compile(re.escape(found[-1][0]))))
    elif len(given) == len(found) and len(literals) == 1:
        for one, value in zip(found, given, strict=True):
            if one[0] == "%d" and code.type_of(value) in ("String", "double", "float", "boolean"):
                fixed = f'"{text[: one.start()]}%s{text[one.end() :]}"'
                yield Finding(
                    node,
                    f"`%d` throws on `{code.text(value)}`, which is no integer.",
                    [code.replace(message, fixed)],
                )
                return


def _array_in_text(code: Code, node: Node) -> Iterator[Finding]:
    if not is_whole_chain(node, "+") or code.is_test:
        return
    pieces = operands(node, "+")
    if any(piece.type == "string_literal" for piece in pieces):
        for piece in pieces:
            if code.type_of(piece).count("[]") == 1 and code.type_of(piece) not in ("byte[]", "char[]"):
                call = (*code.library("java.util.Arrays"), ".", "toString", "(", *code.words(piece), ")")
                yield Finding(
                    piece,
                    f"`{code.text(piece)}` is an array, whose text is only its address.",
                    [code.replace(piece, *call)],
                )
                return


def _text_before_test(code: Code, node: Node) -> Iterator[Finding]:
    """`"size: " + list == null ? 0 : list.size()`"""
    test = child(node, "condition")
    if operator(test) in ("==", "!=") and child(test, "right").type == "null_literal":
        joined = child(test, "left")
        if operator(joined) == "+" and any(piece.type == "string_literal" for piece in operands(joined, "+")):
            last = child(node, "alternative")
            while operator(last) == "+" and any(
                unwrap(one).type == "string_literal" for one in operands(last, "+")[1:]
            ):
                last = child(last, "left")
            reason = "`+` binds first, so the whole text is tested for null, and then lost."
            yield Finding(test, reason, [code.before(parts(joined)[-1], "("), code.after(last, ")")])


_CALL = ("method_invocation",)
RULES = [
    Rule("log-arguments", _CALL, _log_arguments, "trace debug info warn error"),
    Rule("format-arguments", _CALL, _format_arguments, "format printf"),
    Rule("array-in-text", ("binary_expression",), _array_in_text, "+"),
    Rule("text-before-test", ("ternary_expression",), _text_before_test),
]
