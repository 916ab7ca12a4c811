"""Tables 2 to 5 beside the published counts, and the rows that the paper does not have."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.fixfilterfix import published
from benchmarks.fixfilterfix.baselines import BASELINES, predict_baseline, simulate_baseline
from benchmarks.fixfilterfix.datasets import DATASETS
from benchmarks.fixfilterfix.experiment import CODEBERT, INVALID, OPTIMAL, PAPER, CascadeResult, Experiment
from benchmarks.tables import table
from benchmarks.theory import LearnerOutcomes, Prediction, predict
from bugsieve.repair.learners.neural.learner import SHIPPED
from models.mining.fixes import read_fixes

VOTE = "the four vote"


class TheoryCheck(NamedTuple):
    measured: CascadeResult
    predicted: Prediction

    @property
    def agrees(self) -> bool:
        return (len(self.measured.correct), self.measured.cost) == self.predicted


class DatasetResults:
    """The rows of every table, for one data set."""

    def __init__(self, experiment: Experiment, training: Path) -> None:
        self._experiment, self.bugs = experiment, len(experiment.tasks)
        self.outcomes = {learner: experiment.outcomes_of(learner) for learner in experiment.predictions}
        self.theory_checks: list[TheoryCheck] = []
        """Every row for which the theory makes a prediction."""
        self.table_2 = dict(self._table_2())
        self.extra_rows = dict(self._extra_rows())
        inputs = {fix.pair.buggy for fix in read_fixes(training, "train")}
        unseen = {
            n
            for n, (method, _) in enumerate(experiment.tasks)
            if not method or " ".join(method.words) not in inputs
        }
        self.unseen = len(self.extra_rows[VOTE] & unseen), len(unseen)
        """Of the bugs whose input is not in the training data: those that the vote fixes, and all."""

    def _check_theory(self, measured: CascadeResult, predicted: Prediction) -> TheoryCheck:
        self.theory_checks.append(TheoryCheck(measured, predicted))
        return self.theory_checks[-1]

    def cascade(self, order: Sequence[str], kind: str = PAPER) -> TheoryCheck:
        outcomes = [self.outcomes[learner] for learner in order]
        return self._check_theory(
            self._experiment.cascade(order, kind), predict(outcomes, self.bugs, kind == OPTIMAL)
        )

    def _table_2(self) -> Iterator[tuple[str, TheoryCheck]]:
        pair = sorted((self.outcomes["st"], self.outcomes["at"]), key=lambda record: -len(record.correct))
        for name in published.TABLE_2:
            if name in BASELINES:
                arguments = BASELINES[name], pair[0], pair[1], self.bugs
                yield name, self._check_theory(simulate_baseline(*arguments), predict_baseline(*arguments))
            else:
                yield name, self.cascade(_order(name))

    def _extra_rows(self) -> Iterator[tuple[str, set[int]]]:
        yield "`edit`", set(self.outcomes["edit"].correct)
        yield "F³ `edit`+ST+AT+SR", self.cascade(SHIPPED).measured.correct
        yield "the same with the `invalid` filter", self._experiment.cascade(SHIPPED, INVALID).correct
        for name in ("ST", "AT", "`edit`"):
            yield (
                f"{name}, forbidden to leave a method alone",
                self._experiment.fixed_without_abstaining(name.lower().strip("`")),
            )
        yield VOTE, self._experiment.vote(SHIPPED)
        if CODEBERT in self.outcomes:
            yield "CodeBERT", set(self.outcomes[CODEBERT].correct)
            yield "F³ CodeBERT+`edit`", self.cascade([CODEBERT, "edit"]).measured.correct
            yield "F³ CodeBERT+`edit`+ST+AT+SR", self.cascade([CODEBERT, *SHIPPED]).measured.correct


def _order(name: str) -> list[str]:
    return name.removeprefix("F³ ").lower().split("+")


def _percent(count: int, size: int) -> str:
    return f"{100 * count / max(size, 1):.2f}"


def table_2(results: Mapping[str, DatasetResults], labels: Sequence[str]) -> str:
    def cell(row: str, name: str) -> str:
        ours, column = results[name], DATASETS.index(name)
        theirs = _percent(published.TABLE_2[row][column], published.SIZES[column])
        return f"{_percent(len(ours.table_2[row].measured.correct), ours.bugs)} ({theirs})"

    rows = ([row, *(cell(row, name) for name in results)] for row in published.TABLE_2)
    return table("Table 2: exact match in percent", ["", *labels], rows)


def extra_table(results: Mapping[str, DatasetResults], labels: Sequence[str]) -> str:
    listed = list(results.values())
    rows = [
        [
            row,
            *(
                _percent(len(one.extra_rows[row]), one.bugs) if row in one.extra_rows else ""
                for one in listed
            ),
        ]
        for row in dict.fromkeys(row for one in listed for row in one.extra_rows)
    ]
    rows.append([f"{VOTE}, on inputs that no training pair has", *(_percent(*one.unseen) for one in listed)])
    for learner in ("st", "at"):
        left = (_percent(len(one.outcomes[learner].unchanged), one.bugs) for one in listed)
        rows.append([f"left unchanged by {learner.upper()}", *left])
    return table("Rows of our own, in percent", ["", *labels], rows)


def table_3(results: DatasetResults, label: str) -> str:
    def cells(name: str) -> Iterator[str]:
        for kind, theirs in zip((PAPER, OPTIMAL), published.TABLE_3[name], strict=True):
            count = results.cascade(_order(name), kind)
            yield from (f"{len(count.measured.correct):,} ({theirs:,})", f"{count.predicted.correct:,}")

    header = ["", "the paper's filter", "predicted", "the optimal filter", "predicted"]
    return table(f"Table 3: correct fixes on {label}", header, ([n, *cells(n)] for n in published.TABLE_3))


def _outcomes(record: LearnerOutcomes, bugs: int) -> list[set[int]]:
    every = set(range(bugs))
    wrong = every - record.correct
    return [every, every - wrong, wrong, wrong - record.unchanged, every & record.unchanged]


def table_4(results: DatasetResults, label: str) -> str:
    down, across = (_outcomes(results.outcomes[learner], results.bugs) for learner in ("st", "at"))
    rows = (
        [name, *(f"{len(st & at):,} ({theirs:,})" for at, theirs in zip(across, counts, strict=True))]
        for (name, counts), st in zip(published.TABLE_4.items(), down, strict=True)
    )
    return table(f"Table 4: outcomes on {label}", ["ST down, AT across", *published.TABLE_4], rows)


def table_5(results: DatasetResults, label: str) -> str:
    def row(name: str) -> list[str]:
        (correct, cost), theory = results.table_2[name]
        fixes = f"{len(correct):,} ({published.TABLE_2[name][0]:,})"
        return [
            name,
            fixes,
            f"{theory.correct:,}",
            f"{cost:,} ({published.TABLE_5[name]:,})",
            f"{theory.cost:,.0f}",
        ]

    header = ["", "correct", "predicted", "cost", "predicted"]
    return table(f"Table 5: costs on {label}", header, map(row, published.TABLE_5))
