"""The networks' two output formats: the fixed tokens, or a diff.

Training and search share them. A symbol below the vocabulary's size is a token; the others point at a row of
the input.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bugsieve.arrays import Floats, Ints
from bugsieve.java.diff import Hunk, diff
from bugsieve.java.windows import NEXT, SPECIALS, START, STOP, Window
from bugsieve.repair.candidates import OFF_HINT

MAX_HUNKS = 3
MAX_NEW_TOKENS = 28
STATES = 64
_LONGEST_RUN = 12


class DecodingState(NamedTuple):
    """How far an output has got in the window. It follows from the output's symbols alone."""

    symbol: int
    runs: dict[int, int]
    """For some places, how many of the output's last tokens equal the tokens before the place."""
    match: int
    """The place with the longest such run, or 0."""
    cursor: int
    anchor: int
    """Where the current edit began."""
    phase: int
    end: int


class OutputFormat(ABC):
    start = DecodingState(START, {}, 0, 0, 0, 0, 0)

    def __init__(self, window: Window, hint: range | None = None) -> None:
        self.window = window
        places = range(window.start, window.end + 1)
        self._hint_weights = [1.0 if hint is None or place in hint else OFF_HINT for place in places]
        """The weight of an output whose first edit starts at each place."""
        self._size = window.vocabulary.size
        self._rows: list[int] = window.places.tolist()
        self._source: list[int] = window.rows[window.places[:-1], 0].tolist()
        self._places: dict[int, list[int]] = {}
        for place, token in enumerate(self._source):
            self._places.setdefault(token, []).append(place)
        self._writable = np.zeros(self._size + len(window.rows), np.float32)
        self._writable[SPECIALS : window.vocabulary.first_slot + len(window.slots)] = True

    def advance(self, state: DecodingState, symbol: int) -> DecodingState:
        runs = {place + 1: state.runs.get(place, 0) + 1 for place in self._places.get(symbol, ())}
        cursor = state.cursor
        match = max(
            runs, key=lambda at: (min(runs[at], _LONGEST_RUN), at > cursor, -abs(at - cursor)), default=0
        )
        return DecodingState(symbol, runs, match, *self._move(state, symbol, match, runs.get(match, 0)))

    def step(self, state: DecodingState) -> tuple[int, ...]:
        """Returns the decoder's input: the last token, its row, the cursor's, the anchor's, and the phase."""
        token, rows = state.symbol if state.symbol < self._size else START, self._rows
        run = min(state.runs.get(state.match, 0), 7)
        return token, rows[state.match - 1], rows[state.cursor], rows[state.anchor], 8 * state.phase + run

    def steps(self, symbols: Sequence[int]) -> Ints:
        """Returns the decoder's inputs along a known output, for teacher forcing."""
        states = [self.start]
        for symbol in symbols[:-1]:
            states.append(self.advance(states[-1], symbol))
        return np.array(list(map(self.step, states)))

    @abstractmethod
    def _move(self, state: DecodingState, symbol: int, match: int, run: int) -> tuple[int, int, int, int]:
        """Returns the next cursor, anchor, phase and end."""

    @abstractmethod
    def allowed(self, states: Sequence[DecodingState]) -> Floats:
        """Returns the weight of each symbol after each state: 0 where it may not follow."""

    @abstractmethod
    def encode(self, hunks: Sequence[Hunk]) -> list[int]:
        """Returns the symbols that stand for hunks inside the window."""

    @abstractmethod
    def decode(self, symbols: Sequence[int]) -> list[Hunk]: ...

    @property
    @abstractmethod
    def max_length(self) -> int: ...


class TokenOutput(OutputFormat):
    """The whole fixed window. The phase is twice the number of edits so far, plus one inside an edit."""

    def __init__(self, window: Window, hint: range | None = None) -> None:
        super().__init__(window, hint)
        self._writable[STOP] = True

    def _move(self, state: DecodingState, symbol: int, match: int, run: int) -> tuple[int, int, int, int]:
        edits, is_editing = divmod(state.phase, 2)
        if not is_editing and state.cursor in self._places.get(symbol, ()):
            return state.cursor + 1, state.cursor + 1, state.phase, 0
        cursor, edits = match or state.cursor, min(edits if is_editing else edits + 1, 3)
        if is_editing and run >= 5 and cursor > state.anchor:
            return cursor, cursor, 2 * edits, 0
        return cursor, state.anchor, 2 * edits + 1, 0

    def allowed(self, states: Sequence[DecodingState]) -> Floats:
        for row, state in enumerate(states):  # at most one hypothesis has made no edit yet
            if state.phase == 0 and self._hint_weights[state.cursor] < 1:
                weights = np.tile(self._writable, (len(states), 1))
                weights[row] *= OFF_HINT
                weights[row, [*self._source, STOP][state.cursor]] = 1
                return weights
        return self._writable

    def encode(self, hunks: Sequence[Hunk]) -> list[int]:
        symbols = list(self._source)
        for start, end, words in reversed(hunks):
            symbols[start - self.window.start : end - self.window.start] = self.window.ids(words)
        return [*symbols, STOP]

    def decode(self, symbols: Sequence[int]) -> list[Hunk]:
        hunks, offset = (
            diff(self.window.words(self._source), self.window.words(symbols[:-1])),
            self.window.start,
        )
        return [Hunk(offset + start, offset + end, words) for start, end, words in hunks]

    @property
    def max_length(self) -> int:
        return len(self._source) + MAX_NEW_TOKENS + 1


class EditOutput(OutputFormat):
    """For each hunk: where it starts, where it ends, its tokens, then NEXT or STOP. STOP alone is no edit."""

    FIRST, ENDING, BEGUN, WRITING, FURTHER = range(5)

    def _move(self, state: DecodingState, symbol: int, match: int, run: int) -> tuple[int, int, int, int]:
        if symbol < self._size:
            return (
                match or state.end,
                state.anchor,
                self.FURTHER if symbol == NEXT else self.WRITING,
                state.end,
            )
        place = bisect_left(self._rows, symbol - self._size)
        if state.phase == self.ENDING:
            return place, state.anchor, self.BEGUN, place
        return place, place, self.ENDING, place

    def allowed(self, states: Sequence[DecodingState]) -> Floats:
        allowed = np.zeros((len(states), len(self._writable)), np.float32)
        for row, state in zip(allowed, states, strict=True):
            if state.phase in (self.BEGUN, self.WRITING):
                row[:] = self._writable
                row[[NEXT, STOP]] = state.phase == self.WRITING or state.end > state.anchor
            elif state.phase == self.FIRST:
                row[self._size + self.window.places], row[STOP] = self._hint_weights, 1
            else:
                first = state.end + 1 if state.phase == self.FURTHER else state.end
                row[self._size + self.window.places[first:]] = 1
        return allowed

    def encode(self, hunks: Sequence[Hunk]) -> list[int]:
        symbols: list[int] = []
        for start, end, words in hunks:
            symbols += (self._size + self._rows[place - self.window.start] for place in (start, end))
            symbols += (*self.window.ids(words), NEXT)
        return [*symbols[:-1], STOP]

    def decode(self, symbols: Sequence[int]) -> list[Hunk]:
        hunks, first = [], 0
        for last, symbol in enumerate(symbols):
            if symbol in (NEXT, STOP) and last:
                start, end = (
                    self.window.start + self._rows.index(s - self._size) for s in symbols[first : first + 2]
                )
                hunks.append(Hunk(start, end, self.window.words(symbols[first + 2 : last])))
                first = last + 1
        return hunks

    @property
    def max_length(self) -> int:
        return MAX_NEW_TOKENS + 3 * MAX_HUNKS


OUTPUTS: dict[str, type[OutputFormat]] = {"tokens": TokenOutput, "edits": EditOutput}
