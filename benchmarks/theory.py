"""Equations 5 to 14 of Fix-Filter-Fix: a cascade's accuracy and cost, from each learner's outcomes alone."""

from collections.abc import Mapping, Sequence, Set
from itertools import permutations
from typing import NamedTuple


class Record(NamedTuple):
    """One learner's outcomes. Each bug that is in neither set was changed, wrongly."""

    correct: Set[int]
    unchanged: Set[int]
    cost: float = 1.0
    """Of one bug."""


class Prediction(NamedTuple):
    correct: int
    cost: float


def predict(order: Sequence[Record], bugs: int, optimal: bool = False) -> Prediction:
    """The paper's filter passes on the unchanged (equations 5-10), the optimal one the wrong (12-14)."""
    waiting, correct, cost = set(range(bugs)), 0, 0.0
    for learner in order:
        cost += learner.cost * len(waiting)
        correct += len(waiting & learner.correct)
        waiting = waiting - learner.correct if optimal else waiting & learner.unchanged
    return Prediction(correct, cost)


def advantage(first: Record, second: Record) -> int:
    """Equation 11: how many more bugs this order fixes than the reverse."""

    def spoiled(one: Record, other: Record) -> int:
        return len(set(one.correct) - other.correct - other.unchanged)

    return spoiled(first, second) - spoiled(second, first)


def best_order(records: Mapping[str, Record], bugs: int) -> tuple[str, ...]:
    """The most correct under the paper's filter, and of those the cheapest."""

    def merit(names: tuple[str, ...]) -> tuple[int, float]:
        correct, cost = predict([records[name] for name in names], bugs)
        return correct, -cost

    return max(permutations(records), key=merit)
