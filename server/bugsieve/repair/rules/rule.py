"""What a rule is, and the pieces that rules build their fixes from."""

import itertools
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from bugsieve.java.diff import Hunk
from bugsieve.java.flow import writes, written
from bugsieve.java.parser import child, parts
from bugsieve.java.scope import Declared, Scope, unwrap

_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


class Finding(NamedTuple):
    node: Node
    """The code that is wrong."""
    reason: str
    hunks: list[Hunk]


class Code(Scope):
    """A method as the rules see it."""

    @property
    def is_test(self) -> bool:
        """A test does odd things on purpose."""
        head = self.source.data[self.method.start : self.method.name_node.end_byte]
        return self.method.name.startswith("test") or b"Test" in head

    def library(self, qualified: str) -> list[str]:
        """The tokens that name a class of the JDK here."""
        package, _, name = qualified.rpartition(".")
        imported = f"import{qualified};" in self.imports or f"import{package}.*;" in self.imports
        return [name] if imported else qualified.replace(".", " . ").split()

    def text(self, node: Node) -> str:
        return " ".join(self.source.text(node).split())

    def words(self, node: Node) -> tuple[str, ...]:
        return self.source.words(unwrap(node))

    def same(self, first: Node, second: Node) -> bool:
        """The same tokens, or the same field with and without `this`."""
        first, second = unwrap(first), unwrap(second)
        if {first.type, second.type} == {"identifier", "field_access"}:
            return (declared := self.resolve(first)) is not None and declared == self.resolve(second)
        return first.type == second.type and self.words(first) == self.words(second)

    def changes(self, variable: Node, start: int, end: int) -> bool:
        """Whether a variable is written between two offsets."""
        between = (
            node for node in writes(self.method.node) if start <= node.start_byte and node.end_byte <= end
        )
        return any(self.same(written(node), variable) for node in between)

    def is_unused(self, variable: Declared) -> bool:
        """Whether a parameter's or a local's name stands in its declaration alone."""
        words = self.method.words
        return sum(word == variable.name and before != "." for before, word in itertools.pairwise(words)) == 1

    def _place(self, offset: int) -> int:
        return bisect_left(self.method.tokens, offset, key=lambda token: token.start)

    def replace(self, node: Node, *words: str) -> Hunk:
        return Hunk(self._place(node.start_byte), self._place(node.end_byte), words)

    def before(self, node: Node, *words: str) -> Hunk:
        return Hunk(self._place(node.start_byte), self._place(node.start_byte), words)

    def after(self, node: Node, *words: str) -> Hunk:
        return Hunk(self._place(node.end_byte), self._place(node.end_byte), words)


class Rule(NamedTuple):
    name: str
    kinds: tuple[str, ...]
    """The kinds of node that it looks at."""
    look: Callable[[Code, Node], Iterator[Finding]]
    """Several findings for one node are alternatives, the likeliest first."""
    keys: str = ""
    """If there are any, it looks only at calls with one of these names and at these operators."""


class Comparison(NamedTuple):
    left: Node
    sign: str
    right: Node


def readings(condition: Node, holds: bool = True) -> list[Comparison]:
    """What a comparison says if it holds, or if it does not, from the left and from the right."""
    sign = child(condition, "operator").type if condition.type == "binary_expression" else ""
    if sign not in _NEGATED:
        return []
    left, right = map(unwrap, parts(condition))
    sign = sign if holds else _NEGATED[sign]
    return [Comparison(left, sign, right), Comparison(right, _MIRRORED[sign], left)]


def negated(sign: str) -> str:
    return _NEGATED[sign]


def call_of(code: Code, node: Node) -> tuple[Node | None, str, list[Node]]:
    """A call's receiver, name and arguments. Any other node has no name."""
    if node.type != "method_invocation":
        return None, "", []
    return node.child_by_field_name("object"), code.text(child(node, "name")), parts(child(node, "arguments"))


def is_plain(code: Code, node: Node) -> bool:
    """Whether an expression evidently gives the same value twice, and does nothing else."""
    words = code.words(node)
    calls = (name for name, after in itertools.pairwise(words) if after == "(" and name.isidentifier())
    getters = all(
        name.startswith(("get", "is", "length", "size", "equals")) and not name.startswith("getAnd")
        for name in calls
    )
    return getters and {"++", "--", "=", "+=", "-=", "new"}.isdisjoint(words)
