"""Accuracy@k, MAP and MRR."""

from collections.abc import Collection, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from bugsieve.arrays import Flags, Ints, best
from bugsieve.localize.evidence import Evidence


class Placing(NamedTuple):
    """Where a ranking put the files that one fix changed."""

    ranks: list[int]
    """From 1, ascending. A file that was not ranked has none."""
    wanted: int


def fixed_flags(paths: Sequence[str], fixed: Collection[str]) -> Flags:
    return np.fromiter(map(set(fixed).__contains__, paths), bool, len(paths))


def placing(order: Ints, paths: Sequence[str], fixed: Collection[str]) -> Placing:
    return Placing((np.flatnonzero(fixed_flags(paths, fixed)[order]) + 1).tolist(), len(fixed))


def bm25_order(evidence: Evidence) -> Ints:
    """Plain BM25 of the report's words, the baseline."""
    scores = evidence.text.words.bm25(evidence.query.words.counts)
    return best(scores, len(scores))


def summarize(placings: Sequence[Placing]) -> dict[str, float]:
    firsts = [ranks[0] if ranks else np.inf for ranks, _ in placings]
    precisions = (
        sum(n / rank for n, rank in enumerate(ranks, 1)) / max(wanted, 1) for ranks, wanted in placings
    )
    figures = {f"accuracy@{k}": fmean(first <= k for first in firsts) for k in (1, 5, 10)}
    return figures | {"map": fmean(precisions), "mrr": fmean(1 / first for first in firsts)}
