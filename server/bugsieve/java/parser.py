"""Parses Java with tree-sitter, and has small helpers for walking the tree."""

import re
import threading
from collections.abc import Iterator
from functools import cache

import tree_sitter_java
from tree_sitter import Language, Node, Parser, Query, QueryCursor, Tree

JAVA = Language(tree_sitter_java.language())
COMMENTS = frozenset({"line_comment", "block_comment"})
KEYWORDS = frozenset(
    "abstract assert boolean break byte case catch char class continue default do double else enum "
    "extends false final finally float for if implements instanceof int interface long native new null "
    "private protected public return short static super switch synchronized this throw throws transient "
    "true try void volatile while".split()
)


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.parser = Parser(JAVA)
        self.parents: dict[Node, Node] = {}
        """tree-sitter finds a parent by descending from the root, which is slow in a deep tree."""


_local = _ThreadState()
_MAX_CACHED_PARENTS = 20_000
_UNDECODABLE = re.compile("[\udc80-\udcff]")
_LONE_CR = re.compile(rb"\r(?!\n)")


def decode(data: bytes) -> str:
    """Decodes bytes losslessly: `encode` gives the same bytes back, whatever their encoding."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def parsable(data: bytes) -> bytes:
    """Returns a copy with the same offsets that tree-sitter can read: it knows only UTF-8, LF and CRLF."""
    if not data.isascii():
        data = _UNDECODABLE.sub("_", decode(data)).encode()
    return _LONE_CR.sub(b"\n", data) if b"\r" in data else data


def parse(data: bytes) -> Tree:
    _local.parents.clear()  # a cached node keeps its whole tree in memory
    return _local.parser.parse(data)


@cache
def _query(kinds: tuple[str, ...]) -> Query:
    return Query(JAVA, "[" + " ".join(f"({kind})" for kind in kinds) + "] @node")


def find(root: Node, *kinds: str) -> list[Node]:
    """Returns the nodes of these kinds at or below `root`, in source order, outer before inner."""
    found = QueryCursor(_query(kinds)).captures(root).get("node", [])
    return sorted(found, key=lambda node: (node.start_byte, -node.end_byte))


def is_deeper_than(root: Node, levels: int) -> bool:
    """Returns True if the tree is deeper than `levels`, by a quick estimate.

    It enters only nodes with more than `levels` descendants, so it may pass a tree that is up to twice as
    deep.
    """
    large = [root]
    for _ in range(levels):
        if not (
            large := [inner for node in large for inner in node.children if inner.descendant_count > levels]
        ):
            return False
    return True


def ancestors(node: Node) -> Iterator[Node]:
    """Yields the nodes around a node, innermost first."""
    parents = _local.parents
    if len(parents) > _MAX_CACHED_PARENTS:
        parents.clear()
    while True:
        if (parent := parents.get(node)) is None and (parent := node.parent) is None:
            return
        parents[node] = parent
        yield parent
        node = parent


def parent_in_chain(node: Node) -> Node | None:
    """Returns `node.parent`, in constant time when called on each link of a chain from the outside in."""
    _local.parents.update(dict.fromkeys(node.named_children, node))
    return next(ancestors(node), None)


def parts(node: Node) -> list[Node]:
    """Returns the named children, without comments."""
    return [child for child in node.named_children if child.type not in COMMENTS]


def child(node: Node, field: str) -> Node:
    """Returns a field that the grammar guarantees in a node without errors."""
    found = node.child_by_field_name(field)
    assert found is not None, f"{node.type} has no {field}"
    return found


def leaves(root: Node) -> Iterator[Node]:
    """Yields the tokens below `root`. A string literal is one token, and comments are skipped."""
    stack = [root]
    while stack:
        node = stack.pop()
        if node.child_count and node.type != "string_literal":
            stack.extend(reversed(node.children))
        elif node.type not in COMMENTS and node.end_byte > node.start_byte:
            yield node
