"""The calls to the helper's probe that are put into a copy of the source. No line moves."""

from tree_sitter import Node

from bugsieve.java.flow import BLOCKS, LOOPS, statements
from bugsieve.java.parser import child, find
from bugsieve.java.source import Method
from bugsieve.workspace.edits import TextEdit

_TICK = b"bugsieve.Tick.tick();"


def _at(offset: int, data: bytes) -> TextEdit:
    return TextEdit(offset, offset, data)


def in_order(edits: list[TextEdit]) -> list[TextEdit]:
    """Sorts edits so that at one offset a loop's new brace closes before the next statement's probe."""
    return sorted(set(edits), key=lambda edit: (edit.start, not edit.data.startswith(b"}"), edit.data))


def loop_guards(method: Method) -> list[TextEdit]:
    """Returns the calls that can end a run: one in every loop, and one at the start for recursion."""
    edits = [_at(method.body.start_byte + 1, _TICK)] if method.node.type == "method_declaration" else []
    for loop in find(method.body, *LOOPS):
        body = child(loop, "body")
        edits += _at(body.start_byte, b"{" + _TICK), _at(body.end_byte, b"}/*%d*/" % loop.start_byte)
    return in_order(edits)


def probed_statements(method: Method) -> list[Node]:
    listed = (one for block in find(method.body, *BLOCKS) for one in statements(block))
    return [one for one in listed if one.type != "explicit_constructor_invocation"]


def branches(method: Method) -> list[Node]:
    """Returns the statements that are a branch or a loop's body without braces of their own."""
    holders = find(method.body, "if_statement", *LOOPS)
    found = (
        one.child_by_field_name(part) for one in holders for part in ("consequence", "alternative", "body")
    )
    return [one for one in found if one and one.type != "block"]


def branch_probe(branch: Node, number: int) -> list[TextEdit]:
    opening = _at(branch.start_byte, b"{" + coverage_probe(0, number).data)
    return [opening, _at(branch.end_byte, b"}/*probe %d*/" % number)]


def coverage_probe(offset: int, number: int) -> TextEdit:
    return _at(offset, b"bugsieve.Probe.reach(%d);" % number)
