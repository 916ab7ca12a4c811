"""Turns a report into a query: its terms, weighted for each part of the report."""

import re
from dataclasses import dataclass

import numpy as np

from bugsieve.arrays import Flags, Floats, Ints, group_sums
from bugsieve.localize.index.terms import (
    KIND_SHIFT,
    key_term,
    pack,
    packed_terms,
    phrases,
    prose_pairs,
    unpack,
)
from bugsieve.localize.report import Report

MAX_FRAMES = 200
_OPENING_BYTES = 400
_GENERIC_WORDS = unpack(
    packed_terms(
        b"anymore app application bad broke broken bug crash error expected fail failure fix get got "
        b"happen hello help hi issue like look need nothing please problem program properly really "
        b"seem since something sometimes still thank thing today try urgent use work wrong yesterday"
    )
)
_KEY = re.compile(rb"(?<![\w.-])[A-Za-z]\w*+(?:[.-]\w++)+")
_QUALIFIER = re.compile(rb"(?<![\w.])(?:[a-z]\w*+\.){2,}(?=[A-Z])")


@dataclass(frozen=True)
class QueryTerms:
    """The distinct terms of one kind, sorted, with their weight in each part of the report."""

    ids: Ints
    title: Floats
    opening: Floats
    """The weights in the title and the first sentences."""
    prose: Floats
    """The weights in the whole text. They saturate, so that a repetitive log cannot drown the rest."""
    trace: Floats
    counts: Floats
    """The raw frequency of each term in the prose and the stack frames."""


@dataclass(frozen=True)
class Query:
    report: Report
    words: QueryTerms
    names: QueryTerms
    pairs: QueryTerms
    phrases: QueryTerms

    @property
    def informative(self) -> Flags:
        """A mask over `words`: False for generic words such as "error" and "crash"."""
        return ~np.isin(self.words.ids, _GENERIC_WORDS)


def build_query(report: Report) -> Query:
    prose = report.prose.encode(errors="replace")
    frames = dict.fromkeys((f.path.rpartition("/")[2], f.method) for f in report.frames[:MAX_FRAMES])
    traced = [packed_terms(f"{name} {method}".encode(errors="replace")) for name, method in frames]
    whole = _prose_terms(prose)
    texts = [
        _prose_terms(report.title.encode(errors="replace")),
        _prose_terms(prose[:_OPENING_BYTES]) if prose[_OPENING_BYTES:] else whole,
    ]
    texts += [whole + pack([*phrases(prose), *map(key_term, _KEY.findall(prose))]), *traced]
    ids, places = np.unique(unpack(b"".join(texts)), return_inverse=True)
    sizes = [len(text) // 4 for text in texts]
    title, opening, body, stack = np.split(places, np.cumsum(sizes[:3]))
    depths = np.repeat(1 / np.arange(1.0, len(traced) + 1), sizes[3:])
    counts = group_sums(body, None, len(ids))
    columns = (
        np.minimum(group_sums(title, None, len(ids)), 1),
        _saturated(group_sums(opening, None, len(ids))),
        _saturated(counts),
        _saturated(group_sums(stack, depths, len(ids))),
        counts + group_sums(stack, None, len(ids)),
    )
    bounds = ids.searchsorted(np.arange(1, 4, dtype=np.uint32) << KIND_SHIFT)
    kinds = map(slice, [0, *bounds], [*bounds, None])
    return Query(report, *(QueryTerms(ids[kind], *(column[kind] for column in columns)) for kind in kinds))


def _prose_terms(text: bytes) -> bytes:
    text = _QUALIFIER.sub(b"", text)
    return packed_terms(text) + prose_pairs(text)


def _saturated(counts: Floats) -> Floats:
    return counts * 4 / (counts + 3)
