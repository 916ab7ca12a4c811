"""The learner that tries every small edit, and orders them by a prior learned from real fixes."""

from functools import cache, lru_cache

import numpy as np

from bugsieve.arrays import Floats
from bugsieve.inference.runtime import WEIGHTS, Graph, Model
from bugsieve.java.features import describe
from bugsieve.java.source import Method
from bugsieve.repair.candidates import MUTATE, Candidate, best_first
from bugsieve.repair.mutations.features import INPUT_FORMAT, MutationFeatures
from bugsieve.repair.mutations.generate import mutations

GRAPH = "prior.onnx"
MAX_CANDIDATES = 20_000
_BATCH = 8192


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


class MutateLearner:
    """A score is the chance that the candidate is the fix, if any of them is."""

    name = MUTATE

    def __init__(self, most: int = MAX_CANDIDATES, wide: bool = False) -> None:
        self._most, self._wide = most, wide

    def propose(self, method: Method, hint: range | None) -> list[Candidate]:
        return _ranked(method, hint, self._wide)[: self._most]
