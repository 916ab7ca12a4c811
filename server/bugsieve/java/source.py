"""A Java file as bytes, with its methods and their tokens."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from tree_sitter import Node

from bugsieve.errors import InputError
from bugsieve.java.parser import ancestors, child, decode, find, is_deeper_than, leaves, parsable, parse
from bugsieve.java.recovery import blank_broken_bodies
from bugsieve.java.syntax import without_new_syntax

MAX_SOURCE_MB = 4
MAX_SOURCE_BYTES = MAX_SOURCE_MB * 1024 * 1024
MAX_DEPTH = 2000
METHOD_KINDS = ("method_declaration", "constructor_declaration", "compact_constructor_declaration")
NEWLINE = re.compile(rb"\r\n|\r|\n")
_FIELD_KINDS = ("field_declaration", "constant_declaration")
_TYPE_BODIES = ("class_body", "enum_body_declarations")


class Token(NamedTuple):
    text: str
    kind: str
    start: int
    end: int


class Source:
    """Offsets count bytes of `data`, which is never re-encoded. Lines start at 1."""

    def __init__(self, data: bytes, recover: bool = True, path: Path | None = None) -> None:
        if len(data) > MAX_SOURCE_BYTES:
            raise InputError(f"larger than {MAX_SOURCE_MB} MB")
        if b"\0" in data[:64]:
            raise InputError("binary or UTF-16; save it as UTF-8")
        self.data = data
        self.path = path
        """Where the file is saved, if that is known. It leads to the other classes of its package."""
        readable = parsable(data)
        self.root = parse(readable).root_node
        if self.root.has_error and (older := without_new_syntax(readable)) != readable:
            self.root = parse(readable := older).root_node
        if is_deeper_than(self.root, MAX_DEPTH):
            raise InputError(f"nested over {MAX_DEPTH:,} levels deep")
        self.blanked: set[int] = set()
        self.memo: dict[object, Any] = {}
        """A cache for what other modules compute once for the whole file."""
        if recover and self.root.has_error:
            self._recover(readable)

    def _recover(self, readable: bytes) -> None:
        repaired, blanked = blank_broken_bodies(readable)
        if blanked:
            before = self.root, self.blanked
            parsed = sum(not method.broken for method in self._methods())
            self.root, self.blanked = parse(repaired).root_node, blanked
            if sum(not method.broken for method in self._methods()) < parsed:  # the indentation misled us
                self.root, self.blanked = before

    def _methods(self, nodes: list[Node] | None = None) -> list["Method"]:
        declared = (node for node in nodes or find(self.root, *METHOD_KINDS) if node.type in METHOD_KINDS)
        return [Method(self, node) for node in declared if node.child_by_field_name("body")]

    @cached_property
    def _members(self) -> list[Node]:
        """One pass over the file serves both its methods and its initializers."""
        kinds = *METHOD_KINDS, *_FIELD_KINDS, "enum_constant", "static_initializer", *_TYPE_BODIES
        return find(self.root, *kinds)

    @cached_property
    def methods(self) -> list["Method"]:
        """Every method and constructor with a body, in source order, those of inner classes too."""
        return self._methods(self._members)

    @cached_property
    def initializers(self) -> list["Initializer"]:
        """The code outside methods, in source order."""
        nodes = self._members
        blocks = [one for node in nodes if node.type in _TYPE_BODIES for one in node.children]
        found = [node for node in nodes if _initializes(node)] + [n for n in blocks if n.type == "block"]
        return sorted((Initializer(self, node) for node in found), key=lambda one: one.start)

    @cached_property
    def methods_and_initializers(self) -> list["Method"]:
        """All the code that can run, in source order."""
        return sorted([*self.methods, *self.initializers], key=lambda one: one.start)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in NEWLINE.finditer(self.data))]

    def mentions(self, pattern: bytes) -> bool:
        """Returns True if a regular expression matches anywhere in the file. Each is searched for once."""
        if pattern not in self.memo:
            self.memo[pattern] = re.search(pattern, self.data)
        return self.memo[pattern] is not None

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def line_start(self, offset: int) -> int:
        return self.line_starts[self.line_of(offset) - 1]

    def text(self, node: Node) -> str:
        return decode(self.data[node.start_byte : node.end_byte])

    def words(self, node: Node) -> tuple[str, ...]:
        """Returns the texts of a node's tokens, which ignore layout and comments."""
        return tuple(self.text(leaf) for leaf in leaves(node))

    def method_on_line(self, line: int) -> "Method | None":
        """Returns the innermost method that contains the line."""
        holders = [m for m in self.methods if self.line_of(m.start) <= line <= self.line_of(m.end)]
        return min(holders, key=lambda method: method.end - method.start, default=None)

    def method_at(self, offset: int) -> "Method | None":
        """Returns the innermost method that contains the offset."""
        return next((m for m in reversed(self.methods) if m.start <= offset <= m.end), None)


@dataclass(frozen=True, eq=False)
class Method:
    """A method or a constructor, from its first annotation or modifier to its closing brace."""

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
        """The text before the method on its first line."""
        return self.source.data[self.source.line_start(self.start) : self.start]

    def file_with(self, text: bytes) -> bytes:
        """Returns the file's content with `text` in place of the method."""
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


@dataclass(frozen=True, eq=False)
class Initializer(Method):
    """A field with a value, an enum constant with arguments, or an initializer block.

    It is checked and edited like a method without parameters, whose body is the whole declaration.
    """

    @property
    def name_node(self) -> Node:
        named = self.node.child_by_field_name("declarator") or self.node
        return named.child_by_field_name("name") or self.node.children[0]

    @property
    def name(self) -> str:
        names = {"static_initializer": "static initializer", "block": "initializer"}
        return names.get(self.node.type) or super().name

    @property
    def body(self) -> Node:
        return self.node.children[-1] if self.node.type == "static_initializer" else self.node

    @property
    def broken(self) -> bool:
        # After a syntax error, the parser may take a method's locals for fields.
        return super().broken or any(node.is_error for node in ancestors(self.node))


def _initializes(node: Node) -> bool:
    if node.type in _FIELD_KINDS:
        return any(one.child_by_field_name("value") for one in node.children_by_field_name("declarator"))
    if node.type == "enum_constant":
        return node.child_by_field_name("arguments") is not None
    return node.type == "static_initializer"


def detach(data: bytes, like: Method | None = None) -> Method | None:
    """Parses a method's text on its own, or an initializer's if `like` is one. Returns None if it fails."""
    opening = b"enum C {" if like and like.node.type == "enum_constant" else b"class C {"
    source = Source(opening + data + b"\n}", recover=False)
    if source.root.has_error:
        return None
    method = next(iter(source.initializers if isinstance(like, Initializer) else source.methods), None)
    is_whole = method and (method.start, method.end) == (len(opening), len(opening) + len(data))
    return method if is_whole else None
