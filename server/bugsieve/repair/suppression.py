"""The code that gets no findings, and the annotation that asks for that."""

from tree_sitter import Node

from bugsieve.java.edits import TextEdit, indentation, line_ending
from bugsieve.java.parser import ancestors, child, find, parts
from bugsieve.java.source import Method, Source

_MARK = b'"bugsieve"'


def _annotations(source: Source, declaration: Node) -> dict[str, Node]:
    listed = [part for part in declaration.children[:1] if part.type == "modifiers"]
    found = (node for modifiers in listed for node in parts(modifiers) if not node.is_error)
    return {source.text(child(node, "name")).rpartition(".")[2]: node for node in found}


def is_silenced(method: Method) -> bool:
    """Whether the method, or a declaration around it, is generated or suppresses bugsieve."""
    source = method.source
    for declaration in (method.node, *ancestors(method.node)):
        annotations = _annotations(source, declaration)
        suppression = annotations.get("SuppressWarnings")
        if "Generated" in annotations or (suppression and _MARK.decode() in source.words(suppression)):
            return True
    return False


def suppression(method: Method) -> list[TextEdit]:
    """The edits that silence a method, with offsets from its start."""
    present = _annotations(method.source, method.node).get("SuppressWarnings")
    arguments = present.child_by_field_name("arguments") if present else None
    if arguments is None or not parts(arguments):
        indent = indentation(method, method.start)
        starts_line = method.lead == indent
        return [
            TextEdit(
                0,
                0,
                b"@SuppressWarnings(%b)%b" % (_MARK, line_ending(method) + indent if starts_line else b" "),
            )
        ]
    if lists := find(arguments, "element_value_array_initializer"):
        inside = lists[0].start_byte + 1 - method.start
        return [TextEdit(inside, inside, _MARK + b", " * bool(parts(lists[0])))]
    value = parts(arguments)[0].child_by_field_name("value") or parts(arguments)[0]
    start, end = value.start_byte - method.start, value.end_byte - method.start
    return [TextEdit(start, start, b"{" + _MARK + b", "), TextEdit(end, end, b"}")]
