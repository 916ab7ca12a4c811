"""How well the report's words match each file's content, class name and folder."""

import numpy as np

from bugsieve.arrays import Floats, group_sums
from bugsieve.localize.index.postings import documents_of, terms_of
from bugsieve.localize.index.snapshot import Snapshot
from bugsieve.localize.query import Query
from bugsieve.localize.signals import Signals
from bugsieve.localize.signals.history import HistorySignals


class TextSignals:
    def __init__(self, snapshot: Snapshot, query: Query, history: HistorySignals) -> None:
        self.words = snapshot.content.match(query.words.ids)
        self.reliability = history.reliability(self.words)
        self.names = snapshot.content.match(query.names.ids)
        self.pairs = snapshot.content.match(query.pairs.ids)
        self.signals = self._content(query) | self._paths(snapshot, query)

    def _content(self, query: Query) -> Signals:
        words, names, pairs = self.words, self.names, self.pairs
        return {
            "text.title": words.bm25(query.words.title),
            "text.lead": words.bm25(query.words.opening),
            "text.prose": words.bm25(query.words.prose),
            "text.reliable_title": words.bm25(query.words.title * self.reliability),
            "text.reliable_prose": words.bm25(query.words.prose * self.reliability**2),
            "text.trace": words.bm25(query.words.trace) + names.bm25(query.names.trace),
            "text.title_coverage": words.coverage(query.words.title),
            "text.title_cosine": words.cosine(query.words.title),
            "text.rvsm": words.rvsm(query.words.counts),
            "text.title_names": names.bm25(query.names.title),
            "text.prose_names": names.bm25(query.names.prose),
            "text.rare_names": names.total(
                np.minimum(query.names.prose, 2) / np.maximum(names.frequencies, 1)
            ),
            "text.title_pairs": pairs.bm25(query.pairs.title),
            "text.prose_pairs": pairs.bm25(query.pairs.prose),
        }

    def _paths(self, snapshot: Snapshot, query: Query) -> Signals:
        files = snapshot.files
        words, pairs = files.name_words.match(query.words.ids), files.name_words.match(query.pairs.ids)
        folders = files.folder_words.match(query.words.ids)
        rarity = snapshot.memoize(_name_idf_sums)
        return {
            "name.title": words.bm25(query.words.title),
            "name.prose": words.bm25(query.words.prose),
            "name.reliable_title": words.bm25(query.words.title * self.reliability),
            "name.reliable_prose": words.bm25(query.words.prose * self.reliability**2),
            "name.in_title": words.total(query.words.title * words.idf) / rarity,
            "name.in_prose": words.total((query.words.prose > 0) * words.idf) / rarity,
            "name.title_pairs": pairs.bm25(query.pairs.title),
            "name.prose_pairs": pairs.bm25(query.pairs.prose),
            "folder.title": folders.bm25(query.words.title)[files.folders],
            "folder.prose": folders.bm25(query.words.prose)[files.folders],
        }


def _name_idf_sums(snapshot: Snapshot) -> Floats:
    names = snapshot.files.name_words
    _, frequencies = names.posting_ranges(terms_of(names.words))
    return group_sums(documents_of(names.words), names.idf(frequencies), names.size) + 1e-9
