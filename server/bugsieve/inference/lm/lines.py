"""Cuts a method's tokens into lines of one statement, whatever its author's layout."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from bugsieve.java.edits import spaced

_CONTINUATIONS = frozenset({"else", "catch", "finally", ")", ",", ";", "."})
_BEFORE_INITIALIZER = frozenset({"]", "=", "(", ","})
_BLOCK, _INITIALIZER, _PARENTHESIS = range(3)


class Line(NamedTuple):
    start: int
    """The place of its first token."""
    text: str


@lru_cache(4096)
def _text(words: tuple[str, ...]) -> str:
    text = spaced(words)
    return f"{text.removesuffix(' :')}:" if text.endswith(" :") else text


def split_lines(words: Sequence[str]) -> list[Line]:
    """Equal tokens give equal lines, so that a fix has one spelling and gets all of its probability."""
    lines, brackets, start = [], [_BLOCK], 0
    for place, word in enumerate(words):
        following = words[place + 1] if place + 1 < len(words) else ""
        ends = False
        if word == "(":
            brackets.append(_PARENTHESIS)
        elif word == "{":
            ends = brackets[-1] != _INITIALIZER and words[place - 1] not in _BEFORE_INITIALIZER
            brackets.append(_BLOCK if ends else _INITIALIZER)
        elif word in (")", "}") and len(brackets) > 1:
            ends = brackets.pop() == _BLOCK and following not in _CONTINUATIONS
        elif word == ";":
            ends = brackets[-1] == _BLOCK
        elif word == ":":
            ends = words[start] in ("case", "default") and following != "{"
        if ends or not following:
            lines.append(Line(start, _text(tuple(words[start : place + 1]))))
            start = place + 1
    return lines
