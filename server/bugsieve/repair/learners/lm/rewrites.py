"""Lets the language model write on from the tokens that surprise it, to the end of their lines."""

import time
from collections.abc import Iterator, Sequence

import numpy as np

from bugsieve.java.diff import Hunk, diff
from bugsieve.java.parser import leaves, parse
from bugsieve.java.source import Method
from bugsieve.repair.candidates import Candidate
from bugsieve.repair.learners.lm.reranker import Reranker

_AT_ONCE, _LONGEST = 48, 24
_SHARE = 0.002
"""The score of a rewrite, if the model is sure of its first token."""


def _words(line: str) -> tuple[str, ...]:
    return tuple(
        (leaf.text or b"").decode() for leaf in leaves(parse(line.encode(errors="replace")).root_node)
    )


def _edits(method: Method, line: int, new: Sequence[str]) -> Iterator[list[Hunk]]:
    """The new line in place of the old, each of their differences alone, and the new one before the old."""
    places = [
        place for place, token in enumerate(method.tokens) if method.source.line_of(token.start) == line
    ]
    if not places or not new or method.tokens[places[0]].start < method.body.start_byte:
        return
    first = places[0]
    hunks = [
        Hunk(first + start, first + end, words)
        for start, end, words in diff(method.words[first : places[-1] + 1], new)
    ]
    yield from (hunks, *([hunk] for hunk in hunks))
    if new[-1] == ";":
        yield [Hunk(first, first, tuple(new))]


def rewrites(reranker: Reranker, method: Method, count: int, seconds: float) -> list[Candidate]:
    """From the likeliest `count` tokens that differ from the method's own, as far as the time allows."""
    model, reading = reranker.model, reranker.reading
    chances = reading.best_chances * (reading.best[:-1] != np.array(reranker.tokens)[1:, None])
    chances[: reranker.first_of_body] = 0
    rows, columns = np.unravel_index(np.argsort(-chances, None)[:count], chances.shape)
    found: list[Candidate] = []
    deadline = time.monotonic() + seconds
    for part in np.array_split(np.arange(len(rows)), -(-len(rows) // _AT_ONCE)):
        if found and time.monotonic() > deadline:
            break
        kept = rows[part] + 1
        written = reading.write(kept, reading.best[rows[part], columns[part]], _LONGEST)
        for length, tokens, chance in zip(kept, written, chances[rows[part], columns[part]], strict=True):
            before, after = model.decode(reranker.tokens[1:length]), model.decode(tokens)
            text = before.rpartition("\n")[2] + after.partition("\n")[0]
            edits = _edits(method, reranker.first_line + before.count("\n"), _words(text))
            found += [Candidate(hunks, _SHARE * float(chance)) for hunks in edits if hunks]
    return found
