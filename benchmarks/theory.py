"""Equations 5 to 14 of Fix-Filter-Fix: a cascade's accuracy and cost, from each learner's outcomes alone."""

from collections.abc import Mapping, Sequence, Set
from itertools import permutations
from typing import NamedTuple


class LearnerOutcomes(NamedTuple):
    """The bugs that one learner fixes, and those that it leaves unchanged. It changes all others wrongly."""

    correct: Set[int]
    unchanged: Set[int]
    cost: float = 1.0
    """The cost of running the learner on one bug."""


class Prediction(NamedTuple):
    correct: int
    cost: float


def predict(order: Sequence[LearnerOutcomes], bugs: int, optimal: bool = False) -> Prediction:
    """Predicts a cascade's correct fixes and its cost.

    The paper's filter passes on the unchanged methods (equations 5-10), and the optimal filter all that are
    not fixed (12-14).
    """
    remaining, correct, cost = set(range(bugs)), 0, 0.0
    for learner in order:
        cost += learner.cost * len(remaining)
        correct += len(remaining & learner.correct)
        remaining = remaining - learner.correct if optimal else remaining & learner.unchanged
    return Prediction(correct, cost)


def advantage(first: LearnerOutcomes, second: LearnerOutcomes) -> int:
    """Equation 11: how many more bugs this order fixes than the reverse."""

    def lost_fixes(one: LearnerOutcomes, other: LearnerOutcomes) -> int:
        return len(set(one.correct) - other.correct - other.unchanged)

    return lost_fixes(first, second) - lost_fixes(second, first)


def best_order(records: Mapping[str, LearnerOutcomes], bugs: int) -> tuple[str, ...]:
    """Returns the order with the most correct fixes under the paper's filter, and of those the cheapest."""

    def sort_key(names: tuple[str, ...]) -> tuple[int, float]:
        correct, cost = predict([records[name] for name in names], bugs)
        return correct, -cost

    return max(permutations(records), key=sort_key)
