"""The paper's nine baselines that combine two learners: simulated, and predicted by the theory."""

from random import Random
from typing import NamedTuple

from benchmarks.fixfilterfix.experiment import CascadeResult
from benchmarks.theory import LearnerOutcomes, Prediction, predict


class CombinationStrategy(NamedTuple):
    is_parallel: bool
    sees_unchanged: bool
    probability: float
    """The probability that a bug is assigned to the worse learner."""


BASELINES = {
    "Parallel Random": CombinationStrategy(True, False, 0.5),
    "Parallel Prior": CombinationStrategy(True, False, 0.25),
    "Series Random": CombinationStrategy(False, False, 0.5),
    "Series Prior": CombinationStrategy(False, False, 0.25),
    "Parallel Unchanged Random": CombinationStrategy(True, True, 0.5),
    "Parallel Unchanged Prior": CombinationStrategy(True, True, 0.25),
    "Parallel Unchanged Order": CombinationStrategy(True, True, 0.0),
    "Series Unchanged Random": CombinationStrategy(False, True, 0.5),
    "Series Unchanged Prior": CombinationStrategy(False, True, 0.25),
}


def _draw_bugs(baseline: CombinationStrategy, bugs: int) -> set[int]:
    # The figures in docs/papers.md depend on this exact seed.
    random = Random("Baseline(is_parallel={}, sees_unchanged={}, chance={})".format(*baseline))
    return {bug for bug in range(bugs) if random.random() < baseline.probability}


def simulate_baseline(
    baseline: CombinationStrategy, better: LearnerOutcomes, worse: LearnerOutcomes, bugs: int
) -> CascadeResult:
    """Simulates the baseline bug by bug, as the paper's section 5.1.1 describes it."""
    correct, cost, drawn = set(), 0, _draw_bugs(baseline, bugs)
    for bug in range(bugs):
        is_passed_on = bug in drawn or (baseline.sees_unchanged and bug in better.unchanged)
        cost += 2 if baseline.is_parallel or is_passed_on else 1
        is_overruled = is_passed_on and not (baseline.sees_unchanged and bug in worse.unchanged)
        if bug in (worse if is_overruled else better).correct:
            correct.add(bug)
    return CascadeResult(correct, cost)


def _subset(record: LearnerOutcomes, bugs: set[int]) -> LearnerOutcomes:
    """Returns a learner's outcomes on these bugs alone, renumbered from 0."""
    numbers = {bug: number for number, bug in enumerate(sorted(bugs))}
    correct, unchanged = ({numbers[bug] for bug in bugs & own} for own in (record.correct, record.unchanged))
    return LearnerOutcomes(correct, unchanged)


def predict_baseline(
    baseline: CombinationStrategy, better: LearnerOutcomes, worse: LearnerOutcomes, bugs: int
) -> Prediction:
    """Predicts a baseline as two cascades: one for the bugs drawn at random, and one for the rest."""
    drawn, stages = _draw_bugs(baseline, bugs), 2 if baseline.sees_unchanged else 1
    first, rest = (
        predict([_subset(record, group) for record in order[:stages]], len(group))
        for order, group in (((worse, better), drawn), ((better, worse), set(range(bugs)) - drawn))
    )
    return Prediction(
        first.correct + rest.correct, 2 * bugs if baseline.is_parallel else 2 * len(drawn) + rest.cost
    )
