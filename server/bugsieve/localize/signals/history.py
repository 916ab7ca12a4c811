"""Signals from version history: how often and how lately a file changed, and for how similar a reason."""

from collections.abc import Sequence

import numpy as np

from bugsieve.arrays import Floats, group_maxima, group_sums, scale_by_max, top_k_positive
from bugsieve.localize.index.postings import Hits
from bugsieve.localize.index.snapshot import Snapshot
from bugsieve.localize.query import Query
from bugsieve.localize.signals import Signals

ACTIVITY, SIMILAR = ("fixed.", "changed.", "often.", "tie.changed"), "similar."
_FEW_COMMITS, _ENOUGH_COMMITS = 8, 100
_NEAREST_COMMITS = 50
_USUAL_RELIABILITY, _PRIOR_FILES = 0.35, 4


class HistorySignals:
    def __init__(self, snapshot: Snapshot, query: Query) -> None:
        self._snapshot = snapshot
        history = snapshot.history
        words, names, pairs = (history.messages.match(t.ids) for t in (query.words, query.names, query.pairs))
        title = (
            words.bm25(query.words.title)
            + (names.bm25(query.names.title) + pairs.bm25(query.pairs.title)) / 2
        )
        prose = (
            words.bm25(query.words.prose)
            + (names.bm25(query.names.prose) + pairs.bm25(query.pairs.prose)) / 2
        )
        self._words, self._query = words, query
        self.cosine = words.cosine(query.words.opening)
        self.similarity = (scale_by_max(title) + scale_by_max(prose) + scale_by_max(self.cosine)) / 3
        """The similarity of each commit's message to the report."""
        by_file = self.messages_by_file = history.messages_by_file.match(query.words.ids)
        spread = group_sums(by_file.terms, by_file.counts, len(by_file.frequencies)) + 3
        recency = snapshot.memoize(_recency)
        votes = self._votes(self.similarity**4)
        folders = snapshot.files.folders
        self.signals: Signals = {
            **snapshot.memoize(_activity),
            "similar.filtering": by_file.rvsm(query.words.counts),
            "similar.title_summaries": by_file.bm25(query.words.title),
            "similar.prose_summaries": by_file.bm25(query.words.prose),
            "similar.title_association": by_file.total(
                query.words.title * words.idf / spread, by_file.counts
            ),
            "similar.prose_association": by_file.total(
                query.words.prose * words.idf / spread, by_file.counts
            ),
            "similar.votes": votes,
            "similar.title_votes": self._votes(scale_by_max(title) ** 3),
            "similar.fresh_votes": self._votes(self.similarity**3 * recency),
            "similar.nearest": self._nearest(self.cosine),
            "similar.nearest_fresh": self._nearest(self.cosine * recency),
            "similar.folder": group_sums(folders, votes, 0)[folders],
        }

    def signal_weights(self, signals: Sequence[str]) -> Floats | float:
        """Returns a weight for each signal. A short history counts for less, since it is mostly noise."""
        if (length := max(len(self._snapshot.history.rows), _FEW_COMMITS) / _ENOUGH_COMMITS) >= 1:
            return 1.0
        shared = self._words.total(self._query.informative.astype(np.float64)).max(initial=0)
        similar_weight = max(length, min(shared / 2, 1) ** 3)
        return np.array(
            [
                similar_weight if s.startswith(SIMILAR) else length if s.startswith(ACTIVITY) else 1
                for s in signals
            ],
            np.float32,
        )

    def reliability(self, in_code: Hits) -> Floats:
        """Returns, for each query word, how often a commit that used it changed files that contain it.

        It is low for words that this project's people use to talk about code, and high for those that name
        code.
        """
        in_messages, size = self.messages_by_file, in_code.postings.size
        code_keys = np.append(in_code.terms * size + in_code.documents, np.iinfo(np.intp).max)
        wanted = in_messages.terms * size + in_messages.documents
        weights, count = np.sqrt(in_messages.counts, dtype=np.float64), len(in_messages.frequencies)
        agreed = group_sums(
            in_messages.terms, weights * (code_keys[code_keys.searchsorted(wanted)] == wanted), count
        )
        return (agreed + _PRIOR_FILES * _USUAL_RELIABILITY) / (
            group_sums(in_messages.terms, weights, count) + _PRIOR_FILES
        )

    def _votes(self, weights: Floats) -> Floats:
        """Collaborative filtering: the most similar commits vote for the files that they changed."""
        history = self._snapshot.history
        nearest = top_k_positive(weights, _NEAREST_COMMITS)
        files, places = history.changes_of(nearest)
        return group_sums(
            files, (weights[nearest] / np.sqrt(history.sizes[nearest]))[places], self._snapshot.content.size
        )

    def _nearest(self, weights: Floats) -> Floats:
        """Returns, for each file, the weight of the most similar commit that changed it."""
        nearest = top_k_positive(weights, 4 * _NEAREST_COMMITS)
        files, places = self._snapshot.history.changes_of(nearest)
        return group_maxima(files, weights[nearest][places], self._snapshot.content.size)


def _recency(snapshot: Snapshot) -> Floats:
    return 1 / np.sqrt(1 + snapshot.history.days / 10)


def _activity(snapshot: Snapshot) -> Signals:
    history, folders = snapshot.history, snapshot.files.folders
    since = np.arange(len(history.rows), dtype=np.float64)[::-1]
    share = 1 / np.sqrt(history.sizes)
    days, commits = np.append(history.days, np.inf), np.append(since, np.inf)  # -1 means never
    lately = history.per_file(share / (1 + since / 30) ** 2)
    return {
        "fixed.recency": 1 / (days[history.last_fix] + 1),
        "changed.days": 1 / np.sqrt(days[history.last_change] + 1),
        "changed.commits": 1 / np.sqrt(commits[history.last_change] + 1),
        "changed.just": history.per_file(share / (1 + since / 3) ** 2),
        "changed.lately": lately,
        "changed.folder": group_sums(folders, lately, 0)[folders],
        "changed.newness": np.where(history.ages > 0, 1 / np.sqrt(np.maximum(history.ages, 1)), 0),
        "often.fixes": history.per_file(history.fixes),
        "often.changes": history.per_file(share),
        "often.alone": history.per_file((history.sizes <= 2) / (1 + since / 1000)),
        "often.this_season": history.per_file(share / (1 + since / 300) ** 2),
        "often.fixes_this_year": history.per_file(history.fixes * share / (1 + history.days / 365) ** 2),
    }
