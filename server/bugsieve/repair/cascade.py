"""The cascade without tests: the learners' candidates for one method, filtered by confidence and compiler."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from bugsieve.errors import InputError
from bugsieve.repair.candidates import hint_weight
from bugsieve.repair.learner import Context, Learner, Need
from bugsieve.repair.outcomes import Outcome, Stage, Verdict, percent
from bugsieve.repair.pool import Entry, Rater
from bugsieve.repair.scheduler import CandidateQueue, Consultation, schedule

THRESHOLD = 0.5
"""The least confidence of an accepted fix."""
_EXPLAINED = 10
"""A stage's verdict is about so many of its best candidates."""

Compiler = Callable[[Sequence[Entry]], list[str]]
"""Gives for each candidate of one method the error that it brings in, or an empty string."""


class ConfidenceFilter:
    """`protection` says why no fix of this method may be written unasked, if that is so."""

    def __init__(
        self, queue: CandidateQueue, wanted: int, compiler: Compiler | None, protection: str = ""
    ) -> None:
        self._queue, self._wanted, self._compiler, self._protection = queue, wanted, compiler, protection
        self._waiting = [queue]

    def _accepts(self, entry: Entry) -> bool:
        return entry.confidence >= THRESHOLD and not self._protection

    def _is_vouched_for(self, entry: Entry) -> bool:
        learners = self._queue.pool.learners
        return any(
            s >= THRESHOLD and not learners[name].traits.is_calibrated for name, s in entry.scores.items()
        )

    def _best(self, count: int) -> list[Entry]:
        hint = self._queue.context.hint
        ranked = sorted(
            self._queue.pool.entries,
            key=lambda one: (
                one.confidence < THRESHOLD,
                not self._is_vouched_for(one),
                -one.confidence * hint_weight(one.candidate.hunks, hint),
            ),
        )
        return list(islice((entry for entry in ranked if not entry.flaw), count))

    def _needs_compiling(self) -> bool:
        return bool(self._compiler) and not all(entry.is_compiled for entry in self._best(self._wanted))

    def admits(self, learner: Learner) -> bool:
        if Need.NO_FIX_YET in learner.traits.needs and any(map(self._accepts, self._best(1))):
            return False
        return Need.TESTS not in learner.traits.needs

    def joins_at(self, learner: Learner) -> float | None:
        return None

    def new_queues(self) -> list[CandidateQueue]:
        queues, self._waiting = self._waiting, []
        return queues

    def priority(self, queue: CandidateQueue) -> float:
        """The learners of a stage share one run of the compiler, which takes longer than any of them."""
        return float(bool(queue.pending) or self._needs_compiling())

    def judge(self, queue: CandidateQueue) -> None:
        """It compiles the runners-up too, since they cost little more."""
        assert self._compiler
        entries = [entry for entry in self._best(4 * self._wanted + 8) if not entry.is_compiled]
        for entry, error in zip(entries, self._compiler(entries), strict=True):
            entry.is_compiled, entry.flaw = True, error and f"it does not compile: {error}"

    def is_satisfied(self) -> bool:
        while (
            sum(self._accepts(entry) and not entry.flaw for entry in self._queue.pool.entries) >= self._wanted
        ):
            if not self._needs_compiling():
                return True
            self.judge(self._queue)
        return False

    def _stage(self, name: str, record: Consultation) -> Stage:
        entries = sorted(record.entries, key=lambda entry: -entry.confidence)[:_EXPLAINED]
        dropped = [(entry.title, entry.flaw) for entry in entries if entry.flaw]
        if (best := next((entry for entry in entries if not entry.flaw), None)) is None:
            return (
                Stage(name, Verdict.INVALID, dropped[0][1], record.ms, dropped)
                if dropped
                else record.idle_stage(name)
            )
        if best.confidence < THRESHOLD:
            reason = f"its best is {percent(best.confidence)} sure, and {percent(THRESHOLD)} is needed"
        elif self._protection or best.learner != name:
            reason = self._protection or f"proposes the same fix as {best.learner}"
        else:
            reason = best.candidate.reason or f"{percent(best.confidence)} sure"
        return Stage(name, self._verdict(best), reason, record.ms, dropped)

    def _verdict(self, entry: Entry) -> Verdict:
        return Verdict.ACCEPTED if self._accepts(entry) else Verdict.UNSURE

    def outcome(self) -> Outcome:
        fixes = [self._queue.pool.fix(entry, self._verdict(entry)) for entry in self._best(self._wanted)]
        return Outcome(fixes, [self._stage(*pair) for pair in self._queue.consulted.items()])


class Cascade:
    def __init__(self, learners: Sequence[Learner], rater: Rater, compiler: Compiler | None = None) -> None:
        self._learners, self._rater, self._compiler = learners, rater, compiler

    def _start(self, context: Context, wanted: int, protection: str) -> ConfidenceFilter:
        if (method := context.method).broken:
            raise InputError(f"{method.name} on line {method.line} cannot be parsed")
        return ConfidenceFilter(CandidateQueue(context, self._rater), wanted, self._compiler, protection)

    def run(self, context: Context, wanted: int, protection: str = "") -> Outcome:
        judge = self._start(context, wanted, protection)
        for _ in schedule(self._learners, judge):
            pass
        return judge.outcome()

    def stages(self, context: Context, wanted: int, protection: str = "") -> Iterator[Outcome]:
        """Yields the outcome so far, after each learner."""
        judge = self._start(context, wanted, protection)
        for _ in islice(schedule(self._learners, judge), 1, None):
            yield judge.outcome()
        yield judge.outcome()
