"""Rewrites new Java syntax, up to version 25, into text of the same length that the grammar accepts."""

import re

_BLANKED = re.compile(
    rb"(?<=\bimport)\s+module(?=\s+\w)"
    rb"|(?:(?<=\bcase)|(?<=[(,]))\s*\bfinal(?=\s[^;{}=]{1,200}->)"
    rb"|(?<=[\w>\]])\s*+(?:@[\w.]+\s*+){1,20}(?=\.\.\.)"
    rb"|(?<=\b_)(?:\s*,\s*[\w.<>?]+\s+_\b){1,200}(?=\s*(?:->|:|when\b))"
)
_QUALIFIED_RECORD = re.compile(
    rb"(?:\bcase|\binstanceof|(?<=[(,]))\s*(?:\w+\.)+[A-Z]\w*\s*\((?=\s*(?:[)_]|[\w.<>\[\]?]+(?:\s+\w|\s*\()))"
)
_LATE_CONSTRUCTOR_CALL = re.compile(rb"([;}]\s*+(?://[^\n]{0,1000}+\s*+){0,50}+)[st](?=(?:uper|his)\s*\()")
_NOT_NEWLINE = re.compile(rb"[^\n]")


def as_spaces(data: bytes) -> bytes:
    """Replaces everything but line breaks with spaces, so that offsets and lines stay."""
    return _NOT_NEWLINE.sub(b" ", data)


def without_new_syntax(data: bytes) -> bytes:
    """Returns the text for the parser. A token's text still comes from the original file."""
    data = _BLANKED.sub(lambda found: as_spaces(found[0]), data)
    data = _QUALIFIED_RECORD.sub(lambda found: found[0].replace(b".", b"_"), data)
    return _LATE_CONSTRUCTOR_CALL.sub(rb"\1_", data)
