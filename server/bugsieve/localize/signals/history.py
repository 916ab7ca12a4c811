"""What earlier commits say: which files change and break, and which were changed for like reasons."""

from collections.abc import Sequence

import numpy as np

from bugsieve.arrays import Floats, best_positive, maxima, relative, totals
from bugsieve.localize.index.postings import Hits
from bugsieve.localize.index.snapshot import Snapshot
from bugsieve.localize.query import Query
from bugsieve.localize.signals import Signals

ACTIVITY, SIMILAR = ("fixed.", "changed.", "often.", "tie.changed"), "similar."
_FEW_COMMITS, _ENOUGH_COMMITS = 8, 100
_VOTERS = 50
_USUAL_RELIABILITY, _PRIOR_FILES = 0.35, 4


class History:
    def __init__(self, snapshot: Snapshot, query: Query) -> None:
        self._snapshot = snapshot
        past = snapshot.past
        words, names, pairs = (past.messages.match(t.ids) for t in (query.words, query.names, query.pairs))
        title = (
            words.bm25(query.words.title)
            + (names.bm25(query.names.title) + pairs.bm25(query.pairs.title)) / 2
        )
        prose = (
            words.bm25(query.words.prose)
            + (names.bm25(query.names.prose) + pairs.bm25(query.pairs.prose)) / 2
        )
        self._words, self._query = words, query
        self.cosine = words.cosine(query.words.lead)
        self.likeness = (relative(title) + relative(prose) + relative(self.cosine)) / 3
        """Of each commit's message to the report."""
        summaries = self.summaries = past.summaries.match(query.words.ids)
        spread = totals(summaries.terms, summaries.counts, len(summaries.frequencies)) + 3
        freshness = snapshot.once(_freshness)
        votes = self._votes(self.likeness**4)
        folders = snapshot.files.folders
        self.signals: Signals = {
            **snapshot.once(_activity),
            "similar.filtering": summaries.rvsm(query.words.counts),
            "similar.title_summaries": summaries.bm25(query.words.title),
            "similar.prose_summaries": summaries.bm25(query.words.prose),
            "similar.title_association": summaries.total(
                query.words.title * words.idf / spread, summaries.counts
            ),
            "similar.prose_association": summaries.total(
                query.words.prose * words.idf / spread, summaries.counts
            ),
            "similar.votes": votes,
            "similar.title_votes": self._votes(relative(title) ** 3),
            "similar.fresh_votes": self._votes(self.likeness**3 * freshness),
            "similar.nearest": self._nearest(self.cosine),
            "similar.nearest_fresh": self._nearest(self.cosine * freshness),
            "similar.folder": totals(folders, votes, 0)[folders],
        }

    def trust(self, signals: Sequence[str]) -> Floats | float:
        """How far each signal counts. Among a few commits, some file is always the busiest or most alike."""
        if (length := max(len(self._snapshot.past.rows), _FEW_COMMITS) / _ENOUGH_COMMITS) >= 1:
            return 1.0
        shared = self._words.total(self._query.telling.astype(np.float64)).max(initial=0)
        alike = max(length, min(shared / 2, 1) ** 3)
        return np.array(
            [alike if s.startswith(SIMILAR) else length if s.startswith(ACTIVITY) else 1 for s in signals],
            np.float32,
        )

    def reliability(self, in_code: Hits) -> Floats:
        """For each word of the report: when a commit's message had it, how often the changed files did too.

        It is low for words that this project's people use about code, and high for those that name code.
        """
        said, size = self.summaries, in_code.postings.size
        held = np.append(in_code.terms * size + in_code.documents, np.iinfo(np.intp).max)
        wanted = said.terms * size + said.documents
        weights, count = np.sqrt(said.counts, dtype=np.float64), len(said.frequencies)
        agreed = totals(said.terms, weights * (held[held.searchsorted(wanted)] == wanted), count)
        return (agreed + _PRIOR_FILES * _USUAL_RELIABILITY) / (
            totals(said.terms, weights, count) + _PRIOR_FILES
        )

    def _votes(self, weights: Floats) -> Floats:
        past = self._snapshot.past
        voters = best_positive(weights, _VOTERS)
        files, places = past.changes_of(voters)
        return totals(
            files, (weights[voters] / np.sqrt(past.sizes[voters]))[places], self._snapshot.content.size
        )

    def _nearest(self, weights: Floats) -> Floats:
        voters = best_positive(weights, 4 * _VOTERS)
        files, places = self._snapshot.past.changes_of(voters)
        return maxima(files, weights[voters][places], self._snapshot.content.size)


def _freshness(snapshot: Snapshot) -> Floats:
    return 1 / np.sqrt(1 + snapshot.past.days / 10)


def _activity(snapshot: Snapshot) -> Signals:
    past, folders = snapshot.past, snapshot.files.folders
    since = np.arange(len(past.rows), dtype=np.float64)[::-1]
    share = 1 / np.sqrt(past.sizes)
    days, commits = np.append(past.days, np.inf), np.append(since, np.inf)  # -1 means never
    lately = past.per_file(share / (1 + since / 30) ** 2)
    return {
        "fixed.recency": 1 / (days[past.last_fix] + 1),
        "changed.days": 1 / np.sqrt(days[past.last_change] + 1),
        "changed.commits": 1 / np.sqrt(commits[past.last_change] + 1),
        "changed.just": past.per_file(share / (1 + since / 3) ** 2),
        "changed.lately": lately,
        "changed.folder": totals(folders, lately, 0)[folders],
        "changed.newness": np.where(past.ages > 0, 1 / np.sqrt(np.maximum(past.ages, 1)), 0),
        "often.fixes": past.per_file(past.fixes),
        "often.changes": past.per_file(share),
        "often.alone": past.per_file((past.sizes <= 2) / (1 + since / 1000)),
        "often.this_season": past.per_file(share / (1 + since / 300) ** 2),
        "often.fixes_this_year": past.per_file(past.fixes * share / (1 + past.days / 365) ** 2),
    }
