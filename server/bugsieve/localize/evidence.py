"""Shortlists the files for a report, and gathers every signal for them."""

from functools import cached_property, reduce

import numpy as np

from bugsieve.arrays import Floats, Ints, scale_by_max, top_k
from bugsieve.localize.index.snapshot import Snapshot
from bugsieve.localize.query import Query
from bugsieve.localize.signals import Signals
from bugsieve.localize.signals.history import HistorySignals
from bugsieve.localize.signals.mentions import MentionSignals
from bugsieve.localize.signals.methods import MethodSignals
from bugsieve.localize.signals.neighbours import neighbour_signals
from bugsieve.localize.signals.text import TextSignals

SHORTLIST = 120
_FIRST_PASS = {
    "text.reliable_title": 1.5,
    "text.prose": 1.0,
    "text.reliable_prose": 1.0,
    "text.rvsm": 1.5,
    "text.title_pairs": 0.5,
    "text.prose_pairs": 0.7,
    "text.rare_names": 0.5,
    "name.title": 0.7,
    "name.prose": 0.5,
    "class.in_title": 1.0,
    "class.first": 1.0,
    "link.given": 1.5,
    "trace.depth_in_cause": 3.0,
    "message.rare_literal": 0.7,
    "message.bundled": 0.7,
    "similar.votes": 1.5,
    "similar.title_summaries": 1.0,
    "changed.lately": 1.0,
    "often.this_season": 1.5,
    "kind.test": -1.0,
}


class Evidence:
    """The ranking features for one report against one snapshot of a project."""

    def __init__(self, snapshot: Snapshot, query: Query) -> None:
        self.snapshot, self.query = snapshot, query
        self.history = HistorySignals(snapshot, query)
        self.text = TextSignals(snapshot, query, self.history)
        self.mentions = MentionSignals(snapshot, query)
        self.file_signals = (
            self.text.signals
            | self.mentions.signals
            | self.history.signals
            | snapshot.memoize(_static_signals)
        )
        """The signals that are cheap enough to compute for every file."""

    @cached_property
    def first_pass(self) -> Floats:
        """A hand-weighted score for every file, which picks the shortlist and orders the other files."""
        weights = np.array([*_FIRST_PASS.values()]) * self.history.signal_weights([*_FIRST_PASS])
        weighted = (
            w * scale_by_max(self.file_signals[name]) for name, w in zip(_FIRST_PASS, weights, strict=True)
        )
        scores: Floats = reduce(np.add, weighted)
        return scores

    @cached_property
    def candidates(self) -> Ints:
        """The shortlist: the files that the learned ranker scores, best first by `first_pass`."""
        return top_k(self.first_pass, SHORTLIST)

    def methods_of(self, files: Ints) -> MethodSignals:
        return MethodSignals(self.snapshot, self.query, self.text, self.mentions, files)

    @cached_property
    def methods(self) -> MethodSignals:
        return self.methods_of(self.candidates)

    @cached_property
    def signals(self) -> Signals:
        """Every signal, with one value for each candidate."""
        signals = {name: values[self.candidates] for name, values in self.file_signals.items()}
        named = signals["class.first"] * np.minimum(signals["class.length"] / 12, 1)
        mentioned = named + signals["trace.depth_in_cause"]
        relations = neighbour_signals(
            self.snapshot, self.candidates, self.first_pass[self.candidates], mentioned
        )
        sizes = {
            "report.title": self.query.words.title.sum(),
            "report.words": len(self.query.words.ids),
            "report.names": np.count_nonzero(self.query.names.prose),
            "report.classes": np.count_nonzero(named),
            "report.frames": len(self.mentions.frames),
        }
        overall = {name: np.full(len(self.candidates), float(size)) for name, size in sizes.items()}
        return signals | relations | self.methods.signals | overall


def _static_signals(snapshot: Snapshot) -> Signals:
    files = snapshot.files
    return {
        "size.words": snapshot.content.lengths,
        "kind.test": files.is_test.astype(np.float64),
        "kind.users": snapshot.content.posting_ranges(files.name_terms)[1].astype(np.float64),
        "kind.heirs": snapshot.content.posting_ranges(files.supertype_terms)[1].astype(np.float64),
        "kind.namesakes": np.bincount(files.name_groups)[files.name_groups] - 1.0,
    }
