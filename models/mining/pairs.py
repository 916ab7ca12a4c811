"""A buggy and a fixed method with their class, and how a changed file yields them."""

import gzip
from collections.abc import Iterator
from pathlib import Path

import msgspec
from tree_sitter import Node

from bugsieve.java.parser import ancestors, parts
from bugsieve.java.source import Method, Source
from bugsieve.workspace.folders import write_whole

HOLE = "/*METHOD*/"
MAX_METHOD_BYTES = 12_000


class Pair(msgspec.Struct, frozen=True):
    project: str
    commit: str
    path: str
    subject: str
    buggy: str
    fixed: str
    context: str
    """The enclosing class with its fields and signatures alone, and HOLE where the method goes."""
    methods_changed: int
    """In the whole commit, tests apart."""

    def method(self, text: str) -> Method | None:
        """`buggy` or `fixed`, parsed inside its class."""
        before, _, after = self.context.partition(HOLE)
        source = Source((before + text + after).encode())
        return source.method_at(len(before.encode()))


def read_pairs(path: Path) -> Iterator[Pair]:
    with gzip.open(path) as lines:
        yield from map(msgspec.json.Decoder(Pair).decode, lines)


def write_pairs(path: Path, pairs: list[Pair]) -> None:
    """The file appears whole or not at all, so that an interrupted run can resume."""
    write_whole(path, gzip.compress(msgspec.json.Encoder().encode_lines(pairs), 3))


def changed_methods(old: Source, new: Source) -> list[tuple[Method, Method]]:
    """The innermost methods whose tokens differ, matched by name and parameters."""
    old_texts, new_texts = ({method.data for method in source.methods} for source in (old, new))
    after = _by_signature([method for method in new.methods if method.data not in old_texts])
    before = _by_signature([method for method in old.methods if method.data not in new_texts])
    pairs = [
        (buggy, fixed)
        for signature, buggy in before.items()
        if (fixed := after.get(signature)) and not (buggy.broken or fixed.broken)
        if buggy.words != fixed.words
    ]
    return [(a, b) for a, b in pairs if not any(a.start < inner.start < a.end for inner, _ in pairs)]


def _by_signature(methods: list[Method]) -> dict[tuple[str, ...], Method]:
    """Signatures that stand twice cannot be matched, and are left out."""
    groups: dict[tuple[str, ...], list[Method]] = {}
    for method in methods:
        groups.setdefault(method.signature, []).append(method)
    return {signature: group[0] for signature, group in groups.items() if len(group) == 1}


def skeleton(method: Method) -> str:
    """The method's `Pair.context`. The members of its outer classes count as its own."""
    source = method.source
    header, members = "", []
    for node in ancestors(method.node):
        if node.type in ("class_body", "interface_body", "enum_body_declarations"):
            members += [_declaration(source, member) for member in parts(node) if member != method.node]
        elif not header and node.type.endswith("_declaration") and (name := node.child_by_field_name("name")):
            inherited = [n for n in node.children if n.type in ("superclass", "super_interfaces")]
            header = " ".join(["class", *(source.text(n) for n in [name, *inherited])])
    return "\n".join([(header or "class Unnamed") + " {", *filter(None, members), HOLE, "}"])


def _declaration(source: Source, member: Node) -> str:
    def text(node: Node, field: str) -> str:
        found = node.child_by_field_name(field)
        return source.text(found) if found else ""

    if member.has_error:
        return ""
    if member.type == "method_declaration":
        declared = text(member, "name") + text(member, "parameters")
    elif member.type in ("field_declaration", "constant_declaration"):
        declared = ", ".join(text(node, "name") for node in member.children_by_field_name("declarator"))
    else:
        return ""
    modifiers = member.children[0].children if member.children[0].type == "modifiers" else []
    kept = [modifier.type for modifier in modifiers if modifier.type in ("static", "final")]
    return " ".join([*kept, text(member, "type"), declared]) + ";"
