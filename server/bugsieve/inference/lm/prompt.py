"""The text that the repair model reads and the answer that it writes, in training and in use.

Each line of the method has a letter. A hunk of the answer is the letter of the first old line that it
touches, its new lines, and the letter of the old line that follows them. A full stop ends the answer:

    class Stack
    int size

    a int last() {
    b return items[size];
    c }
    Fix:
    b return items[size - 1];
    c.

An insertion names the same letter twice, and a deletion has no new line. The place comes first, so a known
line is a forced first token. The adapter is trained on exactly this text: any change needs a new `FORMAT`.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from string import ascii_letters

from bugsieve.inference.lm.lines import Line, split_lines
from bugsieve.inference.lm.outline import outline
from bugsieve.java.diff import Hunk, diff, patch
from bugsieve.java.parser import COMMENTS, decode, encode, find, leaves, parsable, parse
from bugsieve.java.source import Method

FORMAT = "lettered-lines-1"
LABELS = ascii_letters
END = "."
_MOST_LINES = len(LABELS) - 1
"""The last label stands for the end of the window."""
_WINDOW_CHARACTERS, _LINE_CHARACTERS = 2200, 400
_COMMENT_CHARACTERS, _ALL_COMMENT_CHARACTERS = 100, 400
_REPORT_CHARACTERS = 240
_HUNK = re.compile(r"([a-zA-Z])((?: [^\n]+\n)+|\n)([a-zA-Z])(?:\n|\.\Z)")
_COMMENT_MARKS = re.compile(r"^\s*(?://+|/?\*+/?)|\*+/$", re.MULTILINE)


def _one_line(text: str, length: int) -> str:
    return " ".join(text.split())[:length]


def _window(lines: Sequence[Line], centre: int) -> range:
    """As many lines around `centre` as fit."""
    start, end, room = centre, centre, _WINDOW_CHARACTERS
    for number in sorted(range(len(lines)), key=lambda number: abs(number - centre))[:_MOST_LINES]:
        if (room := room - min(len(lines[number].text), _LINE_CHARACTERS)) < 0:
            break
        start, end = min(start, number), max(end, number + 1)
    return range(start, end)


class Prompt:
    """A method as the model sees it. Of a long one, it sees the lines around the token at `centre`."""

    def __init__(self, method: Method, centre: int = 0, report: str = "") -> None:
        self.method, self._report = method, _one_line(report, _REPORT_CHARACTERS)
        self.lines = split_lines(method.words)
        self.window = _window(self.lines, self.line_of(centre))
        self._texts = [line.text for line in self.lines]

    def line_of(self, place: int) -> int:
        """The index in `lines` of the line that holds a token."""
        return max(bisect_right(self.lines, place, key=lambda line: line.start) - 1, 0)

    def label(self, line: int) -> str:
        return LABELS[line - self.window.start]

    def _comments(self) -> dict[int, str]:
        """By the line that they stand before, or on."""
        method, comments, room = self.method, dict[int, str](), _ALL_COMMENT_CHARACTERS
        for node in find(method.node, *sorted(COMMENTS)):
            place = bisect_right(method.tokens, node.start_byte, key=lambda token: token.start)
            is_trailing = b"\n" not in method.source.data[method.tokens[place - 1].end : node.start_byte]
            if (line := self.line_of(place - is_trailing)) in self.window and room > 0:
                earlier, text = comments.get(line, ""), _COMMENT_MARKS.sub("", method.source.text(node))
                comments[line] = _one_line(f"{earlier} {text}", _COMMENT_CHARACTERS)
                room -= len(comments[line]) - len(earlier)
        return comments

    def text(self) -> str:
        lines, window, comments = self.lines, self.window, self._comments()
        end = lines[window.stop].start if window.stop < len(lines) else None
        rows = outline(self.method, [*self.method.words[lines[window.start].start : end], self._report])
        if self._report:
            rows.append(f"Report: {self._report}")
        rows.append("")
        if window.start:
            rows += [f" {_one_line(lines[0].text, _LINE_CHARACTERS)}", " ..."]
        for line in window:
            if comments.get(line):
                rows.append(f" // {comments[line]}")
            rows.append(f"{self.label(line)} {' '.join(lines[line].text.splitlines())[:_LINE_CHARACTERS]}")
        if end is not None:
            rows.append(f"{self.label(window.stop)} ...")
        return parsable(encode("\n".join([*rows, "Fix:", ""]))).decode()

    def changes(self, words: Sequence[str]) -> list[Hunk]:
        """What turns the method into `words`, as hunks of lines."""
        return diff(self._texts, [line.text for line in split_lines(words)])

    def answer(self, words: Sequence[str]) -> str | None:
        """The answer that turns the method into `words`. None if the window or the format cannot say it."""
        hunks = self.changes(words)
        if not hunks or hunks[0].start not in self.window or hunks[-1].end > self.window.stop:
            return None
        if any("\n" in line for hunk in hunks for line in hunk.words):  # a text block
            return None
        written = (
            self.label(start) + ("".join(f" {line}\n" for line in new) or "\n") + self.label(end)
            for start, end, new in hunks
        )
        return parsable(encode("\n".join(written) + END)).decode()

    def words_after(self, answer: str) -> tuple[str, ...] | None:
        """The method's tokens with an answer applied. None if it is no answer, or gives no Java."""
        hunks: list[Hunk] = []
        offset = 0
        while offset < len(answer):
            if not (found := _HUNK.match(answer, offset)):
                return None
            start, end = (self.window.start + LABELS.index(found[group]) for group in (1, 3))
            if not (hunks[-1].end if hunks else 0) <= start <= end <= self.window.stop:
                return None
            hunks.append(Hunk(start, end, (found[2],)))
            offset = found.end()
        data = encode("\n".join(["class C {", *patch(self._texts, hunks), "}"]))
        root = parse(parsable(data)).root_node
        if root.has_error or not answer.endswith(END):
            return None
        return tuple(decode(data[leaf.start_byte : leaf.end_byte]) for leaf in leaves(root))[3:-1]
