"""The paper's cascade: a learner's answer is its best candidate, and only "unchanged" is filtered."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from bugsieve.arrays import Floats
from bugsieve.java.diff import patch
from bugsieve.java.source import Method
from bugsieve.repair.candidates import Candidate
from bugsieve.repair.cascade import Compiler, ConfidenceFilter
from bugsieve.repair.learner import Context, Learner
from bugsieve.repair.outcomes import Outcome
from bugsieve.repair.scheduler import CandidateQueue, schedule


@dataclass
class _StopsAtUnchanged(Learner):
    """Keeps only the candidates that its learner ranks above leaving the method unchanged."""

    name: str
    learner: Learner

    def propose(self, context: Context) -> list[Candidate]:
        words = context.method.words
        return list(takewhile(lambda one: patch(words, one.hunks) != words, self.learner.propose(context)))


def _full_confidence(inputs: Floats) -> Floats:
    return np.ones(len(inputs), np.float32)


def run_paper_cascade(
    learners: Sequence[Learner], method: Method, validate: bool = False, oracle: Compiler | None = None
) -> Outcome:
    """Runs the learners in order. `validate` adds the `invalid` filter; an `oracle` makes it optimal."""
    confidence_filter = ConfidenceFilter(
        CandidateQueue(Context(method), _full_confidence, validate), 1, oracle
    )
    for _ in schedule([_StopsAtUnchanged(learner.name, learner) for learner in learners], confidence_filter):
        pass
    return confidence_filter.outcome()
