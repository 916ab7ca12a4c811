"""Recognizes the loggers that fill `{}` placeholders: those of SLF4J and Log4j 2."""

import re
from enum import Enum, auto

from tree_sitter import Node

from bugsieve.repair.rules.code import Code, call_of

_LOGGER_NAME = re.compile(r"(?:(?:^|[._])(?:log|LOG|Log)|[a-z]Log)(?:ger|GER)?(?:\(\))?$")
_SLF4J = re.compile(r"\b(?:org|lombok\.extern)\.slf4j\.")
_LOG4J2 = re.compile(r"\borg\.apache\.logging\.log4j\.|\blombok\.extern\.log4j\.Log4j2")
_LOGGER_IMPORT = re.compile(
    r"\.(?:Log|Logger|\w*Log4j|CommonsLog|JBossLog|Flogger|CustomLog|logging\.\*|log4j\.\*)$"
)


class Placeholders(Enum):
    BRACES = auto()
    """It surely fills `{}`."""
    UNKNOWN = auto()
    """The file does not show which logger it is, so only a `{}` in the message says what it fills."""
    OTHER = auto()


def is_named_as_logger(code: Code, receiver: Node) -> bool:
    return bool(_LOGGER_NAME.search(code.text(receiver)))


def _log4j_placeholders(code: Code, receiver: Node) -> Placeholders:
    """A Log4j 2 logger fills `%s` instead if it is a formatter logger, or has such a message factory."""
    declared = code.resolve(receiver)
    factories = [call_of(code, value) for value in code.assigned_values(declared)] if declared else []
    if factories and all(name == "getLogger" and len(given) < 2 for _, name, given in factories):
        is_plain = not any(
            "Factory" in code.text(one)
            for _, _, given in factories
            for one in given
            if one.type != "class_literal"
        )
        return Placeholders.BRACES if is_plain else Placeholders.OTHER
    has_formatter = code.source.mentions(b"getFormatterLogger|MessageFactory")
    return Placeholders.OTHER if has_formatter else Placeholders.UNKNOWN


def placeholders_of(code: Code, call: Node) -> Placeholders:
    receiver = call.child_by_field_name("object")
    if receiver is None or not is_named_as_logger(code, receiver):
        return Placeholders.OTHER
    kind = code.type_of(receiver) or (code.text(receiver) if code.looks_like_class(receiver) else "")
    if kind and code.types.declaration(kind):
        return Placeholders.OTHER
    imported = code.types.qualified(kind) if kind else ""
    origins = [imported] if imported else code.types.imports
    if any(_LOGGER_IMPORT.search(one) and not (_SLF4J.search(one) or _LOG4J2.search(one)) for one in origins):
        return Placeholders.OTHER
    if any(map(_LOG4J2.search, origins)):
        return _log4j_placeholders(code, receiver)
    if any(map(_SLF4J.search, origins)) and (kind == "Logger" or not kind):
        return Placeholders.BRACES
    return (
        Placeholders.OTHER
        if imported or kind not in ("", "Logger") or code.declarations(call)
        else Placeholders.UNKNOWN
    )
