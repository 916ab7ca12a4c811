"""Annotations that turn findings off: reads them, and writes bugsieve's own."""

from collections.abc import Iterator

from tree_sitter import Node

from bugsieve.java.edits import indentation, line_ending
from bugsieve.java.parser import ancestors, child, find, parts
from bugsieve.java.source import Method, Source
from bugsieve.workspace.edits import TextEdit

OWN_NAME = "bugsieve"
_QUOTED_NAME = b'"%b"' % OWN_NAME.encode()
_SUPPRESSIONS = ("SuppressWarnings", "SuppressFBWarnings", "SuppressLint")


def annotations(source: Source, declaration: Node) -> dict[str, Node]:
    """Returns a declaration's annotations by their simple names."""
    first = declaration.child(0) if declaration.child_count else None
    found = parts(first) if first and first.type == "modifiers" else []
    return {source.text(child(node, "name")).rpartition(".")[2]: node for node in found if not node.is_error}


def suppressed_names(source: Source, node: Node) -> Iterator[str]:
    """Yields the checks that the declarations around a node suppress."""
    for declaration in (node, *ancestors(node)):
        for name, annotation in annotations(source, declaration).items():
            if name not in _SUPPRESSIONS:
                continue
            listed = annotation.child_by_field_name("arguments")
            values = (
                [one for one in parts(listed) if source.words(one)[0] != "justification"] if listed else []
            )
            if not values and name == "SuppressFBWarnings":
                yield "all"
            yield from (source.text(text)[1:-1] for one in values for text in find(one, "string_literal"))


def is_silenced(method: Method) -> bool:
    """Returns True if the method, or a declaration around it, is generated or suppresses bugsieve."""
    source, declarations = method.source, (method.node, *ancestors(method.node))
    is_generated = any("Generated" in annotations(source, one) for one in declarations)
    return is_generated or OWN_NAME in suppressed_names(source, method.node)


def suppression(method: Method) -> list[TextEdit]:
    """Returns the edits that silence a method, with offsets from its start.

    An initializer block takes no annotation, so it gets none.
    """
    if method.node.type in ("block", "static_initializer"):
        return []
    present = annotations(method.source, method.node).get("SuppressWarnings")
    arguments = present.child_by_field_name("arguments") if present else None
    if arguments is None or not parts(arguments):
        indent = indentation(method, method.start)
        separator = line_ending(method) + indent if method.lead == indent else b" "
        return [TextEdit(0, 0, b"@SuppressWarnings(%b)%b" % (_QUOTED_NAME, separator))]
    if lists := find(arguments, "element_value_array_initializer"):
        inside = lists[0].start_byte + 1 - method.start
        return [TextEdit(inside, inside, _QUOTED_NAME + b", " if parts(lists[0]) else _QUOTED_NAME)]
    value = parts(arguments)[0].child_by_field_name("value") or parts(arguments)[0]
    start, end = value.start_byte - method.start, value.end_byte - method.start
    return [TextEdit(start, start, b"{" + _QUOTED_NAME + b", "), TextEdit(end, end, b"}")]
