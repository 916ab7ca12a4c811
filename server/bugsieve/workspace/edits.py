"""Edits of a text, by byte offsets."""

from collections.abc import Iterable
from typing import NamedTuple


class TextEdit(NamedTuple):
    """Puts `data` in place of the bytes from `start` up to `end`."""

    start: int
    end: int
    data: bytes

    def moved(self, distance: int) -> "TextEdit":
        return TextEdit(self.start + distance, self.end + distance, self.data)


def apply(data: bytes, edits: Iterable[TextEdit]) -> bytes:
    """The edits must be in order."""
    pieces: list[bytes] = []
    position = 0
    for start, end, new in edits:
        pieces += data[position:start], new
        position = end
    return b"".join([*pieces, data[position:]])
