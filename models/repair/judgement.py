"""Measures `lm`'s rounds on a sample of held-out methods, and fits the weights that order each round."""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from bugsieve.arrays import Flags, Floats
from bugsieve.inference.runtime import WEIGHTS
from bugsieve.repair.learner import PrecomputedLearner
from bugsieve.repair.learners.lm.learner import LM, LanguageLearner, judged, language_learner
from bugsieve.repair.learners.lm.reranker import ROUNDS, Variant, signs
from models.repair.proposals import Case, remembered, version

Rounds = list[tuple[list[Variant], Floats]]
_PENALTY = 3.0


class Sampled(NamedTuple):
    number: int
    weight: float
    """How many cases it stands for."""


def stratified(reachable: Sequence[bool], most: int, others: int) -> list[Sampled]:
    """The model is slow and most fixes are out of reach, so those in reach are drawn more often."""
    found = []
    for wanted, count in ((True, most), (False, others)):
        numbers = [number for number, is_reachable in enumerate(reachable) if is_reachable == wanted]
        Random(0).shuffle(numbers)
        found += [Sampled(number, max(len(numbers) / count, 1)) for number in numbers[:count]]
    return found


def measure(listed: Sequence[Case], model: Path, cache: Path) -> list[Rounds]:
    """The shipped weights choose who gets into each round."""
    learner, path = (
        language_learner(model, threads=1),
        cache / f"rounds-{version(model, WEIGHTS / 'mutate')}",
    )
    return remembered(listed, path, lambda case: list(learner.rounds(case.method, None)))


def _right(case: Case, variants: Sequence[Variant]) -> Flags:
    return np.array([case.is_fixed_by(one.candidate) for one in variants])


def fit(listed: Sequence[Case], measured: Sequence[Rounds], number: int) -> list[float]:
    """The weights under which the right candidate has the most of a round's softmax."""
    pairs = (
        (case, *rounds[number]) for case, rounds in zip(listed, measured, strict=True) if rounds[number:]
    )
    lists = [
        (signs(found, measures), right.argmax())
        for case, found, measures in pairs
        if (right := _right(case, found)).any()
    ]

    def loss(weights: Floats) -> tuple[float, Floats]:
        total, slope = _PENALTY * weights @ weights, 2 * _PENALTY * weights
        for rows, right in lists:
            chances = softmax(rows @ weights)
            total, slope = total - np.log(chances[right]), slope + chances @ rows - rows[right]
        return float(total), slope

    weights: list[float] = minimize(loss, np.zeros(lists[0][0].shape[1]), jac=True).x.round(3).tolist()
    return weights


def replayed(rounds: Rounds) -> PrecomputedLearner:
    """What `lm` proposes after these rounds, under the weights that are shipped now."""
    return PrecomputedLearner(
        LM, judged(*rounds[-1], None) if len(rounds) == len(ROUNDS) else [], traits=LanguageLearner.traits
    )
