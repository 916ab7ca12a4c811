"""The candidates for one method that wait to be tested, likeliest first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from time import perf_counter
from typing import NamedTuple

from bugsieve.execution.suite import Result, Target
from bugsieve.execution.suspiciousness import suspicion
from bugsieve.java.diff import diff
from bugsieve.java.source import Method, Source
from bugsieve.repair.candidates import Candidate, Learner, hint_of, hint_weight
from bugsieve.repair.cascade import Cascade
from bugsieve.repair.outcomes import Stage, Verdict
from bugsieve.repair.pool import Entry, Pool

_UNOPENED = 0.01
"""The confidence that a method's best candidate is taken to have before the learners have run."""
_SECOND_EDIT = 0.05


class Tried(NamedTuple):
    entry: Entry
    priority: float
    result: Result


class CandidateQueue:
    def __init__(self, target: Target, method: Method, first: Tried | None = None) -> None:
        """After a `first` edit that mended some tests, the candidates are second edits on top of it."""
        self.target, self.method, self.first = target, method, first
        self._places = suspicion(target, method)
        self.suspicion = float(self._places.max())
        self._pool = Pool(_edited(method, first.entry) if first else method)
        self._hint = None if first or not target.line else hint_of(method, target.line)
        self._waiting: list[tuple[float, Entry]] = []
        self._seen: set[Entry] = set()
        self._stages: dict[str, tuple[set[Entry], str, float]] = {}
        self.tried: list[Tried] = []
        self.is_open = False

    @property
    def priority(self) -> float:
        """Of its next candidate."""
        if not self.is_open:
            return _UNOPENED * self.suspicion
        return self._waiting[-1][0] if self._waiting else 0.0

    def _weight(self, entry: Entry) -> float:
        hunks = entry.candidate.hunks
        if self.first:
            return min(self.first.result.mended, 4) * _SECOND_EDIT * self.suspicion
        places = (place for start, end, _ in hunks for place in (start, start - (start == end)))
        return max(float(self._places[place]) for place in places) * hint_weight(hunks, self._hint)

    def consult(self, cascade: Cascade, learners: Sequence[Learner]) -> None:
        self.is_open = True
        for learner in learners:
            started = perf_counter()
            entries, error = cascade.consult(learner, self._pool, self._hint)
            known, _, ms = self._stages.get(learner.name, (set(), "", 0.0))
            self._stages[learner.name] = known.union(entries), error, ms + (perf_counter() - started) * 1000
        rated = (
            (entry.confidence * self._weight(entry), entry)
            for entry in self._pool.entries
            if entry not in self._seen
        )
        self._waiting = sorted((pair for pair in rated if pair[0] > 0), key=lambda pair: pair[0])

    def _valid(self) -> Iterator[tuple[float, Entry]]:
        while self._waiting:
            priority, entry = self._waiting.pop()
            self._seen.add(entry)
            if entry.flaw:
                self.tried.append(Tried(entry, priority, Result(Verdict.INVALID, entry.flaw)))
            elif entry.words != self.method.words:
                yield priority, entry

    def take(self, count: int) -> list[tuple[float, Entry]]:
        return list(islice(self._valid(), count))

    def whole(self, entry: Entry) -> Entry:
        """As a fix of the original method."""
        if not self.first:
            return entry
        earlier = self.first.entry
        score = entry.candidate.score * earlier.candidate.score
        both = Entry(
            self.method,
            None,
            Candidate(diff(self.method.words, entry.words, 1), score),
            entry.learner,
            entry.scores,
        )
        both.confidence = entry.confidence * earlier.confidence
        return both

    def trace(self, others: Sequence["CandidateQueue"]) -> list[Stage]:
        """With the second edits of `others`."""
        stages = []
        for name, (_, error, ms) in self._stages.items():
            tried = [
                one
                for lead in (self, *others)
                for one in lead.tried
                if one.entry in lead._stages.get(name, [()])[0]
            ]
            verdicts = Counter(one.result.verdict for one in tried)
            best = min(tried, key=lambda one: list(Verdict).index(one.result.verdict), default=None)
            if best is None:
                idle = (
                    "none of its candidates was tested"
                    if self._stages[name][0]
                    else "found nothing to change"
                )
                stages.append(
                    Stage(
                        name, Verdict.UNCHANGED, f"did not run: {error}" if error else idle, ms, error=error
                    )
                )
                continue
            tested = len(tried) - verdicts[Verdict.INVALID]
            stages.append(
                Stage(name, best.result.verdict, f"{tested:,} tested; the best: {best.result.reason}", ms)
            )
        return stages


def _edited(method: Method, entry: Entry) -> Method:
    source = Source(method.file_with(entry.fixed))
    return next(one for one in source.methods if one.start == method.start)
