"""Token hunks to edits of bytes. Comments, layout and line endings stay as they are."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from bugsieve.java.diff import Hunk, diff, shared_start
from bugsieve.java.parser import encode
from bugsieve.java.reordering import reordered
from bugsieve.java.source import NEWLINE, Method
from bugsieve.workspace.edits import TextEdit

_SPACED_KEYWORDS = frozenset(
    "if for while switch catch try synchronized return throw case else do assert yield instanceof".split()
)
_CONTINUATIONS = frozenset({"else", "catch", "finally", ")", ",", ";", "."})
_TYPE_ARGUMENTS = re.compile(r"(?:[A-Z]\w*|\.) <(?: (?:[\w$]+|[?,.&<\[\]]))*?(?: >)+(?= |$)")
_INDENT = re.compile(rb"[ \t]*")
_TRAILING_COMMENTS = re.compile(rb"(?:[ \t]|/\*.*?\*/|//[^\r\n]*)*\s*", re.DOTALL)


def text_edits(method: Method, hunks: Sequence[Hunk]) -> list[TextEdit]:
    """Returns the edits for some hunks, in order, with offsets from the method's start."""
    if moves := reordered(method, hunks):
        return [TextEdit(*move).moved(-method.start) for move in moves]
    layout = _layout_of(method)
    edits = [layout.edit(part) for hunk in hunks for part in _smallest(method.words, hunk)]
    return [edit.moved(-method.start) for edit in edits]


def indentation(method: Method, offset: int) -> bytes:
    """Returns the indentation of the line that contains an offset of the file."""
    source = method.source
    found = _INDENT.match(source.data, source.line_start(offset))
    return found[0] if found else b""


def line_ending(method: Method) -> bytes:
    data = method.source.data
    found = NEWLINE.search(data, method.start) or NEWLINE.search(data)
    return found[0] if found else b"\n"


def spaced(words: Sequence[str]) -> str:
    """The tokens of one line, with the spaces that Java is usually written with."""
    generic = _type_argument_places(words, 0, len(words))
    return "".join(
        f" {word}" if place and _is_spaced(words, place, generic) else word
        for place, word in enumerate(words)
    )


def _smallest(old: Sequence[str], hunk: Hunk) -> Iterator[Hunk]:
    """Splits a hunk that spans statements, so that the tokens it leaves unchanged keep their spacing."""
    if ";" not in old[hunk.start : hunk.end]:
        yield hunk
        return
    for start, end, words in diff(old[hunk.start : hunk.end], hunk.words, gap=2):
        yield Hunk(hunk.start + start, hunk.start + end, words)


def _trimmed(data: bytes, edit: TextEdit, before: int, after: int) -> TextEdit:
    """Returns the edit without its unchanged ends, of at most `before` and `after` bytes."""
    start, end, new = edit
    head = shared_start(data[start : start + before], new)
    if new[:head].endswith(b"\r"):  # a CRLF is never cut in two
        head -= 1
    start, new = start + head, new[head:]
    tail = shared_start(data[max(end - after, start) : end][::-1], new[::-1])
    if tail > 0 and data[end - tail - 1 : end - tail + 1] == b"\r\n":
        tail -= 1
    return TextEdit(start, end - tail, new[: len(new) - tail])


def _is_operand(word: str) -> bool:
    return (word[-1].isalnum() or word[-1] in "_$\"')]") and word not in _SPACED_KEYWORDS


def _is_spaced(words: Sequence[str], place: int, generic: set[int]) -> bool:
    """Returns True if Java is usually written with a space before the word at `place`."""
    left, right = words[place - 1], words[place]
    follows_operand = place > 1 and _is_operand(words[place - 2])
    if place in generic or (place - 1 in generic and (left == "<" or right in "([")):
        return False
    if left in ("(", "[", ".", "!", "~", "@", "::") or right in (")", "[", "]", ".", ",", ";", "::", "..."):
        return False
    if left in ("+", "-", "++", "--") and not follows_operand:
        return right[0] in "+-"
    if right in ("++", "--"):
        return not _is_operand(left)
    return right != "(" or left == ")" or not _is_operand(left)


class _Layout:
    def __init__(self, method: Method) -> None:
        self._method, self._tokens, self._data = method, method.tokens, method.source.data
        self._newline = line_ending(method)
        self._inline = not NEWLINE.search(self._data, method.body.start_byte, method.end)
        indents = [indentation(method, token.start) for token in self._tokens if token.text in ("{", ";")]
        steps = [inner[len(outer) :] for outer, inner in pairwise(indents) if len(inner) > len(outer)]
        self._step = min(steps, key=len, default=b"\t" if b"\t" in method.lead else b"    ")

    def _gap(self, place: int) -> bytes:
        """Returns the white space and comments before a token."""
        inside = 0 < place < len(self._tokens)
        return self._data[self._tokens[place - 1].end : self._tokens[place].start] if inside else b""

    def edit(self, hunk: Hunk) -> TextEdit:
        start, end, words = hunk
        tokens = self._tokens
        gaps = [self._gap(place) for place in range(start, end + 1)]
        separators = self._separators(hunk)
        before, after = gaps[0], gaps[-1]
        comments = b"".join(gap for gap in gaps[1:-1] if gap.strip())
        if not words:
            text = _joined_gap(before, comments, after, separators[0])
        else:
            if start == end:
                before, after = self._split_gap(before, separators)
            elif not NEWLINE.search(before) and not before.strip() and not self._same_kind(start, words[0]):
                before = separators[0]
            if start < end and not after.strip(b" \t") and not self._same_kind(end - 1, words[-1]):
                after = separators[-1]
            written = b"".join(s + encode(w) for s, w in zip([b"", *separators[1:-1]], words, strict=True))
            text = before + comments.lstrip(b" ") + written + after
        first = tokens[start - 1].end if start else tokens[0].start
        whole = TextEdit(first, tokens[end].start if end < len(tokens) else tokens[-1].end, text)
        return _trimmed(self._data, whole, len(gaps[0]), len(gaps[-1]))

    def _same_kind(self, place: int, word: str) -> bool:
        """Returns True if the token and its replacement are both names, or both binary operators."""
        old = self._tokens[place].text
        return all(w[0].isalnum() for w in (old, word)) or all(
            w[0] in "<>=&|*/%" or w == "!=" for w in (old, word)
        )

    def _split_gap(self, gap: bytes, separators: list[bytes]) -> tuple[bytes, bytes]:
        """Returns the text before and after tokens that are inserted into a gap."""
        first, last = separators[0], separators[-1]
        if not gap.strip() and not NEWLINE.search(gap):
            return first, last
        breaks = list(NEWLINE.finditer(gap))
        if not NEWLINE.match(first):
            return first, gap
        if not NEWLINE.match(last) or not breaks:
            return gap, last
        # A comment on a line of its own describes the code below it, so new lines go above it.
        trailing = _TRAILING_COMMENTS.match(gap)
        line = next((one for one in reversed(breaks) if trailing and one.end() <= trailing.end()), breaks[-1])
        return gap[: line.end()] + first.lstrip(b"\r\n"), gap[line.start() :]

    def _separators(self, hunk: Hunk) -> list[bytes]:
        """Returns the white space before each new word, and after the last."""
        start, end, new = hunk
        old = self._method.words
        words = [*old[:start], *new, *old[end:]]
        generic = _type_argument_places(words, max(start - 20, 0), start + len(new) + 20)
        indent = indentation(self._method, self._tokens[self._statement_start(start)].start)
        if start and old[start - 1] == "{":
            indent += self._step
        open_brackets = _open_brackets(words[:start])
        wraps = new.count("}") > new.count("{")  # it ends a new block, whose old lines keep their indentation
        shares_line = (
            start > 0
            and old[start - 1] in (";", "{")
            and old[start] != "}"
            and not NEWLINE.search(self._gap(start))
        )
        separators = []
        for place in range(start, start + len(new) + 1):
            if not 0 < place < len(words):
                separators.append(b"")
                continue
            left, right = words[place - 1], words[place]
            if place > start:
                open_brackets = _open_brackets([*open_brackets, left])
                if left == "{":
                    indent += self._step
            if right == "}" and not (wraps and place < start + len(new)):
                indent = indent.removesuffix(self._step)
            ends = left in (";", "{") or (left == "}" and right not in _CONTINUATIONS)
            if ends and open_brackets[-1:] != ["("] and not (self._inline or shares_line):
                separators.append(self._newline + indent)
            else:
                separators.append(b" " if _is_spaced(words, place, generic) else b"")
        return separators

    def _statement_start(self, place: int) -> int:
        """Returns the first token of the statement that contains this place, or ends just before it."""
        words, first, depth = self._method.words, max(place - 1, 0), 0
        if words[first] == "}":
            return first
        while first > 0 and (depth > 0 or words[first - 1] not in (";", "{", "}")):
            first -= 1
            depth += (words[first] == ")") - (words[first] == "(")
        return first


_layout_of = lru_cache(2)(_Layout)


def _open_brackets(words: Sequence[str]) -> list[str]:
    stack: list[str] = []
    for word in words:
        if word in ("(", "{"):
            stack.append(word)
        elif word in (")", "}"):
            del stack[-1:]
    return stack


def _type_argument_places(words: Sequence[str], start: int, end: int) -> set[int]:
    """Returns the places of the angle brackets that enclose type arguments."""
    text = " ".join("0" if " " in word else word for word in words[start:end])
    places = set()
    for match in _TYPE_ARGUMENTS.finditer(text):
        first = start + text.count(" ", 0, match.start())
        places |= {first + n for n, word in enumerate(match[0].split()) if word in "<>"}
    return places


def _joined_gap(before: bytes, comments: bytes, after: bytes, separator: bytes) -> bytes:
    """Returns the gap that is left where tokens are deleted. A line that they filled is deleted too."""
    if not comments and (breaks := list(NEWLINE.finditer(before))) and not before[breaks[-1].end() :].strip():
        rest = after.lstrip(b" \t")
        return before[: breaks[-1].start()] + rest if NEWLINE.match(rest) else before + rest
    kept = b"".join(gap for gap in (before, comments, after) if gap.strip(b" \t"))
    return kept or separator
