"""The paper's nine other ways to connect two learners, acted out and predicted by the theory."""

from random import Random
from typing import NamedTuple

from benchmarks.fixfilterfix.trial import Measured
from benchmarks.theory import Prediction, Record, predict


class Baseline(NamedTuple):
    is_parallel: bool
    sees_unchanged: bool
    chance: float
    """That a bug is drawn for the worse learner."""


BASELINES = {
    "Parallel Random": Baseline(True, False, 0.5),
    "Parallel Prior": Baseline(True, False, 0.25),
    "Series Random": Baseline(False, False, 0.5),
    "Series Prior": Baseline(False, False, 0.25),
    "Parallel Unchanged Random": Baseline(True, True, 0.5),
    "Parallel Unchanged Prior": Baseline(True, True, 0.25),
    "Parallel Unchanged Order": Baseline(True, True, 0.0),
    "Series Unchanged Random": Baseline(False, True, 0.5),
    "Series Unchanged Prior": Baseline(False, True, 0.25),
}


def _drawn(baseline: Baseline, bugs: int) -> set[int]:
    random = Random(str(baseline))
    return {bug for bug in range(bugs) if random.random() < baseline.chance}


def measured(baseline: Baseline, better: Record, worse: Record, bugs: int) -> Measured:
    """Bug by bug, as section 5.1.1 describes it."""
    correct, cost, drawn = set(), 0, _drawn(baseline, bugs)
    for bug in range(bugs):
        is_passed_on = bug in drawn or (baseline.sees_unchanged and bug in better.unchanged)
        cost += 1 + (baseline.is_parallel or is_passed_on)
        is_overruled = is_passed_on and not (baseline.sees_unchanged and bug in worse.unchanged)
        if bug in (worse if is_overruled else better).correct:
            correct.add(bug)
    return Measured(correct, cost)


def _among(record: Record, bugs: set[int]) -> Record:
    """Numbered anew."""
    numbers = {bug: number for number, bug in enumerate(sorted(bugs))}
    correct, unchanged = ({numbers[bug] for bug in bugs & own} for own in (record.correct, record.unchanged))
    return Record(correct, unchanged)


def predicted(baseline: Baseline, better: Record, worse: Record, bugs: int) -> Prediction:
    """Once the lots are drawn, each baseline is one cascade for the drawn bugs and another for the rest."""
    drawn, stages = _drawn(baseline, bugs), 1 + baseline.sees_unchanged
    first, rest = (
        predict([_among(record, group) for record in order[:stages]], len(group))
        for order, group in (((worse, better), drawn), ((better, worse), set(range(bugs)) - drawn))
    )
    return Prediction(
        first.correct + rest.correct, 2 * bugs if baseline.is_parallel else 2 * len(drawn) + rest.cost
    )
