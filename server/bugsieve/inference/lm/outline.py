"""Sums up the class around a method for the prompt: its name, and the members likeliest to matter."""

import re
from collections.abc import Iterable

from bugsieve.java.parser import ancestors
from bugsieve.java.scope import Declared, Scope, type_name
from bugsieve.java.source import Method

_CLASSES = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
_SUBWORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]+")
_HEADER_CHARACTERS, _MEMBER_CHARACTERS = 120, 480


def _subwords(texts: Iterable[str]) -> set[str]:
    return {word.lower() for text in texts for word in _SUBWORD.findall(text)}


def _header(method: Method) -> str:
    holder = next((node for node in ancestors(method.node) if node.type in _CLASSES), None)
    shown = ("identifier", "superclass", "super_interfaces")
    names = [method.source.text(node) for node in holder.children if node.type in shown] if holder else []
    return " ".join(" ".join(["class", *names]).split())[:_HEADER_CHARACTERS]


def _declaration(method: Method, member: Declared) -> str:
    if member.kind == "field":
        return f"{member.type} {member.name}"
    types = (type_name(method.source, node.child_by_field_name("type")) for node in member.parameters)
    return f"{member.type} {member.name}({', '.join(name or '...' for name in types)})"


def outline(method: Method, words: Iterable[str]) -> list[str]:
    """Its lines. Members are chosen by how much their names and types have in common with `words`."""
    used = set(words)
    topics = _subwords(used)

    def relevance(member: Declared) -> float:
        own = _subwords([member.name])
        shared = len(own & topics) / (len(own) + 1)
        is_variable = member.kind == "field" and "static" not in member.modifiers
        return shared + 0.3 * is_variable + 0.1 * (member.type in used)

    members = [member for member in Scope(method).members if member.node != method.node]
    chosen, room = {}, _MEMBER_CHARACTERS
    for member in sorted(members, key=relevance, reverse=True):
        text = _declaration(method, member)
        if (room := room - len(text) - 1) < 0:
            break
        chosen[text] = member.kind
    return [_header(method), *sorted(chosen, key=lambda text: chosen[text])]
