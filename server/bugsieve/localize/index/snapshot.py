"""A project at one moment: everything that a ranking may look at."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from bugsieve.arrays import Ints
from bugsieve.localize.index.files import FileTable
from bugsieve.localize.index.history_view import HistoryView
from bugsieve.localize.index.postings import Postings, entries
from bugsieve.localize.index.terms import unpack

_Value = TypeVar("_Value")


class Bundles:
    """The messages of the resource bundles, each a document of phrases."""

    def __init__(self, stored: Sequence[bytes]) -> None:
        phrases, keys, identifiers = unpack(b"".join(stored)).reshape(-1, 3).T
        self.keys, first, messages = np.unique(keys, return_index=True, return_inverse=True)
        self.identifiers: Ints = identifiers[first]
        self.phrases = Postings(entries(phrases, messages), len(self.keys))
        self.sizes: Ints = np.bincount(messages, minlength=len(self.keys))


@dataclass(frozen=True)
class Snapshot:
    files: FileTable
    bags: Sequence[bytes]
    content: Postings
    bundles: Bundles
    history: HistoryView
    per_file_cache: Callable[[str, Callable[[bytes], bytes], Sequence[int]], list[bytes]]
    """Applies a function to some files' contents, and caches each result under the given name."""
    notes: list[str] = field(default_factory=list)
    """Caveats for the user, such as missing history."""
    _kept: dict[object, object] = field(default_factory=dict)

    def memoize(self, compute: Callable[["Snapshot"], _Value]) -> _Value:
        """Computes a value that does not depend on the report, once for this snapshot."""
        if compute not in self._kept:
            self._kept[compute] = compute(self)
        return self._kept[compute]  # type: ignore[return-value]
