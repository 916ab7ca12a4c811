"""The features by which the prior ranks a mutation: hashed facts about its place and its tokens."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import numpy as np

from bugsieve.arrays import Ints
from bugsieve.java.features import PIECE, Features
from bugsieve.java.parser import KEYWORDS
from bugsieve.repair.mutations.ingredients import Mutation, Words

INPUT_FORMAT = "mutations-1"
BUCKETS = 32_768
_BOUNDARIES = (";", "{", "}")
_NO_FEATURES = (0, 0, 0, 0)


@lru_cache(maxsize=65_536)
def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))


@lru_cache(maxsize=65_536)
def _shape(word: str) -> str:
    """Abstracts a name or a literal to its class. Keywords, operators and 0 to 2 stay as they are."""
    if word in KEYWORDS or word in ("0", "1", "2", '""') or not (word[0].isalnum() or word[0] in "_$\"'"):
        return word
    return word[0] if word[0] in "\"'" else "9" if word[0].isdigit() else "X" if word[0].isupper() else "x"


@lru_cache(maxsize=65_536)
def _subtokens(word: str) -> frozenset[str]:
    return frozenset(map(str.lower, PIECE.findall(word[:80])))


def _is_content(word: str) -> bool:
    return _shape(word) in ("x", "X", "9", '"', "'")


def _overlap(first: frozenset[str], second: frozenset[str]) -> int:
    return 1 + 4 * len(first & second) // (len(first) or 1)


class MutationFeatures:
    def __init__(self, features: Features) -> None:
        self._words = words = tuple(features.words[: features.length])
        self._table: list[list[int]] = features.table.tolist()
        self._token_features = {
            word: tuple(row[:4]) for word, row in zip(features.words, self._table, strict=True)
        }
        self._places: dict[str, list[int]] = {}
        for place, word in enumerate(words):
            self._places.setdefault(word, []).append(place)
        self._ngrams = Counter([*pairwise(words), *zip(words, words[1:], words[2:], strict=False)])
        self._text = " ".join(words)
        name = next((word for word, after in pairwise(words) if after == "(" and word[0].islower()), "")
        self._name, self._verb = _subtokens(name), _hash("".join(PIECE.findall(name)[:1]))
        self._sites: dict[tuple[int, int], tuple[int, str, frozenset[str], frozenset[str]]] = {}
        self._site_rows: list[list[int]] = []
        self._contents: dict[Words, tuple[list[str], int, int]] = {}

    def _shape_at(self, place: int) -> str:
        return _shape(self._words[place]) if 0 <= place < len(self._words) else ""

    def _statement(self, place: int) -> tuple[int, int]:
        words, first, last = self._words, place, place
        while first > max(place - 40, 0) and words[first - 1] not in _BOUNDARIES:
            first -= 1
        while last < min(place + 40, len(words) - 1) and words[last] not in _BOUNDARIES:
            last += 1
        return first, last

    def _site(self, start: int, end: int) -> tuple[int, str, frozenset[str], frozenset[str]]:
        """Adds a token range's features. Returns their row, last name, words and nearby subtokens."""
        words, table, at = self._words, self._table, self._shape_at
        old, (first, last) = words[start:end], self._statement(start)
        earlier = self._statement(max(first - 1, 0))[0]
        key = next(filter(_is_content, reversed(old)), "")
        before = next(filter(_is_content, reversed(words[earlier:start])), "")
        after = next(filter(_is_content, words[end : last + 1]), "")
        depth = words[:start].count("{") - words[:start].count("}")
        alike = min(self._text.count(" ".join(words[first:last])), 3)
        edges = (start - 2, start - 1, start, start + 1, end - 1, end, end + 1, first, earlier)
        row = [
            *(_hash(at(place)) for place in edges),
            *(table[min(place, len(words) - 1)][4] for place in (start - 1, start, end - 1, end)),
            *self._token_features.get(key, _NO_FEATURES),
            *self._token_features.get(before, _NO_FEATURES)[::3],
            *self._token_features.get(after, _NO_FEATURES)[::3],
            _hash(" ".join(map(_shape, old[:7]))),
            len(old).bit_length(),
            min(self._ngrams[words[start - 1 : start + 1]], 3)
            + 4 * min(self._ngrams[words[end - 1 : end + 1]], 3),
            min(self._ngrams[words[start - 1 : start + 2]], 3) + 4 * alike,
            min(depth, 5),
            8 * start // len(words) + 8 * (start == len(words) - 1),
            len(words).bit_length(),
            self._verb,
        ]
        self._site_rows.append(row)
        around = frozenset().union(*map(_subtokens, (*words[first:start], *words[end:last])))
        found = self._sites[start, end] = len(self._site_rows) - 1, key, frozenset(old), around
        return found

    def _content(self, new: Words) -> tuple[list[str], int, int]:
        """Returns the names and literals in new tokens, their shape's hash and their frequency."""
        shape = _hash(" ".join(map(_shape, new[:16])))
        repeats = min(self._text.count(f" {' '.join(new)} "), 2)
        found = self._contents[new] = list(filter(_is_content, new)), shape, repeats
        return found

    def _distances(self, word: str, place: int) -> tuple[int, int]:
        places = self._places.get(word, ())
        number = bisect_left(places, place)
        return (
            (place - places[number - 1]).bit_length() if number else 0,
            (places[number] - place + 1).bit_length() if number < len(places) else 0,
        )

    def _row(self, mutation: Mutation) -> tuple[int, ...]:
        kind, hunks = mutation
        start, end, new = hunks[0]
        if not new and len(hunks) > 1:
            new = hunks[1].words
        site, old_key, old, around = self._sites.get((start, end)) or self._site(start, end)
        content, shape, repeats = self._contents.get(new) or self._content(new)
        brought = [word for word in content if word not in old] or [""]
        key, last, words, ngrams = brought[0], brought[-1], self._words, self._ngrams
        facts, last_facts = (
            self._token_features.get(key, _NO_FEATURES),
            self._token_features.get(last, _NO_FEATURES),
        )
        old_type, pieces = self._token_features.get(old_key, _NO_FEATURES)[2], _subtokens(last)
        joined = (*words[max(start - 2, 0) : start], *new, *words[end : end + 2])
        following = self._places.get(key, ())
        number = bisect_left(following, end)
        return (
            site,
            _hash(kind),
            _hash(kind) + shape,
            _hash(kind) + self._site_rows[site][2] + (shape if len(new) < 3 else 0),
            _hash(new[0] if new and len(new) < 3 else ""),
            _hash(last if last not in self._token_features else ""),
            *facts,
            *last_facts[::3],
            *self._distances(key, start),
            self._distances(last, start)[0],
            _hash(words[following[number] + 1]) if number < len(following) else 0,
            repeats + 3 * len(new).bit_length(),
            (joined[1:3] in ngrams)
            + 2 * (joined[:3] in ngrams)
            + 4 * (joined[-3:-1] in ngrams)
            + 8 * (joined[-3:] in ngrams),
            bool(old_type) + 2 * bool(facts[2]) + 4 * (old_type == facts[2]),
            _overlap(pieces, _subtokens(old_key)),
            _overlap(pieces, around) + 8 * _overlap(_subtokens(old_key), around),
            _overlap(pieces, self._name) + 8 * _overlap(_subtokens(old_key), self._name),
            min(len(hunks), 4) + 8 * (hunks[-1].start - end).bit_length() * (len(hunks) > 1),
            _hash(self._shape_at(hunks[-1].end)),
        )

    def rows(self, mutations: Sequence[Mutation]) -> Ints:
        own = np.array(list(map(self._row, mutations)), np.int64)
        facts = np.hstack([np.array(self._site_rows, np.int64)[own[:, 0]], own[:, 1:]])
        salted: Ints = (facts * 40_503 + np.arange(1, facts.shape[1] + 1) * 2_654_435_761) % 2_147_483_629
        return salted % BUCKETS
