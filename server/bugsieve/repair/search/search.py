"""Tries candidates against the tests, likeliest first over all the suspect methods, within a budget."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from bugsieve.cancelling import Progress, cancellation_scope
from bugsieve.errors import InputError
from bugsieve.execution.suite import Failure, Status, Suite, SuiteResult, Target
from bugsieve.execution.suspiciousness import SuspiciousLine, suspicious_lines
from bugsieve.java.source import Method
from bugsieve.repair.candidates import hint_of
from bugsieve.repair.learner import Context, Cost, Learner, Need
from bugsieve.repair.outcomes import Fix, Stage, Verdict
from bugsieve.repair.pool import Entry, Rater
from bugsieve.repair.scheduler import schedule
from bugsieve.repair.search.judgement import Judgement
from bugsieve.repair.search.near_misses import near_misses
from bugsieve.repair.search.queues import Attempt, SearchQueue
from bugsieve.workspace.patches import Reader

_FIRST_BATCH, _SMALLEST_BATCH, _LARGEST_BATCH, _BATCH_BYTES, _BATCH_SECONDS = 12, 4, 160, 200_000, 1.5
_OVERSHOOT = 0.3
"""A batch goes on until its candidates promise only this share of another method's, to spare compilations."""
_SHOWN_LINES = 5
_FIRST_EDITS = 3
"""So many candidates that mend some of the tests get a second edit."""
_JOINS_AT = {Cost.SLOW: 0.35, Cost.REMOTE: 0.35, Cost.EXHAUSTIVE: 0.55}
"""The share of the budget after which a costly learner is asked."""
_GRACE, _MORE_IF_QUICK, _MORE_IF_SLOW, _ENOUGH_RIVALS = 0.5, 200, 10, 24
"""After the first pass, rivals are looked for: for this share of the time so far, and among so many more."""
_FEWEST_MORE, _LONGEST_LOOK = 40, 8.0
"""After so many more candidates, the look for rivals ends within so many seconds."""


class SearchedMethod(NamedTuple):
    target: Target
    method: Method
    fixes: list[Fix]
    trace: list[Stage]


class SearchResult(NamedTuple):
    methods: list[SearchedMethod]
    """Those with the best fixes come first."""
    summary: str
    failures: list[Failure]
    lines: list[SuspiciousLine]
    near_misses: list[tuple[Target, Method, Fix]]
    """The last two are empty if a candidate passes."""


class _TimeUpError(Exception):
    pass


class Search:
    """The scheduler's filter where there are tests."""

    def __init__(
        self,
        learners: Sequence[Learner],
        rater: Rater,
        suite: Suite,
        read: Reader,
        budget: float,
        progress: Progress,
    ) -> None:
        self._learners, self._rater, self._suite, self._read = learners, rater, suite, read
        self._budget, self._progress = budget, progress
        self._started = time.monotonic()
        self._deadline = self._started + budget
        self._judgement = Judgement(suite, learners, read, progress)
        self._queues: list[SearchQueue] = []
        self._scheduled = 0
        self._partial: list[Attempt] = []
        self._seen: set[tuple[Method, int]] = set()
        self._tested, self._batch, self._wanted = 0, _FIRST_BATCH, 1
        self._first_pass: tuple[float, int] | None = None
        """The time and the count of tested candidates when the patches that now stand began to pass."""
        self._is_settling = self._is_settled = False

    def run(self, targets: list[Target], wanted: int, report: str = "") -> SearchResult:
        self._progress("Running the tests on the original", 0, 0)
        self._wanted, targets = wanted, self._suite.begin(targets)
        for target, method in ((file, one) for file in targets for one in file.methods):
            context = Context(method, hint_of(method, target.line), target.path, report, self._suite.failures)
            self._queues.append(SearchQueue(target, context, self._rater))
        ranked = sorted(self._queues, key=lambda queue: -queue.suspiciousness)
        if not ranked:
            raise InputError(
                "the tests lead to no code that may be changed; name the file that holds the bug"
            )
        if not ranked[0].suspiciousness:
            raise InputError("the failing tests reach none of the methods that may be changed")
        for rank, queue in enumerate(ranked, 1):
            queue.context = replace(queue.context, budget=self._budget / rank**2)
        end = "the budget ran out"
        with suppress(_TimeUpError), cancellation_scope(self._check_time):
            for _ in schedule(self._learners, self):
                self._show_progress()
            end = "there are no more"
        if not self._is_settled:
            self._judgement.settle(wanted, self._tested, self._deadline)
        self._judgement.confirm_overfitting(wanted, self._deadline)
        effort = f"{self._tested:,} candidates tested in {time.monotonic() - self._started:.0f} s"
        methods, failures = list(self._methods()), self._suite.failures
        if self._judgement.passing:
            return SearchResult(methods, effort, failures, [], [])
        summary = f"none passes of {effort}; {end}{self._suite.remark}"
        if not self._tested and time.monotonic() > self._deadline:
            summary = f"the search never started: its {self._budget:g} s ran out first{self._suite.remark}"
        attempts = [attempt for queue in self._queues for attempt in queue.attempts]
        lines = suspicious_lines([(queue.target, queue.method) for queue in ranked], _SHOWN_LINES)
        return SearchResult(methods, summary, failures, lines, near_misses(attempts, len(failures), wanted))

    def _show_progress(self) -> None:
        self._progress(f"{self._tested:,} tested, {len(self._judgement.passing)} pass", 0, 0)

    def _check_time(self) -> None:
        """The confirmation keeps its own time, so that it can say what it did not run."""
        if time.monotonic() > self._deadline and not self._is_settling:
            raise _TimeUpError

    def admits(self, learner: Learner) -> bool:
        return learner.traits.cost <= Cost.QUICK or not self._first_pass

    def joins_at(self, learner: Learner) -> float | None:
        """Where each test run is slow, a learner that only orders candidates is worth its time at once."""
        cost, needs = learner.traits.cost, learner.traits.needs
        is_early = cost is Cost.SLOW and needs is Need.NOTHING and self._suite.is_slow
        return self._started + (0 if is_early else _JOINS_AT.get(cost, 0)) * self._budget

    def new_queues(self) -> list[SearchQueue]:
        for first in self._partial if not self._first_pass else ():
            if all(queue.first is not first for queue in self._queues):
                self._queues.append(SearchQueue(first.queue.target, first.queue.context, self._rater, first))
        queues, self._scheduled = self._queues[self._scheduled :], len(self._queues)
        return queues

    def priority(self, queue: SearchQueue) -> float:
        return queue.priority

    def _has_looked_for_rivals(self) -> bool:
        """At least half of the time that was left at the first pass stays for the other tests."""
        if not self._first_pass:
            return False
        (then, tested), now = self._first_pass, time.monotonic()
        if now > (then + self._deadline) / 2 or len(self._judgement.plausible) >= _ENOUGH_RIVALS:
            return True
        if self._suite.is_slow:
            return self._tested >= tested + _MORE_IF_SLOW
        if self._tested >= tested + _FEWEST_MORE and now > then + _LONGEST_LOOK:
            return True
        return self._tested >= tested + _MORE_IF_QUICK and now > then + _GRACE * (then - self._started)

    def _may_stop(self) -> bool:
        is_exhausted = self._first_pass and not any(map(self.priority, self._queues))
        return bool(is_exhausted) or self._has_looked_for_rivals()

    def is_satisfied(self) -> bool:
        """If the other tests turn down what has passed, the search goes on."""
        if self._may_stop():
            self._is_settling = True
            self._judgement.settle(self._wanted, self._tested, self._deadline)
            self._is_settling = False
            if not self._judgement.plausible:
                self._first_pass = None
            self._is_settled = self._may_stop()
        return self._is_settled

    def _least_mended(self) -> int:
        return self._partial[-1].result.mended + 1 if len(self._partial) == _FIRST_EDITS else 1

    def _results(self, queue: SearchQueue, entries: Sequence[Entry]) -> Iterator[tuple[Entry, SuiteResult]]:
        """Those that stay inside the method share one compilation."""
        least = None if queue.first else self._least_mended()
        whole = {entry: queue.on_original(entry) for entry in entries}
        inside = [entry for entry in entries if not whole[entry].candidate.elsewhere]
        for entry in (one for one in entries if one not in inside):
            yield entry, self._suite.attempt_patch(queue.patched_code(whole[entry], self._read), least)
        if inside:
            texts = [whole[entry].fixed for entry in inside]
            yield from zip(inside, self._suite.attempt(queue.target, queue.method, texts, least), strict=True)

    def judge(self, queue: SearchQueue) -> None:
        self._show_progress()
        started, priorities = time.monotonic(), dict[Entry, float]()
        rival = max((other.priority for other in self._queues if other is not queue), default=0.0)
        most = min(self._batch, _BATCH_BYTES // len(queue.method.data) + 1)
        for priority, entry in queue.take(_FIRST_BATCH, most, _OVERSHOOT * rival):
            if (key := (queue.method, hash((entry.words, entry.candidate.elsewhere)))) not in self._seen:
                self._seen.add(key)
                priorities[entry] = priority
        for entry, result in self._results(queue, list(priorities)):
            self._note(Attempt(queue, entry, priorities[entry], result))
            self._check_time()
        rate = len(priorities) / max(time.monotonic() - started, 1e-3)
        self._batch = max(min(int(rate * _BATCH_SECONDS), 3 * self._batch, _LARGEST_BATCH), _SMALLEST_BATCH)

    def _note(self, attempt: Attempt) -> None:
        attempt.queue.attempts.append(attempt)
        self._tested += attempt.result.status is not Status.NOT_COMPILED
        if attempt.passes:
            self._judgement.add(attempt)
            if not (self._first_pass or attempt.overfitting):
                self._first_pass = time.monotonic(), self._tested
        elif attempt.result.mended and not attempt.queue.first and not attempt.overfitting:
            self._partial = sorted([*self._partial, attempt], key=lambda one: -one.result.mended)[
                :_FIRST_EDITS
            ]

    def _trace(self, queues: Sequence[SearchQueue]) -> Iterator[Stage]:
        """`queues` are one method's own and those of its second edits."""
        for name, record in queues[0].consulted.items():
            consulted = (
                (queue, queue.consulted[name].entries) for queue in queues if name in queue.consulted
            )
            attempts = [
                one for queue, entries in consulted for one in queue.attempts if one.proposed in entries
            ]
            if best := min(attempts, key=lambda one: list(Verdict).index(one.verdict), default=None):
                tested = sum(one.verdict != Verdict.INVALID for one in attempts)
                yield Stage(
                    name,
                    best.verdict,
                    f"{tested:,} tested; the best: {self._judgement.reason(best)}",
                    record.ms,
                )
            elif record.entries:
                yield record.idle_stage(name, "none of its candidates was tested")
            else:
                yield record.idle_stage(name)

    def _methods(self) -> Iterator[SearchedMethod]:
        passing = self._judgement.best(self._wanted)
        methods = dict.fromkeys(
            [*(one.queue.method for one in passing), *(one.method for one in self._queues)]
        )
        queues: dict[Method, list[SearchQueue]] = {method: [] for method in methods}
        for queue in self._queues:
            queues[queue.method].append(queue)
        for method, own in queues.items():
            best = [one for one in passing if one.queue.method is method]
            yield SearchedMethod(
                own[0].target, method, list(map(self._judgement.fix, best)), list(self._trace(own))
            )
