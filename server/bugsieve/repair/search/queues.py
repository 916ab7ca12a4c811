"""The candidates for one method that wait to be tested, likeliest first."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from bugsieve.execution.suite import PatchedCode, Status, SuiteResult, Target
from bugsieve.execution.suspiciousness import token_suspiciousness
from bugsieve.java.diff import diff
from bugsieve.java.source import Method, Source
from bugsieve.repair.candidates import Candidate, hint_weight
from bugsieve.repair.filters.compiler import whole_patch
from bugsieve.repair.filters.overfitting import overfitting_reason
from bugsieve.repair.learner import Context, Rejected
from bugsieve.repair.outcomes import Verdict
from bugsieve.repair.pool import Entry, Rater
from bugsieve.repair.scheduler import CandidateQueue
from bugsieve.workspace.patches import Reader, patched_files

_UNASKED = 0.005
"""The promise that a method's best candidate is taken to have before the learners have run."""
_ONE_TOKEN = 4
"""So much more promising is a swap of one token, which fresh slips need more often than mined fixes."""
_TOKENS_A_SECOND = 2.5
"""A second opinion is asked about a method that has so many tokens for each second of its budget, at most."""
_SECOND_EDIT, _MOST_MENDED = 0.05, 4


@dataclass(eq=False)
class Attempt:
    """A candidate that has been tried."""

    queue: "SearchQueue"
    proposed: Entry
    """As its learner proposed it, which for a second edit is on top of the first."""
    priority: float
    result: SuiteResult
    is_confirmed: bool = False
    """True once it has met all the tests that can reach it, or time ran out on them."""
    is_accepted: bool = False

    @cached_property
    def entry(self) -> Entry:
        return self.queue.on_original(self.proposed)

    @cached_property
    def overfitting(self) -> str:
        return overfitting_reason(self.queue.method.words, self.entry.words)

    @property
    def passes(self) -> bool:
        return self.result.status is Status.PASSED

    @property
    def verdict(self) -> Verdict:
        if self.passes:
            return Verdict.ACCEPTED if self.is_accepted else Verdict.UNSURE
        return Verdict.FAILED if self.result.status is Status.FAILED else Verdict.INVALID


def _promise(entry: Entry) -> float:
    """Orders the candidates. Confidence hardly falls among the unlikely ones, but the learners' scores do."""
    if entry.candidate.rule or not entry.scores:
        return entry.confidence
    changes = [(hunk.end - hunk.start, len(hunk.words)) for hunk in entry.candidate.hunks]
    return math.sqrt(entry.confidence * max(entry.scores.values())) * (
        _ONE_TOKEN if changes == [(1, 1)] else 1
    )


class SearchQueue(CandidateQueue):
    def __init__(self, target: Target, context: Context, rater: Rater, first: Attempt | None = None) -> None:
        """After a `first` edit that mended some tests, the candidates are second edits on top of it."""
        self.target, self.method, self.first = target, context.method, first
        if first:
            context = replace(context, method=_edited(self.method, first.entry), hint=None)
        super().__init__(context, rater)
        self._tokens = token_suspiciousness(target, self.method)
        self._highest = float(self._tokens.max())
        self.suspiciousness = 0.0 if first else self._highest
        self.attempts: list[Attempt] = []
        self._waiting: list[tuple[float, Entry]] = []
        self._taken: set[Entry] = set()

    @property
    def priority(self) -> float:
        """That of its next step. Once a method is open, a learner that joins is asked at once."""
        if self.pending:
            return self._highest * (1.0 if self.consulted else _UNASKED)
        return self._waiting[-1][0] if self._waiting else 0.0

    def rejected(self) -> list[Rejected]:
        return [
            Rejected(one.proposed.candidate, one.result.reason) for one in self.attempts if not one.passes
        ]

    def _weight(self, entry: Entry) -> float:
        hunks = entry.candidate.hunks
        if self.first:
            return min(self.first.result.mended, _MOST_MENDED) * _SECOND_EDIT * self._highest
        places = (place for start, end, _ in hunks for place in (start, start - (start == end)))
        weight = max((float(self._tokens[place]) for place in places), default=self._highest)
        return weight * hint_weight(hunks, self.context.hint)

    def consult_next(self) -> None:
        is_affordable = len(self.method.words) <= _TOKENS_A_SECOND * self.context.budget
        if self.pending[0].traits.is_second_opinion and not is_affordable:
            self.pending.pop(0)
        else:
            super().consult_next()
        if not self.pending:
            waiting = (entry for entry in self.pool.entries if entry not in self._taken)
            rated = ((_promise(entry) * self._weight(entry), entry) for entry in waiting)
            self._waiting = sorted((pair for pair in rated if pair[0] > 0), key=lambda pair: pair[0])

    def _valid(self) -> Iterator[tuple[float, Entry]]:
        while self._waiting:
            entry = self._waiting.pop()[1]
            priority = entry.confidence * self._weight(entry)
            self._taken.add(entry)
            if entry.flaw:
                self.attempts.append(
                    Attempt(self, entry, priority, SuiteResult(Status.NOT_COMPILED, entry.flaw))
                )
            elif entry.words != self.method.words or entry.candidate.elsewhere:
                yield priority, entry

    def take(self, fewest: int, most: int, least_priority: float) -> list[tuple[float, Entry]]:
        """Returns the next candidates, each with how likely it is to be the fix."""
        promising = len(self._waiting) - bisect_left(self._waiting, least_priority, key=lambda pair: pair[0])
        return list(islice(self._valid(), min(max(fewest, promising), most)))

    def on_original(self, entry: Entry) -> Entry:
        """Returns a second edit and its first as one candidate for the original method."""
        if not self.first:
            return entry
        earlier, hunks = self.first.entry, diff(self.method.words, entry.words, 1)
        score = entry.candidate.score * earlier.candidate.score
        both = Candidate(hunks, score, elsewhere=(*earlier.candidate.elsewhere, *entry.candidate.elsewhere))
        confidence = entry.confidence * earlier.confidence
        return Entry(self.method, None, both, entry.learner, entry.scores, confidence=confidence)

    def patched_code(self, entry: Entry, read: Reader) -> PatchedCode:
        """`entry` is a candidate for the original method."""
        elsewhere = entry.candidate.elsewhere
        files = patched_files(whole_patch(self.target.path, self.method, entry.edits, elsewhere), read)
        return PatchedCode(self.method, files, not elsewhere)


def _edited(method: Method, entry: Entry) -> Method:
    source = Source(method.file_with(entry.fixed))
    return next(one for one in source.methods if one.start == method.start)
