"""Cuts a method into model inputs. Names and literals outside the vocabulary become numbered slots."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bugsieve.arrays import Ints
from bugsieve.java.features import NODE_KINDS, Features

INPUT_FORMAT = "windows-1"
WINDOW = 100
MAX_CONTEXT = 28
MAX_INPUT = 320
SLOTS = WINDOW + MAX_CONTEXT
PAD, START, STOP, NEXT, UNKNOWN, END, CUT = range(7)
"""`NEXT` separates two hunks. `END` follows a method's last window, and `CUT` any other."""
SPECIALS = 7
COLUMNS = 7
"""An input row holds the id, the five columns of `Features.table`, and the position (0 for context)."""


class Vocabulary:
    """Assigns ids in this order: special tokens, known words, placeholder slots, kinds of AST node."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.ids = {word: SPECIALS + place for place, word in enumerate(words)}
        self.first_slot = SPECIALS + len(words)
        self.first_node = self.first_slot + SLOTS
        self.size = self.first_node + NODE_KINDS


class Window(NamedTuple):
    start: int
    end: int
    rows: Ints
    places: Ints
    """The row of each of the window's tokens, and of the end mark after them."""
    slots: dict[str, int]
    vocabulary: Vocabulary

    def ids(self, words: Sequence[str]) -> list[int]:
        return [self.vocabulary.ids.get(word) or self.slots.get(word, UNKNOWN) for word in words]

    def words(self, ids: Sequence[int]) -> tuple[str, ...]:
        known = [*self.vocabulary.words, *self.slots]
        return tuple(known[number - SPECIALS] for number in ids)


def window_spans(length: int) -> list[tuple[int, int]]:
    """Returns the token ranges of windows that cover a method, and overlap by at least half."""
    last = max(length - WINDOW, 0)
    return [(start, min(start + WINDOW, length)) for start in [*range(0, last, WINDOW // 2), last]]


def encode_window(features: Features, start: int, end: int, vocabulary: Vocabulary, tree: bool) -> Window:
    """Encodes one window. With `tree`, each AST node comes before its first token, which gives a preorder."""
    chosen = [*range(start, end), *_context(features, start, end)]
    slots: dict[str, int] = {}
    ids = [
        vocabulary.ids.get(word) or slots.setdefault(word, vocabulary.first_slot + len(slots))
        for word in map(features.words.__getitem__, chosen)
    ]
    size = end - start
    rows = np.zeros((len(chosen) + 1, COLUMNS), np.int64)
    others = np.arange(len(rows)) != size
    rows[others, 0], rows[others, 1:6] = ids, features.table[chosen]
    rows[size, 0] = END if end == features.length else CUT
    places = np.arange(size + 1)
    if tree:
        firsts = features.nodes[:, 0]
        nodes = features.nodes[(start <= firsts) & (firsts < end)][: MAX_INPUT - SLOTS - 2]
        inner = np.zeros((len(nodes), COLUMNS), np.int64)
        inner[:, 0] = vocabulary.first_node + nodes[:, 1]
        rows = np.insert(rows, nodes[:, 0] - start, inner, axis=0)
        places += (nodes[:, 0] - start).searchsorted(places, "right")
    rows[: places[-1] + 1, 6] = np.arange(1, places[-1] + 2)
    return Window(start, end, rows, places, slots, vocabulary)


def _context(features: Features, start: int, end: int) -> list[int]:
    """Returns the indices of names outside the window: the signature's, the nearest, then the class's."""
    seen = set(features.words[start:end])
    kinds = (features.table[:, 3] // 4).tolist()
    before = [place for place in range(start - 1, features.body, -1) if kinds[place] in (1, 3)]
    after = [place for place in range(end, features.length) if kinds[place] == 3]
    signature = [place for place in range(min(features.body, start)) if kinds[place] in (2, 4)]
    chosen: list[int] = []
    for group, most in (
        (signature, 6),
        (before, 14),
        (after, 16),
        (range(features.length, len(kinds)), MAX_CONTEXT),
    ):
        for place in group:
            if len(chosen) < most and features.words[place] not in seen:
                seen.add(features.words[place])
                chosen.append(place)
    return chosen
