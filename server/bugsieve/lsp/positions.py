"""The one converter between byte offsets and the client's positions."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from lsprotocol import types

_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_NEWLINE = re.compile(rb"\r\n?|\n")


def to_bytes(text: str) -> bytes:
    """Half of a surrogate pair, which editors allow, keeps its place."""
    return text.encode("utf-8", "surrogatepass")


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


class Positions:
    def __init__(self, data: bytes, encoding: str, line_starts: Sequence[int] = ()) -> None:
        self._data, (self._codec, self._width) = data, _UNITS[encoding]
        self._starts = line_starts or [0, *(match.end() for match in _NEWLINE.finditer(data))]

    def position(self, offset: int) -> types.Position:
        line = bisect_right(self._starts, offset) - 1
        before = from_bytes(self._data[self._starts[line] : offset])
        return types.Position(line, len(before.encode(self._codec, "surrogatepass")) // self._width)

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def line_span(self, line: int) -> tuple[int, int]:
        """Returns the offsets of a line without its ending. A line past the file's end is empty."""
        start, end = [*self._starts[line : line + 2], len(self._data), len(self._data)][:2]
        return start, start + len(self._data[start:end].rstrip(b"\r\n"))

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line, or of the file, means that end."""
        start, end = self.line_span(position.line)
        units = from_bytes(self._data[start:end]).encode(self._codec, "surrogatepass")
        return start + len(units[: position.character * self._width].decode(self._codec, "ignore").encode())
