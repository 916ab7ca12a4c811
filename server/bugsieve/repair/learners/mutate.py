"""The learner that tries every small edit, and orders them by a prior learned from real fixes."""

from functools import cache, lru_cache

import numpy as np

from bugsieve.arrays import Floats
from bugsieve.inference.runtime import WEIGHTS, Graph, Model
from bugsieve.java.features import describe
from bugsieve.java.source import Method
from bugsieve.repair.candidates import Candidate, best_first
from bugsieve.repair.learner import Context, Cost, Learner, Need, Role, Setup, Traits
from bugsieve.repair.mutations.features import INPUT_FORMAT, MutationFeatures
from bugsieve.repair.mutations.generate import mutations

MUTATE = "mutate"
NAMES = (MUTATE,)
GRAPH = "prior.onnx"
MAX_CANDIDATES = 20_000
_BATCH = 8192
ASKED_MUTATIONS = 300
"""Without tests to try them, the other candidates have no chance to be shown."""


@cache
def _prior() -> Graph:
    return Model(WEIGHTS / MUTATE, INPUT_FORMAT, [GRAPH]).graph(GRAPH)


@lru_cache(2)  # `lm` asks for the same method
def _ranked(method: Method, hint: range | None, wide: bool) -> list[Candidate]:
    features = describe(method)
    if not (found := mutations(method, features, hint, wide)):
        return []
    rows = MutationFeatures(features).rows(found)
    batches = np.split(rows, range(_BATCH, len(rows), _BATCH))  # a long method's would take 400 MB at once
    logits: Floats = np.concatenate([_prior()(rows=batch)[0] for batch in batches])
    chances = np.exp(logits - logits.max())
    merged: dict[object, Candidate] = {}
    for (_, hunks), chance in zip(found, (chances / chances.sum()).tolist(), strict=True):
        merged[hunks] = Candidate(hunks, chance + (merged[hunks].score if hunks in merged else 0))
    return best_first(merged.values(), hint)[:MAX_CANDIDATES]


class MutateLearner(Learner):
    """A score is the chance that the candidate is the fix, if any of them is."""

    name = MUTATE
    traits = Traits(role=Role.PRIOR, is_calibrated=True)

    def __init__(self, most: int = MAX_CANDIDATES, wide: bool = False) -> None:
        """`most` holds where there are no tests. `wide` also builds expressions that the method lacks."""
        self._most, self._wide = most, wide
        if wide:
            self.traits = self.traits._replace(cost=Cost.EXHAUSTIVE, needs=Need.TESTS | Need.NO_FIX_YET)

    def propose(self, context: Context) -> list[Candidate]:
        return _ranked(context.method, context.hint, self._wide)[: None if context.failures else self._most]

    def describe(self) -> dict[str, object]:
        return {"description": "small edits, ordered by how often real fixes make them"}

    def explain(self, margin: float) -> str:
        return "real fixes often make this kind of edit in such a place"


def learners(setup: Setup) -> list[Learner]:
    return [MutateLearner(ASKED_MUTATIONS), MutateLearner(wide=True)]
