"""The learners' input features: a row for each token of a method, and for each member that it could use."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
from tree_sitter import Node

from bugsieve.arrays import Ints
from bugsieve.java.parser import COMMENTS, JAVA
from bugsieve.java.scope import Declared, Scope
from bugsieve.java.source import Method

PIECES = 4096
ROLES = 1024
USES = 64
NODE_KINDS = JAVA.node_kind_count
MAX_MEMBERS = 24

PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_CLASSES = {"local": 1, "parameter": 2, "field": 3, "method": 4}
_CONSTANT, _TYPE, _CALL, _OTHER_NAME, _STRING, _NUMBER = range(5, 11)


class Features(NamedTuple):
    words: list[str]
    """The method's tokens, and then the members of its class, the most similar first."""
    length: int
    """How many of `words` are the method's tokens."""
    body: int
    """The index of the body's opening brace."""
    table: Ints
    """A row for each word: first and last subtoken, declared type, kind with use count, and AST role."""
    nodes: Ints
    """A row for each inner AST node, in preorder: the index of its first token, and its kind."""


@lru_cache(1)  # each learner in turn asks for the same method
def describe(method: Method) -> Features:
    """Extracts a method's features."""
    scope = Scope(method)
    tokens, roles, nodes = _walk(method.node)
    words = list(method.words)
    uses = Counter(words)
    rows = []
    for place, (word, token) in enumerate(zip(words, tokens, strict=True)):
        declared, kind = None, 0
        if token.type == "identifier":
            called, member = words[place + 1] == "(", words[place - 1] == "."
            if called and (not member or words[place - 2] == "this"):
                declared = next(iter(scope.methods(word)), None)
            elif member and words[place - 2] == "this":
                declared = scope.field(word)
            elif not member:
                declared = scope.variable(word, token.start_byte)
            kind = _CALL if called else _kind_by_case(word)
        elif token.type == "type_identifier":
            kind = _TYPE
        elif token.type.endswith("_literal"):
            kind = _STRING if word[0] in "\"'" else _NUMBER
        rows.append((*_row(word, kind, declared, uses[word]), roles[place]))
    members = _likely_members(scope, uses, method.name)
    rows += [
        (*_row(member.name, 0, member, uses[member.name]), 1 + len(member.parameters)) for member in members
    ]
    body = next(place for place, token in enumerate(tokens) if token.start_byte == method.body.start_byte)
    table, tree = np.array(rows, np.int16), np.array(nodes, np.int32).reshape(-1, 2)
    return Features(words + [member.name for member in members], len(words), body, table, tree)


def _kind_by_case(name: str) -> int:
    if name.isupper():
        return _CONSTANT
    return _TYPE if name[0].isupper() else _OTHER_NAME


def _walk(root: Node) -> tuple[list[Node], list[int], list[tuple[int, int]]]:
    tokens: list[Node] = []
    roles, nodes = [], []
    stack = [(root, 0, 0)]
    while stack:
        node, parent, grandparent = stack.pop()
        if node.child_count and node.type != "string_literal":
            nodes.append((len(tokens), node.kind_id))
            stack.extend((inner, node.kind_id, parent) for inner in reversed(node.children))
        elif node.type not in COMMENTS and node.end_byte > node.start_byte:
            tokens.append(node)
            roles.append(32 + (parent * 331 + grandparent) % (ROLES - 32))
    return tokens, roles, nodes


@lru_cache(maxsize=65_536)
def _subtoken_ids(word: str) -> tuple[int, ...]:
    return tuple(1 + crc32(piece.lower().encode()) % (PIECES - 1) for piece in PIECE.findall(word[:80]))


def _row(word: str, kind: int, declared: Declared | None, uses: int) -> tuple[int, int, int, int]:
    if not (kind or declared):
        return 0, 0, 0, 0
    pieces, type_piece = _subtoken_ids(word) or (0,), 0
    if declared:
        fixed = declared.kind == "field" and "final" in declared.modifiers
        kind = 11 + ("static" in declared.modifiers) if fixed else _CLASSES[declared.kind]
        type_piece = (_subtoken_ids(declared.type.replace("[]", "Array")) or (0,))[-1]
    return pieces[0], pieces[-1], type_piece, 4 * kind + min(uses, 3)


def _likely_members(scope: Scope, uses: Counter[str], own_name: str) -> list[Declared]:
    """Returns the unused members that share the most rare subtokens with the method. Fields get a bonus."""
    members = {member.name: member for member in reversed(scope.members) if member.name != "serialVersionUID"}
    frequency = Counter(piece for name in members for piece in set(_subtoken_ids(name)))
    used = {piece for word in uses for piece in _subtoken_ids(word)}
    named = set(_subtoken_ids(own_name))

    def similarity(member: Declared) -> float:
        pieces = _subtoken_ids(member.name)
        shared = (
            sum((1 + (p in named)) / frequency[p] ** 0.5 for p in pieces if p in used)
            / (len(pieces) + 1) ** 0.5
        )
        field = member.kind == "field"
        return float(shared + 0.5 * field + 0.3 * (field and "static" not in member.modifiers))

    unused = [member for name, member in members.items() if name not in uses]
    return sorted(unused, key=lambda member: (-similarity(member), member.name))[:MAX_MEMBERS]
