"""Runs each learner's predictions for one data set through the product's cascade."""

import pickle
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from benchmarks.fixfilterfix.bfp_format import to_java
from benchmarks.fixfilterfix.datasets import Datasets, RepairTask, Words
from benchmarks.paper_cascade import run_paper_cascade
from benchmarks.theory import LearnerOutcomes
from bugsieve.java.diff import diff, patch
from bugsieve.repair.candidates import Candidate
from bugsieve.repair.learner import Context, PrecomputedLearner
from bugsieve.repair.learners.neural.learner import NeuralLearner
from bugsieve.repair.outcomes import Outcome
from bugsieve.repair.pool import Entry, Pool
from bugsieve.workspace.folders import write_whole
from models.mining.clean import method_words

Predictions = list[list[Candidate]]
"""The candidates for each task, best first."""
CODEBERT = "codebert"
PAPER, OPTIMAL, INVALID = "paper", "optimal", "invalid"


class CascadeResult(NamedTuple):
    correct: set[int]
    cost: int
    """The number of times that a learner was run."""


def load_or_predict(tasks: Sequence[RepairTask], folder: Path, split: str) -> Predictions:
    if not (path := folder / f"{split}.pickle").exists():
        learner, listed = NeuralLearner(folder.name, folder), tqdm(tasks, folder.name, mininterval=30)
        write_whole(path, pickle.dumps([learner.propose(Context(m)) if m else [] for m, _ in listed]))
    stored: Predictions = pickle.loads(path.read_bytes())
    return stored


def _changes(candidates: list[Candidate]) -> list[Candidate]:
    """Returns the candidates that the learner ranks above leaving the method unchanged."""
    return list(takewhile(lambda candidate: candidate.hunks, candidates))


class Experiment:
    def __init__(self, datasets: Datasets, name: str, split: str, folders: Mapping[str, Path]) -> None:
        self.tasks = datasets.tasks(name, split)
        self._format_tokens: Callable[[Words], str] = cache(partial(datasets.format_tokens, name))
        self.predictions = {
            learner: load_or_predict(self.tasks, folder, split) for learner, folder in folders.items()
        }
        if any(row.codebert for _, row in self.tasks):
            self.predictions[CODEBERT] = [
                [Candidate(diff(method.words, to_java(row.codebert)), 1.0)] if method else []
                for method, row in self.tasks
            ]
        self._methods = {n: method for n, (method, _) in enumerate(self.tasks) if method}

    def _is_correct(self, number: int, words: Words, learner: str) -> bool:
        row = self.tasks[number].row
        return (row.codebert if learner == CODEBERT else self._format_tokens(words)) == row.fixed

    def _fixed(self, learner: str, choose: Callable[[list[Candidate]], list[Candidate]]) -> set[int]:
        chosen = ((n, one) for n in self._methods for one in choose(self.predictions[learner][n])[:1])
        return {
            n for n, one in chosen if self._is_correct(n, patch(self._methods[n].words, one.hunks), learner)
        }

    def outcomes_of(self, learner: str) -> LearnerOutcomes:
        """Returns the outcomes of a learner's top predictions.

        An input that cannot be parsed is unchanged.
        """
        unchanged = {n for n, candidates in enumerate(self.predictions[learner]) if not _changes(candidates)}
        return LearnerOutcomes(self._fixed(learner, _changes), unchanged)

    def fixed_without_abstaining(self, learner: str) -> set[int]:
        """Returns the bugs that a learner fixes if it must always propose a change."""
        return self._fixed(learner, lambda candidates: [one for one in candidates if one.hunks])

    def cascade(self, order: Sequence[str], kind: str = PAPER) -> CascadeResult:
        correct, cost = set(), len(order) * (len(self.tasks) - len(self._methods))
        for number in self._methods:
            outcome = self._cascade(number, order, kind)
            cost += len(outcome.trace)
            for fix in outcome.fixes:
                if self._is_correct(number, tuple(method_words(fix.fixed.decode())), fix.learner):
                    correct.add(number)
        return CascadeResult(correct, cost)

    def _cascade(self, number: int, order: Sequence[str], kind: str) -> Outcome:
        def oracle(entries: Sequence[Entry]) -> list[str]:
            return ["" if self._is_correct(number, entry.words, "") else "wrong" for entry in entries]

        limit = None if kind == INVALID else 1
        learners = [
            PrecomputedLearner(name, _changes(self.predictions[name][number])[:limit]) for name in order
        ]
        return run_paper_cascade(
            learners, self._methods[number], kind == INVALID, oracle if kind == OPTIMAL else None
        )

    def vote(self, learners: Sequence[str]) -> set[int]:
        """Returns the bugs fixed by the change with the highest sum of the learners' probabilities."""
        correct = set()
        for number, method in self._methods.items():
            pool = Pool(method, validate=False)
            for learner in learners:
                pool.add(PrecomputedLearner(learner, []), self.predictions[learner][number])
            best = max(pool.entries, key=lambda entry: sum(entry.scores.values()), default=None)
            if best and self._is_correct(number, best.words, best.learner):
                correct.add(number)
        return correct
