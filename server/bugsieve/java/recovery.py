"""Keeps one broken method from hiding the others.

After an unbalanced brace tree-sitter reads the following methods as statements of the broken one.
Indentation still tells where each ends, so the broken bodies are blanked and the file parsed again.
"""

import re

from bugsieve.java.parser import parse
from bugsieve.java.syntax import as_spaces

_HEADER = re.compile(
    rb"^([ \t]*+)(?!(?:new|return|throw|else|do|try|case|if|for|while|switch|catch)\b|synchronized\s*\()"
    rb"(?![^(\n]*\b(?:record|class)\s)[\w<@][^(){};=\n]{0,300}\((?:[^(){};]|\([^();]{0,300}\)){0,2000}+\)"
    rb"\s*(?:throws[\w\s.,]{1,500})?\{",
    re.MULTILINE,
)


def blank_broken_bodies(data: bytes) -> tuple[bytes, set[int]]:
    """Returns a copy with unparsable method bodies blanked, and the offset of each one's `{`."""
    result = bytearray(data)
    blanked: set[int] = set()
    position = 0
    while header := _HEADER.search(data, position):
        position = _end_of_body(data, header.end(), len(header[1]))
        body = data[header.end() : position]
        if not parse(b"class C { void m() {" + body + b"\n}").root_node.has_error:
            continue
        blank = as_spaces(body)
        last = max(len(body.rstrip()) - 1, 0)
        if blank:
            result[header.end() : position] = blank[:last] + b"}" + blank[last + 1 :]
            blanked.add(header.end() - 1)
    return bytes(result), blanked


def _end_of_body(data: bytes, start: int, indent: int) -> int:
    """Returns the offset after the body's closing brace, or of the next line indented like its header."""
    outdented = re.compile(rb"\n([ \t]{0,%d})(?!//)(\S)" % indent).search(data, start)
    if outdented is None:
        return len(data)
    closes = outdented[2] == b"}" and len(outdented[1]) == indent
    return outdented.end() if closes else outdented.start()
