"""Builds hunks from the nodes of a method."""

from bisect import bisect_left

from tree_sitter import Node

from bugsieve.java.diff import Hunk
from bugsieve.java.scope import Scope, unwrap


class HunkBuilder(Scope):
    def text(self, node: Node) -> str:
        """Returns a node's text on one line."""
        return " ".join(self.source.text(node).split())

    def words(self, node: Node) -> tuple[str, ...]:
        """Returns a node's tokens, without the parentheses around it."""
        return self.source.words(unwrap(node))

    def _place(self, offset: int) -> int:
        return bisect_left(self.method.tokens, offset, key=lambda token: token.start)

    def replace(self, node: Node, *words: str) -> Hunk:
        return Hunk(self._place(node.start_byte), self._place(node.end_byte), words)

    def before(self, node: Node, *words: str) -> Hunk:
        return Hunk(self._place(node.start_byte), self._place(node.start_byte), words)

    def after(self, node: Node, *words: str) -> Hunk:
        return Hunk(self._place(node.end_byte), self._place(node.end_byte), words)
