"""The one converter between byte offsets and the client's positions."""

from lsprotocol import types

from bugsieve.java.source import Source
from bugsieve.workspace.decoding import to_text

_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def to_bytes(text: str) -> bytes:
    """Half of a surrogate pair, which editors allow, keeps its place."""
    return text.encode("utf-8", "surrogatepass")


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def as_opened(data: bytes) -> bytes:
    """A saved file, as an editor will send it."""
    return to_bytes(to_text(data))


class Positions:
    def __init__(self, source: Source, encoding: str) -> None:
        self._source = source
        self._codec, self._width = _UNITS[encoding]

    def _units(self, text: str) -> int:
        return len(text.encode(self._codec, "surrogatepass")) // self._width

    def position(self, offset: int) -> types.Position:
        line = self._source.line_of(offset) - 1
        return types.Position(
            line, self._units(from_bytes(self._source.data[self._source.line_starts[line] : offset]))
        )

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line, or of the file, means that end."""
        data, starts = self._source.data, self._source.line_starts
        if position.line >= len(starts):
            return len(data)
        start, end = [*starts[position.line : position.line + 2], len(data)][:2]
        units = from_bytes(data[start:end].rstrip(b"\r\n")).encode(self._codec, "surrogatepass")
        return start + len(units[: position.character * self._width].decode(self._codec, "ignore").encode())
