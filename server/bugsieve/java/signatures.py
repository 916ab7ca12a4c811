"""What other files can depend on in a Java file."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

from bugsieve.errors import InputError
from bugsieve.java.parser import decode, leaves
from bugsieve.java.source import Method, Source
from bugsieve.workspace.edits import TextEdit, apply

_WORD = re.compile(rb"[\w$]+")


def _hidden(method: Method) -> TextEdit:
    modifiers = method.node.children[0]
    kinds = {node.type for node in modifiers.children} if modifiers.type == "modifiers" else set()
    is_private = "private" in kinds and not any("annotation" in kind for kind in kinds)
    is_whole = is_private and method.node.type == "method_declaration"
    return (
        TextEdit(method.start, method.end, b"")
        if is_whole
        else TextEdit(method.body.start_byte, method.end, b"{}")
    )


def signature_words(data: bytes) -> list[str] | None:
    """Returns a file's tokens without method bodies, private methods and the imports that only those need.

    It returns None if the file cannot be parsed.
    """
    try:
        source, edits = Source(data, recover=False), list[TextEdit]()
    except InputError:
        return None
    if source.root.has_error:
        return None
    for method in source.methods:
        if not edits or method.start >= edits[-1].end:
            edits.append(_hidden(method))
    rest = Source(apply(data, edits), recover=False)
    imports = [rest.words(node) for node in rest.root.children if node.type == "import_declaration"]
    declarations = (node for node in rest.root.children if node.type != "import_declaration")
    words = [
        decode(rest.data[one.start_byte : one.end_byte]) for node in declarations for one in leaves(node)
    ]
    used = {"*", *words}
    return [*(word for listed in sorted(imports) if listed[-2] in used for word in listed), *words]


def with_all_users(changed: Collection[Path], texts: Mapping[Path, bytes]) -> set[Path]:
    """Adds the files that name these, and those that name them in turn."""
    words = {path: set(_WORD.findall(text)) for path, text in texts.items()}
    found, fresh = set(changed), set(changed)
    while fresh:
        names = {path.stem.encode(errors="replace") for path in fresh}
        fresh = {path for path in words.keys() - found if not names.isdisjoint(words[path])}
        found |= fresh
    return found
