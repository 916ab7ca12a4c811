"""Diffs and patches token sequences."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

_BOUNDARIES = (";", "{", "}")


class Hunk(NamedTuple):
    """An edit that replaces the tokens from `start` up to `end` with `words`."""

    start: int
    end: int
    words: tuple[str, ...]


def patch(old: Sequence[str], hunks: Sequence[Hunk]) -> tuple[str, ...]:
    new = list(old)
    for hunk in reversed(hunks):
        new[hunk.start : hunk.end] = hunk.words
    return tuple(new)


def shared_start(first: Sequence[object], second: Sequence[object]) -> int:
    """Returns the length of the common prefix."""
    length = min(len(first), len(second))
    return next((place for place in range(length) if first[place] != second[place]), length)


def diff(old: Sequence[str], new: Sequence[str], gap: int = 0) -> list[Hunk]:
    """Returns the hunks that turn `old` into `new`. Those at most `gap` tokens apart are merged."""
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    before, after = old[head : len(old) - tail], new[head : len(new) - tail]
    hunks: list[Hunk] = []
    for tag, start, end, first, last in SequenceMatcher(None, before, after, len(before) > 400).get_opcodes():
        if tag == "equal":
            continue
        hunk = Hunk(head + start, head + end, tuple(after[first:last]))
        if hunks and hunk.start - hunks[-1].end <= gap:
            earlier = hunks.pop()
            hunk = Hunk(
                earlier.start, hunk.end, (*earlier.words, *old[earlier.end : hunk.start], *hunk.words)
            )
        hunks.append(hunk)
    floors = [0, *(hunk.end + 1 for hunk in hunks)]
    return [_to_statement(old, hunk, floor) for hunk, floor in zip(hunks, floors, strict=False)]


def _to_statement(old: Sequence[str], hunk: Hunk, floor: int) -> Hunk:
    """Slides an insertion or a deletion back to the start of a statement, if that gives the same tokens."""
    start, end, words = hunk
    if words and start < end:
        return hunk
    while start and old[start - 1] not in _BOUNDARIES:
        if start <= floor or old[start - 1] != (words[-1] if words else old[end - 1]):
            return hunk
        start, end, words = start - 1, end - 1, words[-1:] + words[:-1]
    return Hunk(start, end, words)
