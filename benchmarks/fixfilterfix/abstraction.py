"""Replaces a fix's names and literals by numbered ids, as BFP does, and keeps the idioms."""

from collections import Counter
from collections.abc import Collection, Iterator

from tree_sitter import Node

from benchmarks.fixfilterfix.bfp_format import SPELLINGS, simple_name
from bugsieve.java.parser import COMMENTS, child
from bugsieve.java.source import Method

_FIRST_NEW_ID = 500
"""Ids that only the fix has are numbered from here, so that a learner can write them as words."""
_QUALIFIED_NAMES = ("field_access", "scoped_type_identifier")
_LITERALS = {"string": "STRING", "character": "CHAR", "integer": "INT", "point": "FLOAT"}


def _qualified_name(node: Node) -> str:
    """Returns the node's text if it consists only of names and dots, else an empty string."""
    if node.type in ("identifier", "type_identifier"):
        return (node.text or b"").decode()
    names = list(map(_qualified_name, node.named_children)) if node.type in _QUALIFIED_NAMES else [""]
    return ".".join(names) if all(names) else ""


def _kind(node: Node, name: str) -> str:
    parent = node.parent
    assert parent is not None
    if parent.type == "class_literal":
        return "VAR"
    is_call, last = parent.type.startswith("method_"), name.rpartition(".")[2]
    if is_call and node == (parent.child_by_field_name("name") or parent.children[-1]):
        return "METHOD"
    is_class = (is_call or parent.type.endswith("annotation")) and last[0].isupper() and not last.isupper()
    return "TYPE" if node.type.endswith("type_identifier") or is_class else "VAR"


class Abstraction:
    def __init__(self, idioms: Collection[str]) -> None:
        self._idioms = idioms
        self._ids: dict[tuple[str, str], str] = {}
        self._counts: Counter[str] = Counter()
        self._first = 0

    def pair(self, buggy: Method, fixed: Method) -> tuple[tuple[str, ...], tuple[str, ...]]:
        before = tuple(self._words(buggy.node))
        self._counts, self._first = Counter(), _FIRST_NEW_ID
        return before, tuple(self._words(fixed.node))

    @property
    def has_new_ids(self) -> bool:
        """True if the fix needs an id that the buggy method lacks. No fix in BFP does."""
        return bool(self._counts)

    def _word(self, kind: str, text: str) -> str:
        if simple_name(text) in self._idioms:
            return simple_name(text)
        if (kind, text) not in self._ids:
            self._counts[kind] += 1
            self._ids[kind, text] = SPELLINGS[kind].format(self._first + self._counts[kind])
        return self._ids[kind, text]

    def _words(self, node: Node) -> Iterator[str]:
        children, name = node.children, _qualified_name(node)
        if node.type == "method_invocation" and (target := _qualified_name(children[0])):
            if (whole := simple_name(f"{target}.{_qualified_name(child(node, 'name'))}")) in self._idioms:
                yield whole
                children = children[-1:]
        elif name and (
            not children or simple_name(name) in self._idioms or not self._ends_in_idiom(node, name)
        ):
            yield self._word(_kind(node, name), name)
            return
        elif node.type.endswith("_literal") and (kind := _LITERALS.get(node.type.split("_")[-2])):
            yield self._word(kind, (node.text or b"").decode())
            return
        elif not children and node.type not in COMMENTS:
            yield (node.text or b"").decode()
        for inner in children:
            yield from self._words(inner)

    def _ends_in_idiom(self, node: Node, name: str) -> bool:
        return node.type == "field_access" and name.rpartition(".")[2] in self._idioms
