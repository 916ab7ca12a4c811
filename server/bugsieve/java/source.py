"""A Java file as bytes, with its methods and their tokens."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from tree_sitter import Node

from bugsieve.errors import InputError
from bugsieve.java.parser import child, decode, find, is_deeper_than, leaves, parsable, parse
from bugsieve.java.recovery import blank_broken_bodies
from bugsieve.java.syntax import without_new_syntax

MAX_SOURCE_BYTES, MAX_DEPTH = 4 << 20, 2000
METHOD_KINDS = ("method_declaration", "constructor_declaration", "compact_constructor_declaration")
NEWLINE = re.compile(rb"\r\n|\r|\n")
_OPENING = b"class C {"


class Token(NamedTuple):
    text: str
    kind: str
    start: int
    end: int


class Source:
    """Offsets count bytes of `data`, which is never re-encoded. Lines start at 1."""

    def __init__(self, data: bytes, recover: bool = True) -> None:
        if len(data) > MAX_SOURCE_BYTES:
            raise InputError(f"larger than {MAX_SOURCE_BYTES >> 20} MB")
        if b"\0" in data[:64]:
            raise InputError("binary or UTF-16; save it as UTF-8")
        self.data = data
        readable = parsable(data)
        self.root = parse(readable).root_node
        if self.root.has_error and (older := without_new_syntax(readable)) != readable:
            self.root = parse(readable := older).root_node
        if is_deeper_than(self.root, MAX_DEPTH):
            raise InputError(f"nested over {MAX_DEPTH:,} levels deep")
        self.blanked: set[int] = set()
        self.memo: dict[object, Any] = {}
        """What other modules work out once for the whole file."""
        if recover and self.root.has_error:
            self._recover(readable)

    def _recover(self, readable: bytes) -> None:
        mended, blanked = blank_broken_bodies(readable)
        if blanked:
            before = self.root, self.blanked
            sound = sum(not method.broken for method in self._methods())
            self.root, self.blanked = parse(mended).root_node, blanked
            if sum(not method.broken for method in self._methods()) < sound:  # the layout misled us
                self.root, self.blanked = before

    def _methods(self) -> list["Method"]:
        nodes = find(self.root, *METHOD_KINDS)
        return [Method(self, node) for node in nodes if node.child_by_field_name("body")]

    @cached_property
    def methods(self) -> list["Method"]:
        """Every method and constructor with a body, in source order, those of inner classes too."""
        return self._methods()

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in NEWLINE.finditer(self.data))]

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def line_start(self, offset: int) -> int:
        return self.line_starts[self.line_of(offset) - 1]

    def text(self, node: Node) -> str:
        return decode(self.data[node.start_byte : node.end_byte])

    def words(self, node: Node) -> tuple[str, ...]:
        """The texts of a node's tokens: equal for code that differs only in layout and comments."""
        return tuple(self.text(leaf) for leaf in leaves(node))

    def method_on_line(self, line: int) -> "Method | None":
        """The innermost method that holds the line."""
        holders = [m for m in self.methods if self.line_of(m.start) <= line <= self.line_of(m.end)]
        return min(holders, key=lambda method: method.end - method.start, default=None)

    def method_at(self, offset: int) -> "Method | None":
        """The innermost method that holds the offset."""
        return next((m for m in reversed(self.methods) if m.start <= offset <= m.end), None)


@dataclass(frozen=True, eq=False)
class Method:
    """From the first annotation or modifier to the closing brace."""

    source: Source
    node: Node

    @property
    def start(self) -> int:
        return self.node.start_byte

    @property
    def end(self) -> int:
        return self.node.end_byte

    @property
    def data(self) -> bytes:
        return self.source.data[self.start : self.end]

    @property
    def lead(self) -> bytes:
        """What stands before the method on its first line."""
        return self.source.data[self.source.line_start(self.start) : self.start]

    def file_with(self, text: bytes) -> bytes:
        """The file, with this in the method's place."""
        return self.source.data[: self.start] + text + self.source.data[self.end :]

    @property
    def name_node(self) -> Node:
        return child(self.node, "name")

    @property
    def name(self) -> str:
        return self.source.text(self.name_node)

    @property
    def signature(self) -> tuple[str, ...]:
        """The tokens of the name and the parameters."""
        parameters = self.node.child_by_field_name("parameters")
        return (self.name, *(self.source.words(parameters) if parameters else ()))

    @property
    def line(self) -> int:
        """The line of the method's name."""
        return self.name_node.start_point.row + 1

    @property
    def body(self) -> Node:
        return child(self.node, "body")

    @property
    def broken(self) -> bool:
        return self.node.has_error or any(self.start <= at < self.end for at in self.source.blanked)

    @cached_property
    def tokens(self) -> list[Token]:
        text = self.source.text
        return [Token(text(leaf), leaf.type, leaf.start_byte, leaf.end_byte) for leaf in leaves(self.node)]

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(token.text for token in self.tokens)


def detach(data: bytes) -> Method | None:
    """A method's text, parsed on its own."""
    source = Source(_OPENING + data + b"\n}", recover=False)
    method = None if source.root.has_error else next(iter(source.methods), None)
    return (
        method
        if method and (method.start, method.end) == (len(_OPENING), len(_OPENING) + len(data))
        else None
    )
