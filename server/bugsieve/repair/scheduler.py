"""Fix-Filter-Fix's one loop: ask the cheapest learners, filter their candidates, and go on if need be."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Protocol, TypeVar

from bugsieve.errors import InputError
from bugsieve.repair.learner import Context, Cost, Learner, Rejected
from bugsieve.repair.outcomes import Stage, Verdict
from bugsieve.repair.pool import Entry, Pool, Rater

_METHODS = {Cost.SLOW: 2, Cost.REMOTE: 1, Cost.EXHAUSTIVE: 2}
"""A costly learner is asked about only so many of the likeliest methods."""


@dataclass
class Consultation:
    """What one learner has added to a queue."""

    entries: dict[Entry, None] = field(default_factory=dict)
    error: str = ""
    ms: float = 0.0

    def idle_stage(self, name: str, reason: str = "found nothing to change") -> Stage:
        said = f"did not run: {self.error}" if self.error else reason
        return Stage(name, Verdict.UNCHANGED, said, self.ms, error=self.error)


class CandidateQueue:
    """One method's candidates, and the learners that are still to be asked about it."""

    suspiciousness = 1.0

    def __init__(self, context: Context, rater: Rater, validate: bool = True) -> None:
        self.context, self.pool, self._rater = context, Pool(context.method, validate), rater
        self.pending: list[Learner] = []
        self.consulted: dict[str, Consultation] = {}

    def rejected(self) -> list[Rejected]:
        """Returns what was already tried, for the next learner."""
        return [Rejected(e.candidate, e.flaw) for e in self.pool.entries if e.is_compiled and e.flaw]

    def consult_next(self) -> None:
        """A learner that cannot run costs only its own stage."""
        learner, started = self.pending.pop(0), time.perf_counter()
        record = self.consulted.setdefault(learner.name, Consultation())
        try:
            candidates = learner.propose(replace(self.context, tried=self.rejected()))
            record.entries |= dict.fromkeys(self.pool.add(learner, candidates))
            self.pool.rate(self._rater)
        except (InputError, RecursionError) as error:
            record.error = str(error)
        record.ms += (time.perf_counter() - started) * 1000


_Queue = TypeVar("_Queue", bound=CandidateQueue)


class Filter(Protocol[_Queue]):
    """What stands between the learners: the confidence and the compiler, or the user's tests."""

    def admits(self, learner: Learner) -> bool:
        """Returns True if the learner is worth asking now."""

    def joins_at(self, learner: Learner) -> float | None:
        """Returns the time at which the learner cuts in. With None it waits for the stages before it."""

    def new_queues(self) -> list[_Queue]:
        """Returns the queues that a new stage adds."""

    def priority(self, queue: _Queue) -> float:
        """Returns how much the queue's next step promises, or 0 if it has none."""

    def judge(self, queue: _Queue) -> None:
        """Gives some of the queue's best candidates their verdicts."""

    def is_satisfied(self) -> bool: ...


def schedule(learners: Sequence[Learner], judge: Filter[_Queue]) -> Iterator[None]:
    """Learners of one cost form a stage. It yields before each learner is asked."""
    ordered = sorted(learners, key=lambda learner: judge.joins_at(learner) or 0)
    stages = [
        list(stage) for _, stage in groupby(ordered, lambda one: (judge.joins_at(one), one.traits.cost))
    ]
    cheap = [learner for learner in learners if learner.traits.cost <= Cost.QUICK]
    queues: list[_Queue] = []
    for number, stage in enumerate([*stages, []]):
        for queue in judge.new_queues():
            queues.append(queue)
            queue.pending += [one for earlier in stages[:number] for one in earlier if one in cheap]
        likeliest = sorted(queues, key=lambda queue: -queue.suspiciousness)
        for learner in filter(judge.admits, stage):
            for queue in likeliest[: _METHODS.get(learner.traits.cost)]:
                queue.pending.append(learner)
        until = judge.joins_at(stages[number + 1][0]) if stages[number + 1 :] else None
        while time.monotonic() < (math.inf if until is None else until):
            if judge.is_satisfied():
                return
            if not judge.priority(queue := max(queues, key=judge.priority)):
                break
            if queue.pending:
                yield
                queue.consult_next()
            else:
                judge.judge(queue)
