"""Trains every ranker on one project's older reports, and tests them on its newest fifth."""

import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

from benchmarks.report_evaluation import ReportResult, evaluate_reports
from benchmarks.semirfl.linear import bug_locator, learning_to_rank
from benchmarks.semirfl.signals import (
    ReportHistory,
    ablated_inputs,
    bug_locator_inputs,
    learning_to_rank_inputs,
)
from benchmarks.semirfl.training_data import NETWORKS, ReportExamples, training_examples
from bugsieve.arrays import Ints, top_k
from bugsieve.inference.runtime import MANIFEST
from bugsieve.localize.evidence import Evidence
from bugsieve.localize.index.snapshot import Snapshot
from bugsieve.localize.metrics import fix_ranks
from bugsieve.localize.rankers.semirfl import RERANKED, SemirFL
from export.semirfl import export
from models.localize.reports import LabelledReport, newest_fifth
from models.semirfl.train import fit, word_vectors

RankFiles = Callable[[Evidence], Ints]
"""Ranks every file for a report, best first."""
EPOCHS = 2


def _train_networks(training: Sequence[ReportExamples], folder: Path, minutes: float) -> None:
    words = cache(lambda: word_vectors([report.examples["NP-CNN"] for report in training]))
    for name in NETWORKS:
        if not (folder / name / MANIFEST).exists():
            examples, checkpoint = [report.examples[name] for report in training], folder / f"{name}.pt"
            fit({folder.parent.name: examples}, words, checkpoint, EPOCHS, minutes=minutes)
            export(checkpoint, folder / name)


def _by_network(ranker: SemirFL, removed: Sequence[str], evidence: Evidence) -> Ints:
    shortlist = ranker.shortlist_of(evidence, ablated_inputs(evidence, removed))
    return shortlist.order(
        top_k(shortlist.score(shortlist.inputs), len(shortlist.files)), len(shortlist.rest)
    )


def _rankers(training: Sequence[ReportExamples], folder: Path) -> dict[str, RankFiles]:
    locator_rows, svm_rows = zip(*(report.linear for report in training if report.linear), strict=True)
    locator, svm = bug_locator(locator_rows), learning_to_rank(svm_rows)
    rankers: dict[str, RankFiles] = {
        "BugLocator": lambda evidence: top_k(locator(bug_locator_inputs(evidence)), sys.maxsize),
        "Learning to Rank": lambda evidence: top_k(svm(learning_to_rank_inputs(evidence)), sys.maxsize),
        "SemirFL-sem": partial(_by_network, SemirFL(folder / "SemirFL", cnns=False), ()),
    }
    for name, removed in NETWORKS.items():
        ranker = SemirFL(folder / name, reranked=sys.maxsize if name == "NP-CNN" else RERANKED)
        rankers[name] = partial(_by_network, ranker, removed)
    return rankers


def run(reports: list[LabelledReport], clones: Path, work: Path, minutes: float) -> list[ReportResult]:
    """Returns the result of each test report. Each budget of `minutes` has its own models and results."""
    (folder := work / f"{minutes:g}-minutes").mkdir(parents=True, exist_ok=True)
    training = list(training_examples(reports, clones, work))
    _train_networks(training, folder, minutes)
    rankers, archive = _rankers(training, folder), ReportHistory(reports)

    def evaluate(report: LabelledReport, snapshot: Snapshot) -> ReportResult:
        evidence, paths = archive.evidence(report, snapshot), snapshot.files.paths
        ranked_fixes = {
            name: fix_ranks(order(evidence), paths, report.fixed_files) for name, order in rankers.items()
        }
        return ReportResult(report.id, ranked_fixes)

    return evaluate_reports(newest_fifth(reports), clones, folder / "results.jsonl", evaluate)
