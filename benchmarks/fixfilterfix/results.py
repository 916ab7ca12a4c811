"""Tables 2 to 5 beside the published counts, and the rows that the paper does not have."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.fixfilterfix import published
from benchmarks.fixfilterfix.baselines import BASELINES, measured, predicted
from benchmarks.fixfilterfix.sets import SETS
from benchmarks.fixfilterfix.trial import CODEBERT, INVALID, OPTIMAL, PAPER, Measured, Trial
from benchmarks.tables import table
from benchmarks.theory import Prediction, Record, predict
from bugsieve.repair.learners.neural.learner import SHIPPED
from models.mining.fixes import read_fixes

VOTE = "the four vote"


class Count(NamedTuple):
    measured: Measured
    predicted: Prediction

    @property
    def agrees(self) -> bool:
        return (len(self.measured.correct), self.measured.cost) == self.predicted


class Results:
    """Of one set."""

    def __init__(self, trial: Trial, training: Path) -> None:
        self._trial, self.bugs = trial, len(trial.problems)
        self.records = {learner: trial.record(learner) for learner in trial.answers}
        self.counts: list[Count] = []
        """Every row that the theory speaks of."""
        self.table_2 = dict(self._table_2())
        self.own = dict(self._own())
        inputs = {fix.pair.buggy for fix in read_fixes(training, "train")}
        unseen = {
            n
            for n, (method, _) in enumerate(trial.problems)
            if not method or " ".join(method.words) not in inputs
        }
        self.unseen = len(self.own[VOTE] & unseen), len(unseen)
        """The vote's fixes and the bugs, among those whose input is no training input."""

    def _counted(self, measured: Measured, predicted: Prediction) -> Count:
        self.counts.append(Count(measured, predicted))
        return self.counts[-1]

    def cascade(self, order: Sequence[str], kind: str = PAPER) -> Count:
        records = [self.records[learner] for learner in order]
        return self._counted(self._trial.cascade(order, kind), predict(records, self.bugs, kind == OPTIMAL))

    def _table_2(self) -> Iterator[tuple[str, Count]]:
        pair = sorted((self.records["st"], self.records["at"]), key=lambda record: -len(record.correct))
        for name in published.TABLE_2:
            if name in BASELINES:
                connected = BASELINES[name], pair[0], pair[1], self.bugs
                yield name, self._counted(measured(*connected), predicted(*connected))
            else:
                yield name, self.cascade(_order(name))

    def _own(self) -> Iterator[tuple[str, set[int]]]:
        yield "`edit`", set(self.records["edit"].correct)
        yield "F³ `edit`+ST+AT+SR", self.cascade(SHIPPED).measured.correct
        yield "the same with the `invalid` filter", self._trial.cascade(SHIPPED, INVALID).correct
        for name in ("ST", "AT", "`edit`"):
            yield f"{name}, forbidden to leave a method alone", self._trial.insisting(name.lower().strip("`"))
        yield VOTE, self._trial.vote(SHIPPED)
        if CODEBERT in self.records:
            yield "CodeBERT", set(self.records[CODEBERT].correct)
            yield "F³ CodeBERT+`edit`", self.cascade([CODEBERT, "edit"]).measured.correct
            yield "F³ CodeBERT+`edit`+ST+AT+SR", self.cascade([CODEBERT, *SHIPPED]).measured.correct


def _order(name: str) -> list[str]:
    return name.removeprefix("F³ ").lower().split("+")


def _share(count: int, size: int) -> str:
    return f"{100 * count / max(size, 1):.2f}"


def table_2(results: Mapping[str, Results], labels: Sequence[str]) -> str:
    def cell(row: str, name: str) -> str:
        ours, column = results[name], SETS.index(name)
        theirs = _share(published.TABLE_2[row][column], published.SIZES[column])
        return f"{_share(len(ours.table_2[row].measured.correct), ours.bugs)} ({theirs})"

    rows = ([row, *(cell(row, name) for name in results)] for row in published.TABLE_2)
    return table("Table 2: exact match in percent", ["", *labels], rows)


def own_table(results: Mapping[str, Results], labels: Sequence[str]) -> str:
    listed = list(results.values())
    rows = [
        [row, *(_share(len(one.own[row]), one.bugs) if row in one.own else "" for one in listed)]
        for row in dict.fromkeys(row for one in listed for row in one.own)
    ]
    rows.append([f"{VOTE}, on inputs that no training pair has", *(_share(*one.unseen) for one in listed)])
    for learner in ("st", "at"):
        left = (_share(len(one.records[learner].unchanged), one.bugs) for one in listed)
        rows.append([f"left unchanged by {learner.upper()}", *left])
    return table("Rows of our own, in percent", ["", *labels], rows)


def table_3(results: Results, label: str) -> str:
    def cells(name: str) -> Iterator[str]:
        for kind, theirs in zip((PAPER, OPTIMAL), published.TABLE_3[name], strict=True):
            count = results.cascade(_order(name), kind)
            yield from (f"{len(count.measured.correct):,} ({theirs:,})", f"{count.predicted.correct:,}")

    header = ["", "the paper's filter", "predicted", "the optimal filter", "predicted"]
    return table(f"Table 3: correct fixes on {label}", header, ([n, *cells(n)] for n in published.TABLE_3))


def _outcomes(record: Record, bugs: int) -> list[set[int]]:
    every = set(range(bugs))
    wrong = every - record.correct
    return [every, every - wrong, wrong, wrong - record.unchanged, every & record.unchanged]


def table_4(results: Results, label: str) -> str:
    down, across = (_outcomes(results.records[learner], results.bugs) for learner in ("st", "at"))
    rows = (
        [name, *(f"{len(st & at):,} ({theirs:,})" for at, theirs in zip(across, counts, strict=True))]
        for (name, counts), st in zip(published.TABLE_4.items(), down, strict=True)
    )
    return table(f"Table 4: outcomes on {label}", ["ST down, AT across", *published.TABLE_4], rows)


def table_5(results: Results, label: str) -> str:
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
