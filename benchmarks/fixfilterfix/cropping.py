"""More pairs from one: the same fix in a method that lacks some of the statements around it."""

from bisect import bisect_left
from random import Random

from benchmarks.fixfilterfix.form import parsed
from benchmarks.fixfilterfix.sets import Words
from bugsieve.java.diff import Hunk, diff, patch
from bugsieve.java.parser import find, parts


def cropped(buggy: Words, fixed: Words, most: int, random: Random) -> tuple[Words, Words] | None:
    """Without one statement at least, and with at most `most` tokens, if that can be."""
    if (method := parsed(buggy)) is None:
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
    gone: set[int] = set()
    for span in spans:
        if any(span.start < hunk.end and hunk.start < span.stop for hunk in hunks):
            continue
        left = {word for place, word in enumerate(buggy) if place not in gone and place not in span}
        if needed.isdisjoint(set(buggy) - left):
            gone.update(span)
        if gone and len(buggy) - len(gone) <= most:
            removals = [Hunk(place, place + 1, ()) for place in sorted(gone)]
            return patch(buggy, removals), patch(buggy, sorted(removals + hunks))
    return None
