"""Probes the statements that a change touches, to tell which of its lines no test reaches."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from pathlib import Path

from bugsieve.execution.coverage import instrumented
from bugsieve.java.jvm.javac import Texts
from bugsieve.java.jvm.probes import branch_probe, branches, coverage_probe, probed_statements
from bugsieve.java.source import NEWLINE, Source
from bugsieve.workspace.edits import TextEdit

_IDLE = ("{", "}", ")", ";", "else")


def _new_lines(old: bytes, new: bytes) -> Iterator[int]:
    """Yields the lines of `new` that `old` lacks, counted from 1. Indentation is no change."""
    before, after = ([line.strip() for line in NEWLINE.split(data)] for data in (old, new))
    for kind, _, _, start, end in SequenceMatcher(None, before, after).get_opcodes():
        if kind != "equal":
            yield from range(start + 1, end + 1)


def _code_start(source: Source, line: int) -> int | None:
    """Returns the offset of the line's first token that does something."""
    start, end = source.line_starts[line - 1], (source.line_starts[line : line + 1] or [len(source.data)])[0]
    method = source.method_on_line(line)
    inside = (
        (one for one in method.tokens if max(start, method.body.start_byte) <= one.start < end)
        if method
        else ()
    )
    return next((token.start for token in inside if token.text not in _IDLE), None)


class ChangedLines:
    def __init__(self, texts: Mapping[Path, tuple[bytes, bytes]]) -> None:
        """Takes the old and the new UTF-8 text of each file."""
        self.size = 1
        self._probes: dict[tuple[Path, int], int] = {}
        self.texts: Texts = {path: self._instrumented(path, *pair) for path, pair in texts.items()}

    def _instrumented(self, path: Path, old: bytes, new: bytes) -> bytes:
        source, numbers, edits = Source(new), dict[int, int](), list[TextEdit]()
        methods = [method for method in source.methods if not method.broken]
        bare = {one for method in methods for one in branches(method)}
        statements = [*bare, *(one for method in methods for one in probed_statements(method))]
        for line in _new_lines(old, new):
            if (offset := _code_start(source, line)) is None:
                continue
            holders = (one for one in statements if one.start_byte <= offset < one.end_byte)
            if not (holder := max(holders, key=lambda one: one.start_byte, default=None)):
                continue
            if (start := holder.start_byte) not in numbers:
                numbers[start], self.size = self.size, self.size + 1
                edits += (
                    branch_probe(holder, numbers[start])
                    if holder in bare
                    else [coverage_probe(start, numbers[start])]
                )
            self._probes[path, line] = numbers[start]
        return instrumented(source, edits)

    def unreached(self, reached: set[int]) -> list[tuple[Path, int]]:
        return [place for place, number in self._probes.items() if number not in reached]
