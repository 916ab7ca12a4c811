"""Accuracy@k, MAP and MRR."""

from collections.abc import Collection, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from bugsieve.arrays import Flags, Ints, top_k
from bugsieve.localize.evidence import Evidence


class FixRanks(NamedTuple):
    """The ranks that a ranking gave to the files that one fix changed."""

    ranks: list[int]
    """Ascending, from 1. A fixed file that was not ranked is missing here, but counts in `fixed_count`."""
    fixed_count: int


def fixed_mask(paths: Sequence[str], fixed: Collection[str]) -> Flags:
    return np.fromiter(map(set(fixed).__contains__, paths), bool, len(paths))


def fix_ranks(order: Ints, paths: Sequence[str], fixed: Collection[str]) -> FixRanks:
    return FixRanks((np.flatnonzero(fixed_mask(paths, fixed)[order]) + 1).tolist(), len(fixed))


def bm25_order(evidence: Evidence) -> Ints:
    """Returns all files ranked by plain BM25 on the report's words, which is the baseline."""
    scores = evidence.text.words.bm25(evidence.query.words.counts)
    return top_k(scores, len(scores))


def summarize(ranked_fixes: Sequence[FixRanks]) -> dict[str, float]:
    firsts = [ranks[0] if ranks else np.inf for ranks, _ in ranked_fixes]
    precisions = (
        sum(n / rank for n, rank in enumerate(ranks, 1)) / max(fixed_count, 1)
        for ranks, fixed_count in ranked_fixes
    )
    figures = {f"accuracy@{k}": fmean(first <= k for first in firsts) for k in (1, 5, 10)}
    return figures | {"map": fmean(precisions), "mrr": fmean(1 / first for first in firsts)}
