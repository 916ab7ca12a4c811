"""Puts many candidates into one class as copies of their method, since one compilation serves them all."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from bugsieve.java.jvm.javac import CompileError
from bugsieve.java.jvm.probes import loop_guards
from bugsieve.java.parser import child, parts
from bugsieve.java.scope import Scope
from bugsieve.java.source import NEWLINE, Method, detach
from bugsieve.workspace.edits import TextEdit, apply

_DIGITS = b"boolean byte char short int long float double".split()
"""The types of a constructor's new parameters spell its number."""
_ACCESS = ("public", "protected", "private")
_LOMBOK_IN_BODY = re.compile(rb"^@(?:lombok\.)?SneakyThrows\b")
"""Without it, the body would not compile."""


class Schema(NamedTuple):
    """A file that holds many versions of one method."""

    data: bytes
    lines: list[int]
    """Where each copy starts, and the line after the last."""

    def sort(self, errors: Sequence[CompileError]) -> tuple[list[list[str]], set[str]]:
        """Returns the messages of each copy, and those of the rest of the file."""
        found: list[list[str]] = [[] for _ in range(len(self.lines) + 1)]
        for error in errors:
            found[bisect_right(self.lines, error.line) if error.source == 0 else 0].append(error.message)
        return found[1:-1], {*found[0], *found[-1]}


def can_dispatch(method: Method) -> bool:
    return method.node.type == "method_declaration"


def _copy(fixed: bytes, number: int, is_private: bool) -> bytes:
    """Returns the method without annotations, under a new name or, for a constructor, with new parameters.

    Frameworks take a public method for a property or an endpoint, so a copy that runs is private.
    """
    if (method := detach(fixed)) is None or not (parameters := method.node.child_by_field_name("parameters")):
        return b""
    first = method.node.children[0]
    edits = [TextEdit(method.start, method.start, b"private ")] if is_private else []
    for node in first.children if first.type == "modifiers" else ():
        is_dropped = "annotation" in node.type and not _LOMBOK_IN_BODY.search(node.text or b"")
        if is_dropped or (is_private and node.type in _ACCESS):
            edits.append(TextEdit(node.start_byte, node.end_byte, b""))
    if can_dispatch(method):
        edits.append(TextEdit(method.name_node.end_byte, method.name_node.end_byte, b"$%d" % number))
    else:
        digits = (b"%b $%d" % (_DIGITS[int(digit)], place) for place, digit in enumerate(f"{number:03o}"))
        added = b",".join([b"Void $", *digits]) + (b"," if parts(parameters) else b"")
        edits.append(TextEdit(parameters.start_byte + 1, parameters.start_byte + 1, added))
    return apply(method.source.data, edits)[method.start : method.end - len(method.source.data)]


def with_loop_guards(fixed: bytes) -> bytes:
    method = detach(fixed)
    return apply(fixed, [edit.moved(-method.start) for edit in loop_guards(method)]) if method else fixed


def _dispatch(method: Method, numbers: Sequence[int]) -> TextEdit:
    names = [v.name for v in Scope(method).variables if v.kind == "parameter" and v.start > method.start]
    own = [name for name in names if name in method.signature][: len(parts(child(method.node, "parameters")))]
    call = f"{method.name}${{0}}({', '.join(own)});"
    case = (
        f"case {{0}}: {call} return;"
        if child(method.node, "type").type == "void_type"
        else f"case {{0}}: return {call}"
    )
    cases = " ".join(map(case.format, numbers))
    inside = method.body.start_byte + 1
    return TextEdit(
        inside, inside, f"switch (bugsieve.Probe.chosen) {{ {cases} default: }}".encode(errors="replace")
    )


def _is_in_interface(method: Method) -> bool:
    """Before Java 9, an interface cannot have private methods."""
    return bool(method.node.parent and method.node.parent.type == "interface_body")


def with_copies(method: Method, texts: Sequence[bytes], running: bool = False) -> Schema:
    """For `running`, the method calls the copy that the probe has chosen, and their loops can be ended."""
    edits = [_dispatch(method, [n for n, text in enumerate(texts) if text])] if running else []
    data, is_private = method.source.data, running and not _is_in_interface(method)
    pieces = [apply(data[: method.end], edits) + b"\n"]
    pieces += [
        _copy(with_loop_guards(text) if running else text, number, is_private) + b"\n"
        for number, text in enumerate(texts)
    ]
    lines = [1]
    for piece in pieces:
        lines.append(lines[-1] + len(NEWLINE.findall(piece)))
    return Schema(b"".join(pieces) + data[method.end :], lines[1:])
