"""Adds to a file the imports, fields and methods that a new version of one of its methods needs."""

import textwrap
from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Node

from bugsieve.java.edits import indentation, line_ending
from bugsieve.java.parser import child, parts
from bugsieve.java.source import Method, Source
from bugsieve.workspace.edits import TextEdit
from bugsieve.workspace.patches import Change, Patch, change_of


def _declared_names(source: Source, node: Node) -> list[str]:
    if node.type == "import_declaration":
        return [source.words(node)[-2]]
    declared = node.children_by_field_name("declarator") or [node]
    return [source.text(child(one, "name")) for one in declared if one.child_by_field_name("name")]


def _needed(method: Method, version: Method) -> Iterator[Node]:
    """Yields what the version's own file declares, the version uses, and the method's file nowhere names."""
    source, known = version.source, set(method.source.words(method.source.root))
    imports = (node for node in source.root.children if node.type == "import_declaration")
    waiting = [*imports, *(one for one in parts(version.node.parent or version.node) if one != version.node)]
    wanted = set(version.words) - known
    while found := [
        one for one in waiting if not one.has_error and wanted.intersection(_declared_names(source, one))
    ]:
        yield from found
        waiting = [one for one in waiting if one not in found]
        wanted |= {word for one in found for word in source.words(one)} - known


def _member_text(method: Method, source: Source, member: Node) -> bytes:
    text = source.data[source.line_start(member.start_byte) : member.start_byte].decode(errors="replace")
    lines = textwrap.dedent((text if text.isspace() else "") + source.text(member)).split("\n")
    newline, indent = line_ending(method), indentation(method, method.start)
    return newline + b"".join(newline + (indent + line.encode()).rstrip() for line in lines)


def _import_change(path: Path, method: Method, imports: list[bytes]) -> Change:
    """New imports follow the last one, or else the package, or else lead the file."""
    source, newline = method.source, line_ending(method)
    heads = [one for one in source.root.children if one.type in ("import_declaration", "package_declaration")]
    if not heads:
        first = parts(source.root)[0].start_byte
        text = b"".join(one + newline for one in imports) + newline
        return change_of(path, source.data, first, source.data.index(b"{", first), [TextEdit(0, 0, text)])
    start, end = heads[-1].byte_range
    gap = newline if heads[-1].type == "package_declaration" else b""
    text = gap + b"".join(newline + one for one in imports)
    return change_of(path, source.data, start, end, [TextEdit(end - start, end - start, text)])


def missing_declarations(path: Path, method: Method, version: Method) -> Patch:
    """`version` stands in a file of its own. New members go after the method."""
    needed, changes = sorted(_needed(method, version), key=lambda node: node.start_byte), []
    if imports := [version.source.text(one).encode() for one in needed if one.type == "import_declaration"]:
        changes.append(_import_change(path, method, imports))
    if members := [one for one in needed if one.type != "import_declaration"]:
        text = b"".join(_member_text(method, version.source, member) for member in members)
        end = len(method.data)
        changes.append(
            change_of(path, method.source.data, method.start, method.end, [TextEdit(end, end, text)])
        )
    return tuple(changes)
