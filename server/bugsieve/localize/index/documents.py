"""Turns a file's content into what the index stores for it, serialized as bytes for the cache."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bugsieve.arrays import Ints
from bugsieve.errors import InputError
from bugsieve.java.parser import COMMENTS, encode
from bugsieve.java.source import MAX_SOURCE_BYTES, Method, Source
from bugsieve.localize.index.postings import bag_of_terms, entries_of
from bugsieve.localize.index.terms import (
    identifiers,
    key_term,
    name_term,
    pack,
    packed_terms,
    phrases,
    unpack,
)

_LITERAL = re.compile(rb'"((?:[^"\\\n]|\\.){0,400}+)"')
_ESCAPE = re.compile(rb"\\(?:u[0-9a-fA-F]{4}|.)|%[-\d.]*[a-z]|\{\d*\}")
_PACKAGE = re.compile(rb"^package ", re.MULTILINE)
_SUPERTYPES = re.compile(
    rb"\b(?:class|interface) \w+(?:<[^{;]{0,200}?>)?\s+(?:extends|implements)\s([^{;]{1,300})"
)
_ENTRY = re.compile(rb"^[ \t]*([\w.-]+)[ \t]*[=:][ \t]*(.+)", re.MULTILINE)
_TRANSLATION = re.compile(r"_[a-z]{2}(?:_[A-Z]{2})?\.properties$")


def is_java(path: str) -> bool:
    return path.endswith(".java")


def is_indexed(path: str) -> bool:
    """Returns True for Java files, and for resource bundles in their default language or in English."""
    if path.endswith(".properties"):
        return path.endswith("_en.properties") or not _TRANSLATION.search(path)
    return is_java(path)


def supertype_term(name: bytes) -> int:
    return key_term(b"<:" + name)


def java_bag(data: bytes) -> bytes:
    """Returns a file's bag of terms: from its code, comments, string literals and supertypes."""
    if len(data) > MAX_SOURCE_BYTES:
        return b""
    if package := _PACKAGE.search(data, 0, 4000):
        data = data[package.start() :]  # past the licence
    more = []
    for literal in set(_LITERAL.findall(data)):
        if b" " in literal:
            more += phrases(_ESCAPE.sub(b" ", literal))
        elif len(literal) > 3:
            more.append(key_term(literal))
    if supertypes := _SUPERTYPES.search(data):
        more += map(supertype_term, identifiers(supertypes[1]))
    return bag_of_terms(packed_terms(data) + pack(more))


def bundle_entries(data: bytes) -> bytes:
    """Returns packed triples of terms: a phrase of a message, and its key as a literal and as a name."""
    triples: list[int] = []
    for key, message in _ENTRY.findall(re.sub(rb"\\\r?\n", b" ", data[:MAX_SOURCE_BYTES])):
        uses = key_term(key), name_term(key)
        for phrase in set(phrases(_ESCAPE.sub(b" ", message[:400].replace(b"&", b"")))):
            triples += (phrase, *uses)
    return pack(triples)


class Outline(NamedTuple):
    """The methods of one file, indexed for method-level ranking."""

    names: bytes
    """The methods' names, separated by spaces."""
    columns: Ints
    """A row for each method: the line of its name, its first and last lines, its name's term, its length."""
    entries: Ints
    """Postings in which document 2n is the text of method n with its comment, and 2n + 1 its name."""

    def name(self, method: int) -> str:
        return self.names.split(b" ")[method].decode(errors="replace")


def outline_bytes(data: bytes) -> bytes:
    try:
        methods = Source(data).methods
    except InputError:
        methods = []
    names: list[bytes] = []
    rows: list[int] = []
    texts: list[bytes] = []
    for method in methods:
        name, text, node = encode(method.name), packed_terms(_text(method)), method.node
        names.append(name)
        rows += (
            method.line,
            node.start_point.row + 1,
            node.end_point.row + 1,
            name_term(name),
            len(text) // 4,
        )
        texts += (text, packed_terms(name))
    keys = entries_of(texts)
    return pack([len(keys), len(rows)]) + keys.tobytes() + pack(rows) + b" ".join(names)


@lru_cache(3000)
def read_outline(stored: bytes) -> Outline:
    keys, cells = unpack(stored[:8]).tolist()
    table = 8 + 8 * keys
    columns = np.frombuffer(stored, np.uint32, cells, table).reshape(-1, 5)
    return Outline(stored[table + 4 * cells :], columns, np.frombuffer(stored, np.uint64, keys, 8))


def _text(method: Method) -> bytes:
    before = method.node.prev_sibling
    start = before.start_byte if before and before.type in COMMENTS else method.start
    return method.source.data[start : method.end]
