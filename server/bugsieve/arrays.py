"""Array types, and the few operations on ragged rows that NumPy lacks."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]


def concat_ranges(starts: Ints, lengths: Ints) -> Ints:
    """Returns `start, start + 1, ...` for each range, all in one array."""
    ends = np.cumsum(lengths)
    places: Ints = np.repeat(starts - (ends - lengths), lengths) + np.arange(ends[-1] if len(ends) else 0)
    return places


def row_ids(lengths: Ints) -> Ints:
    """Returns the row number of each item of a ragged array, given the rows' lengths."""
    return np.repeat(np.arange(len(lengths)), lengths)


class Ragged:
    """A ragged array: rows of different lengths, stored back to back."""

    def __init__(self, items: Ints, lengths: Ints) -> None:
        self._items = items
        self._lengths = lengths
        self._starts = np.cumsum(lengths) - lengths

    def rows(self, wanted: Ints) -> tuple[Ints, Ints]:
        """Returns the items of the wanted rows, and for each item the index of its row in `wanted`."""
        lengths = self._lengths.take(wanted)
        return self._items.take(concat_ranges(self._starts.take(wanted), lengths)), row_ids(lengths)


def group_sums(groups: Ints, values: Floats | Ints | Flags | None, size: int) -> Floats:
    """Returns the sum of the values in each group, or the group's size if `values` is None."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


def group_maxima(groups: Ints, values: Floats | Ints, size: int) -> Floats:
    """Returns the largest value in each group, and 0 if it has no positive one."""
    result = np.zeros(size)
    np.maximum.at(result, groups, values.astype(np.float64, copy=False))
    return result


def top_k(scores: Floats, count: int) -> Ints:
    """Returns the indices of the `count` highest scores, highest first. A tie goes to the lower index."""
    if count >= len(scores) or len(scores) < 200:
        return np.argsort(-scores, kind="stable")[:count]
    high = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return high[np.argsort(-scores[high], kind="stable")[:count]]


def top_k_positive(scores: Floats, count: int) -> Ints:
    """Like `top_k`, but only among scores above 0, since partitioning many equal zeros is slow."""
    positive = np.flatnonzero(scores > 0)
    return positive.take(top_k(scores.take(positive), count))


def scale_by_max(values: Floats) -> Floats:
    """Divides each value by the largest in its column."""
    shares: Floats = values / np.maximum(values.max(axis=0, initial=0), 1e-9)
    return shares
