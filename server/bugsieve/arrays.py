"""Array types, and the few operations on ragged rows that NumPy lacks."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]


def concat_ranges(starts: Ints, lengths: Ints) -> Ints:
    """`start, start + 1, ...` for each range, one after the other."""
    ends = np.cumsum(lengths)
    places: Ints = np.repeat(starts - (ends - lengths), lengths) + np.arange(ends[-1] if len(ends) else 0)
    return places


def row_ids(lengths: Ints) -> Ints:
    """The row of each item, given the rows' lengths."""
    return np.repeat(np.arange(len(lengths)), lengths)


class Ragged:
    """Rows of any length, one after the other."""

    def __init__(self, items: Ints, lengths: Ints) -> None:
        self._items = items
        self._lengths = lengths
        self._starts = np.cumsum(lengths) - lengths

    def rows(self, wanted: Ints) -> tuple[Ints, Ints]:
        """The items of some rows, and for each the place of its row among them."""
        lengths = self._lengths.take(wanted)
        return self._items.take(concat_ranges(self._starts.take(wanted), lengths)), row_ids(lengths)


def group_sums(groups: Ints, values: Floats | Ints | Flags | None, size: int) -> Floats:
    """The sum of the values in each group, or its size if there are no values."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


def group_maxima(groups: Ints, values: Floats | Ints, size: int) -> Floats:
    """The largest value in each group, and 0 at least."""
    result = np.zeros(size)
    np.maximum.at(result, groups, values.astype(np.float64, copy=False))
    return result


def top_k(scores: Floats, count: int) -> Ints:
    """The places of the highest scores, highest first. Of equal scores the earlier wins."""
    if count >= len(scores) or len(scores) < 200:
        return np.argsort(-scores, kind="stable")[:count]
    high = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return high[np.argsort(-scores[high], kind="stable")[:count]]


def top_k_positive(scores: Floats, count: int) -> Ints:
    """As `best`, among the scores above 0. Partitioning a crowd of equal zeros is slow."""
    positive = np.flatnonzero(scores > 0)
    return positive.take(top_k(scores.take(positive), count))


def scale_by_max(values: Floats) -> Floats:
    """Each value as a share of its column's largest."""
    shares: Floats = values / np.maximum(values.max(axis=0, initial=0), 1e-9)
    return shares
