"""Hunks that only reorder expressions, carried out so that each comment moves with its expression."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bugsieve.java.diff import Hunk
from bugsieve.java.source import NEWLINE, Method

_BLOCK_COMMENT = rb"/\*(?:(?!\*/)[^\r\n])*\*/"
_LEADING = re.compile(rb"(?:%b[ \t]*)?\Z" % _BLOCK_COMMENT)
_TRAILING = re.compile(rb"(?:[ \t]*%b)?" % _BLOCK_COMMENT)
_REST_OF_LINE = re.compile(rb"(?:[ \t]*(?://[^\r\n]*|%b))?(?=[ \t]*[\r\n])" % _BLOCK_COMMENT)
_PUNCTUATION = frozenset({";", ")", "{", ",", "&&", "||"})


class _Slot(NamedTuple):
    """The bytes of the file that belong to an expression."""

    text: range
    """The expression, with the block comments that touch it."""
    remark: range | None
    """The comment that ends its line, which may be empty. None if more code follows on that line."""


def _slot(method: Method, hunk: Hunk) -> _Slot:
    tokens, data = method.tokens, method.source.data
    leading = _LEADING.search(data, tokens[hunk.start - 1].end, tokens[hunk.start].start)
    trailing = _TRAILING.match(data, tokens[hunk.end - 1].end)
    assert leading and trailing
    end = trailing.end()
    for token in tokens[hunk.end :]:
        if token.text not in _PUNCTUATION or NEWLINE.search(data, end, token.start):
            break
        end = token.end
    remark = _REST_OF_LINE.match(data, end)
    return _Slot(range(leading.start(), trailing.end()), range(*remark.span()) if remark else None)


def _moves(method: Method, hunks: Sequence[Hunk]) -> list[tuple[range, range]]:
    """Returns pairs of a destination and its source, or none if the hunks are no permutation."""
    old = [method.words[hunk.start : hunk.end] for hunk in hunks]
    if len(hunks) < 2 or not all(old) or sorted(old) != sorted(hunk.words for hunk in hunks):
        return []
    if hunks[0].start == 0 or any(";" in words for words in old):
        return []
    slots = [_slot(method, hunk) for hunk in hunks]
    sources = [slots[old.index(hunk.words)] for hunk in hunks]
    if len(set(sources)) < len(slots):  # of two equal expressions, it is open which goes where
        return []
    moves = [(slot.text, source.text) for slot, source in zip(slots, sources, strict=True)]
    remarks = [
        (slot.remark, source.remark)
        for slot, source in zip(slots, sources, strict=True)
        if slot.remark is not None and source.remark is not None
    ]
    return sorted(moves + remarks if len(remarks) == len(slots) else moves, key=lambda move: move[0].start)


def _comment_starts(method: Method, first: int, last: int) -> list[int]:
    """Returns where the first comment starts in each gap between the tokens `first` and `last`."""
    tokens, data = method.tokens, method.source.data
    starts = (data.find(b"/", tokens[place].end, tokens[place + 1].start) for place in range(first, last))
    return [start for start in starts if start >= 0]


def reordered(method: Method, hunks: Sequence[Hunk]) -> list[tuple[int, int, bytes]]:
    """Returns the edits of the file, if the hunks reorder expressions that have comments. Otherwise none."""
    moves, data = _moves(method, hunks), method.source.data
    edits = [(to.start, to.stop, data[source.start : source.stop]) for to, source in moves]
    if not any(b"//" in text or b"/*" in text for _, _, text in edits):
        return []
    return [(start, end, text) for start, end, text in edits if data[start:end] != text]


def displaces_comment(method: Method, hunks: Sequence[Hunk]) -> bool:
    """Returns True if applying the hunks would separate a comment from the code that it stands beside."""
    if moves := _moves(method, hunks):
        starts = _comment_starts(method, hunks[0].start, hunks[-1].end - 1)
        return any(not any(start in source for _, source in moves) for start in starts)
    return any(_comment_starts(method, hunk.start, hunk.end - 1) for hunk in hunks)
