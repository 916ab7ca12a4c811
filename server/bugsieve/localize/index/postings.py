"""An inverted index in one sorted array, with BM25, TF-IDF cosine and rVSM scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bugsieve.arrays import Floats, Ints, concat_ranges, group_sums, row_ids
from bugsieve.localize.index.terms import KIND_SHIFT, unpack

K1, B = 1.2, 0.75
_LOG_COUNT = np.log(np.maximum(np.arange(256), 1), dtype=np.float32) + 1
_FIRST_NAME = np.uint64(1 << KIND_SHIFT + 32)

# An entry is 64 bits: the term (32), the document (24) and the count (8).


def entries(terms: Ints, documents: Ints | None = None) -> Ints:
    """Returns sorted entries with each term's count in each document, or in one bag without documents."""
    keys = terms.astype(np.uint64) << 32
    if documents is not None:
        keys |= documents.astype(np.uint64) << 8
    keys.sort()
    starts, counts = _runs(keys)
    counted: Ints = keys[starts] | np.minimum(counts, 255).astype(np.uint64)
    return counted


def bag_of_terms(packed: bytes) -> bytes:
    return entries(unpack(packed)).tobytes()


def entries_of(texts: Sequence[bytes]) -> Ints:
    """Returns the entries of several documents, each given as packed terms."""
    return entries(unpack(b"".join(texts)), row_ids(_sizes(texts) // 4))


def terms_of(keys: Ints) -> Ints:
    return keys.view(np.uint32)[1::2]


def documents_of(keys: Ints) -> Ints:
    return (keys.view(np.uint32)[::2] >> 8).astype(np.intp)


def counts_of(keys: Ints) -> Ints:
    return keys.view(np.uint8)[::8]


def bm25_tf(counts: Ints, relative_lengths: Floats) -> Floats:
    """Returns BM25's saturated, length-normalized term frequency."""
    tf: Floats = counts * (K1 + 1) / (counts + K1 * (1 - B + B * relative_lengths))
    return tf


def _sizes(parts: Sequence[bytes]) -> Ints:
    return np.fromiter(map(len, parts), np.intp, len(parts))


def _runs(values: Ints) -> tuple[Ints, Ints]:
    """Returns where each run of equal values starts, and its length."""
    edges = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=edges[1:-1])
    bounds = np.flatnonzero(edges) if len(values) else np.zeros(1, np.intp)
    return bounds[:-1], bounds[1:] - bounds[:-1]


class Postings:
    def __init__(self, keys: Ints, size: int) -> None:
        self.keys = keys
        self.size = size
        self.words = keys[: keys.searchsorted(_FIRST_NAME)]
        self._word_documents = documents_of(self.words)
        self.lengths = group_sums(self._word_documents, counts_of(self.words), size)
        """Each document's length. Only words count, since the other kinds of term repeat the same text."""
        self.relative_lengths = self.lengths / max(self.lengths.sum() / max(size, 1), 1e-9)

    @classmethod
    def of_texts(cls, texts: Sequence[bytes]) -> "Postings":
        return cls(entries_of(texts), len(texts))

    @classmethod
    def of_bags(cls, bags: Sequence[bytes]) -> "Postings":
        keys = np.repeat(np.arange(len(bags), dtype=np.uint64) << 8, _sizes(bags) // 8)
        keys |= np.frombuffer(b"".join(bags), np.uint64)
        keys.sort()
        return cls(keys, len(bags))

    @cached_property
    def norms(self) -> Floats:
        """The length of each document's TF-IDF vector."""
        _, frequencies = _runs(terms_of(self.words))
        weights = np.repeat(np.log(self.size / frequencies).astype(np.float32), frequencies)
        weights *= _LOG_COUNT.take(counts_of(self.words))
        return np.sqrt(group_sums(self._word_documents, weights * weights, self.size)) + 1e-9

    @cached_property
    def length_bonus(self) -> Floats:
        """rVSM's factor, which grows with a document's number of distinct words."""
        distinct = group_sums(self._word_documents, None, self.size)
        spread = (distinct - distinct.min()) / max(np.ptp(distinct), 1) if self.size else distinct
        bonus: Floats = 1 / (1 + np.exp(-spread))
        return bonus

    def idf(self, frequencies: Ints) -> Floats:
        return np.log1p((self.size - frequencies + 0.5) / (frequencies + 0.5))

    def posting_ranges(self, terms: Ints) -> tuple[Ints, Ints]:
        """Returns where each term's entries start, and its document frequency."""
        lowest = terms.astype(np.uint64) << 32
        starts = self.keys.searchsorted(lowest)
        return starts, self.keys.searchsorted(lowest | 0xFFFFFFFF) - starts

    def match(self, terms: Ints) -> "Hits":
        starts, frequencies = self.posting_ranges(terms)
        found = self.keys.take(concat_ranges(starts, frequencies))
        return Hits(self, frequencies, documents_of(found), counts_of(found))


@dataclass
class Hits:
    """The postings of a query's terms, term by term. Every `weights` has one value for each query term."""

    postings: Postings
    frequencies: Ints
    documents: Ints
    counts: Ints

    @cached_property
    def idf(self) -> Floats:
        return self.postings.idf(self.frequencies)

    @cached_property
    def terms(self) -> Ints:
        """For each entry, the index of its term in the query."""
        return row_ids(self.frequencies)

    @cached_property
    def _bm25_tf(self) -> Floats:
        return bm25_tf(self.counts, self.postings.relative_lengths.take(self.documents))

    @cached_property
    def _log_counts(self) -> Floats:
        return _LOG_COUNT.take(self.counts)

    def total(self, weights: Floats, tf: Floats | Ints | float = 1.0) -> Floats:
        """Returns, for each document, the summed weights of the query terms that it contains."""
        return group_sums(self.documents, np.repeat(weights, self.frequencies) * tf, self.postings.size)

    def bm25(self, weights: Floats) -> Floats:
        return self.total(weights * self.idf, self._bm25_tf)

    def coverage(self, weights: Floats) -> Floats:
        """Returns the share of the query's IDF-weighted terms that each document contains."""
        rarity = weights * self.idf * (self.frequencies > 0)
        return self.total(rarity / max(rarity.sum(), 1e-9))

    def cosine(self, counts: Floats) -> Floats:
        """Returns the cosine similarity of TF-IDF vectors, with logarithmic counts as in BugLocator."""
        idf = np.log(max(self.postings.size, 1) / np.maximum(self.frequencies, 1)) * (self.frequencies > 0)
        query = (np.log(np.maximum(counts, 1)) + (counts > 0)) * idf
        query /= np.sqrt(query @ query) + 1e-9
        return self.total(query * idf, self._log_counts) / self.postings.norms

    def rvsm(self, counts: Floats) -> Floats:
        return self.cosine(counts) * self.postings.length_bonus
