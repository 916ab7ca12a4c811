"""Data augmentation: the same fix, in a method with some of the statements around it removed."""

from bisect import bisect_left
from random import Random

from benchmarks.fixfilterfix.bfp_format import parse_tokens
from benchmarks.fixfilterfix.datasets import Words
from bugsieve.java.diff import Hunk, diff, patch
from bugsieve.java.parser import find, parts


def cropped(buggy: Words, fixed: Words, max_tokens: int, random: Random) -> tuple[Words, Words] | None:
    """Returns the pair with at least one statement removed and at most `max_tokens` tokens, or None."""
    if (method := parse_tokens(buggy)) is None:
        return None
    starts, hunks = [token.start for token in method.tokens], diff(buggy, fixed)
    needed = {word for hunk in hunks for word in hunk.words}
    spans = [
        range(bisect_left(starts, statement.start_byte), bisect_left(starts, statement.end_byte))
        for block in find(method.node, "block")
        for statement in parts(block)
        if statement.type != "return_statement"
    ]
    random.shuffle(spans)
    removed: set[int] = set()
    for span in spans:
        if any(span.start < hunk.end and hunk.start < span.stop for hunk in hunks):
            continue
        left = {word for place, word in enumerate(buggy) if place not in removed and place not in span}
        if needed.isdisjoint(set(buggy) - left):
            removed.update(span)
        if removed and len(buggy) - len(removed) <= max_tokens:
            removals = [Hunk(place, place + 1, ()) for place in sorted(removed)]
            return patch(buggy, removals), patch(buggy, sorted(removals + hunks))
    return None
