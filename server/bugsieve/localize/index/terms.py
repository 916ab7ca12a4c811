"""Text to terms: SemirFL's preprocessing (split, filter, stem), with each term hashed to 32 bits.

Hashing spares a shared vocabulary, so a file's terms depend on that file alone and can be cached.
"""

import re
from array import array
from collections.abc import Callable, Iterable
from enum import IntEnum
from itertools import pairwise
from string import ascii_letters, digits
from typing import Generic, TypeVar
from zlib import crc32

import numpy as np
from Stemmer import Stemmer

from bugsieve.arrays import Ints

KIND_SHIFT = 30


class Kind(IntEnum):
    """A term's top two bits."""

    WORD = 0
    """A stemmed part of an identifier, or a word of prose."""
    NAME = 1
    """A whole identifier that is compound or capitalised."""
    PAIR = 2
    """Two neighbouring words, which let "tool bar" and "toolbar" find `ToolBar`."""
    PHRASE = 3
    """A run of words in a message, a dotted key, or the key of an issue."""


_PAIR_BITS = Kind.PAIR << KIND_SHIFT
STOP_WORDS = frozenset(
    b"a about after again all also am an and any are as at be because been before being both but by can "
    b"could did do does doing don doesn each for from had has have having he her here him his how i if in "
    b"into is isn it its just ll me more most my no nor not now of on once only or other our own re same "
    b"she should so some such than that the their them then there these they this those through to too "
    b"until us ve very was we were what when where which while who whom why will with would you your "
    b"abstract assert boolean break byte case catch char class const continue default double else enum "
    b"extends false final finally float goto implements import instanceof int interface long native new "
    b"null package private protected public return short static strictfp super switch synchronized throw "
    b"throws transient true try void volatile java org com".split()
)
_SEPARATORS = bytes(b if chr(b) in ascii_letters + digits + "_" else 32 for b in range(256))
_PART = re.compile(rb"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\u024f]{2,}")
_MAX_IDENTIFIER = 100
_stem = Stemmer("english", 0).stemWord
_Value = TypeVar("_Value")


class _Memo(dict[bytes, _Value], Generic[_Value]):
    """Several times faster than `functools.cache` when mapped over every token of a project."""

    def __init__(self, compute: Callable[[bytes], _Value]) -> None:
        self._compute = compute

    def __missing__(self, key: bytes) -> _Value:
        if len(self) > 400_000:
            self.clear()
        value = self[key] = self._compute(key)
        return value


def term(kind: Kind, text: bytes) -> int:
    return kind << KIND_SHIFT | crc32(text) >> 2


def name_term(identifier: bytes) -> int:
    return term(Kind.NAME, identifier.replace(b"_", b"").lower())


def identifiers(text: bytes) -> list[bytes]:
    return text.translate(_SEPARATORS).split()


def _split(identifier: bytes) -> list[bytes]:
    if len(identifier) > _MAX_IDENTIFIER or identifier[:1].isdigit():
        return []
    return b" ".join(_PART.findall(identifier)).lower().split()


def _word(part: bytes) -> bytes:
    useless = len(part) < 2 or part in STOP_WORDS
    return b"" if useless else array("I", [term(Kind.WORD, _stems[part])]).tobytes()


def _terms(identifier: bytes) -> bytes:
    parts = _split(identifier)
    more = [_PAIR_BITS | crc32(first + _stems[second]) >> 2 for first, second in pairwise(parts)]
    if len(parts) > 1 or (parts and identifier[:1].isupper() and parts[0] not in STOP_WORDS):
        more.append(name_term(identifier))
    return b"".join(map(_words.__getitem__, parts)) + array("I", more).tobytes()


def _edges_of(identifier: bytes) -> tuple[list[int], bytes, set[int]] | None:
    """Returns what `prose_pairs` needs to know of an identifier, or None if it has no words.

    That is: its checksum if it may be two words run together, its first stem, and the checksums of its last
    word, which the next identifier's stem continues.
    """
    if not (parts := _split(identifier)):
        return None
    first, last = _stems[parts[0]], parts[-1]
    compound = [crc32(first)] if len(parts) == 1 and len(last) > 5 else []
    return compound, first, {crc32(last), crc32(_stems[last])}


_stems: _Memo[bytes] = _Memo(_stem)
_words = _Memo(_word)
_edges = _Memo(_edges_of)
_identifier_terms = _Memo(_terms)


def packed_terms(text: bytes) -> bytes:
    """Tokenizes a text: the words, names and pairs of each identifier, in order, four bytes each."""
    packed = b"".join(map(_identifier_terms.__getitem__, identifiers(text)))
    if not text.isascii():  # scripts without spaces or a stemmer are matched by pairs of letters
        runs = _OTHER_SCRIPT.findall(text.decode(errors="replace").lower())
        packed += pack(term(Kind.WORD, (a + b).encode()) for run in runs for a, b in pairwise(run))
    return packed


def words_of(text: bytes) -> Ints:
    """Returns a text's terms of the kind WORD, in order."""
    terms = unpack(packed_terms(text))
    return terms[terms < 1 << KIND_SHIFT]


def surface_forms(text: bytes) -> dict[int, str]:
    """Maps each word's term to the way in which the text first spells it."""
    parts = [part for identifier in dict.fromkeys(identifiers(text)) for part in _split(identifier)]
    return {term(Kind.WORD, _stems[part]): part.decode() for part in reversed(parts) if _words[part]}


def prose_pairs(text: bytes) -> bytes:
    """Returns the bigrams of prose, so that "tool bar" and "toolbar" both match `ToolBar`."""
    edges = list(filter(None, map(_edges.__getitem__, identifiers(text))))
    checksums = [whole for edge in edges for whole in edge[0]]
    checksums += [crc32(after[1], start) for before, after in pairwise(edges) for start in before[2]]
    return pack([_PAIR_BITS | checksum >> 2 for checksum in checksums])


def phrases(message: bytes) -> list[int]:
    """Returns a message's trigrams, and its bigrams without stop words."""
    words = [word for word in identifiers(message.lower()) if not word.isdigit()]
    runs = [b" ".join(pair) for pair in pairwise(words) if STOP_WORDS.isdisjoint(pair)]
    runs += map(b" ".join, zip(words, words[1:], words[2:], strict=False))
    return [term(Kind.PHRASE, run) for run in runs]


def key_term(key: bytes) -> int:
    """Returns the single term of a key such as `http.timeout`."""
    return term(Kind.PHRASE, key.lower())


def pack(terms: Iterable[int]) -> bytes:
    return array("I", terms).tobytes()


def unpack(packed: bytes) -> Ints:
    return np.frombuffer(packed, np.uint32)
