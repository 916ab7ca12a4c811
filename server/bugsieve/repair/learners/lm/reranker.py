"""Weighs candidates against the code as it stands, each round with fewer of them and more of the code."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bugsieve.arrays import Floats
from bugsieve.inference.lm.model import LanguageModel, Reading
from bugsieve.java.diff import shared_start
from bugsieve.java.edits import text_edits
from bugsieve.java.parser import parsable
from bugsieve.java.source import Method
from bugsieve.repair.candidates import Candidate
from bugsieve.workspace.edits import TextEdit, apply

ROUNDS = ((1000, 0), (90, 3), (24, 32))
"""How many candidates each round takes, and how many tokens after the edit it reads."""
_BEFORE, _LONGEST, _LONGEST_EDIT = 700, 4000, 240
"""In bytes: of the file before the method, of the method, and of an edit that is read whole."""


class Variant(NamedTuple):
    candidate: Candidate
    start: int
    """Where its tokens first differ from the original's."""
    old: int
    """How many of the original's it replaces."""
    new: list[int]


def _soft(nats: Floats) -> Floats:
    softened: Floats = np.sign(nats) * np.log1p(np.abs(nats))
    return softened


class Reranker:
    def __init__(self, model: LanguageModel, method: Method, centre: int) -> None:
        """Of a long method it reads the lines around the token `centre`."""
        source, self.model, self._method = method.source, model, method
        middle = method.tokens[centre].start
        first = max(min(middle - _LONGEST // 2, method.end - _LONGEST), method.start)
        self._end = min(first + _LONGEST, method.end)
        self._first, before = first, self._text(source.data[max(first - 2 * _BEFORE, 0) : first])
        self._lead = before if len(before) <= _BEFORE else before[-_BEFORE:].partition("\n")[2]
        self.tokens = self._encode([])
        self.reading = Reading(model, self.tokens)

    @property
    def first_line(self) -> int:
        return self._method.source.line_of(self._first) - self._lead.count("\n")

    @property
    def first_of_body(self) -> int:
        """Among the model's tokens."""
        head = self._text(self._method.source.data[self._first : self._method.body.start_byte])
        return len(self.model.encode(self._lead + head))

    def _text(self, data: bytes) -> str:
        return parsable(data).decode().replace("\r\n", "\n").lstrip("\ufeff")

    def _encode(self, edits: Sequence[TextEdit]) -> list[int]:
        data = apply(self._method.source.data[self._first : self._end], edits)
        return self.model.encode(f"{self._lead}{self._text(data)}\n\n")

    def variant(self, candidate: Candidate) -> Variant | None:
        """Nothing if it lies outside what was read."""
        edits = [
            edit.moved(self._method.start - self._first) for edit in text_edits(self._method, candidate.hunks)
        ]
        if not edits or edits[0].start < 0 or edits[0].end > self._end - self._first:
            return None
        near = [e for e in edits if e.end <= min(edits[0].end + _LONGEST_EDIT, self._end - self._first)]
        old, new = self.tokens, self._encode(near)
        start = min(shared_start(old, new), len(old) - 2, len(new) - 2)
        kept = max(shared_start(old[start:][::-1], new[start:][::-1]), 1)
        return Variant(candidate, start, len(old) - kept - start, new[start : len(new) - kept])

    def measure(self, variants: Sequence[Variant], following: int) -> Floats:
        """For each, in nats: its tokens, those it replaces, the gain of what follows, the worst old token."""
        tokens, chances, rows = self.tokens, self.reading.chances, []
        afters = [slice(one.start + one.old, one.start + one.old + max(following, 1)) for one in variants]
        branches = [(one.start, one.new + tokens[after]) for one, after in zip(variants, afters, strict=True)]
        if following:
            branches = [(start, new + new[-1:] * (len(new) == 1)) for start, new in branches]
        found = (
            self.reading.branch_chances(branches)
            if following
            else self.reading.first_chances(branches)[:, None]
        )
        for one, after, own in zip(variants, afters, found, strict=True):
            old = chances[one.start : after.start] if following else chances[one.start : one.start + 1]
            length = len(one.new) if following else 1
            rest = own[length : length + len(chances[after])]
            worst = chances[one.start : after.start + 1].min()
            rows.append(
                (own[:length].sum(), old.sum(), rest.sum() - chances[after][: len(rest)].sum(), worst)
            )
        return np.array(rows, np.float32)


def margins(measures: Floats) -> Floats:
    found: Floats = measures[:, 0] - measures[:, 1] + measures[:, 2]
    return found


def signs(variants: Sequence[Variant], measures: Floats) -> Floats:
    """What a round's weights are for. A deletion always looks likelier, so each shape has its own weight."""
    new, old, rest, worst = measures.T
    added, removed = np.array([(len(one.new), one.old) for one in variants]).T
    margin, prior = margins(measures), np.log([one.candidate.score + 1e-7 for one in variants])
    shapes = added > removed + 2, removed > added + 2, np.abs(added - removed) <= 2
    columns = (
        prior,
        *(_soft(margin) * shape for shape in shapes),
        np.clip(margin, 0, 8) * shapes[2],
        _soft(new),
        _soft(old),
        _soft(rest),
        _soft(worst),
        np.log1p(added),
        np.log1p(removed),
    )
    return np.column_stack(columns).astype(np.float32)
