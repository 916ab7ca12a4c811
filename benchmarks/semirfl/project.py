"""Trains every ranker on one project's older reports, and tests them on its newest fifth."""

import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

from benchmarks.judging import Result, judged
from benchmarks.semirfl.linear import bug_locator, learning_to_rank
from benchmarks.semirfl.signals import Archive, bug_locator_inputs, learning_to_rank_inputs, without
from benchmarks.semirfl.training_data import NETWORKS, Lesson, lessons
from bugsieve.arrays import Ints, top_k
from bugsieve.inference.runtime import MANIFEST
from bugsieve.localize.evidence import Evidence
from bugsieve.localize.index.snapshot import Snapshot
from bugsieve.localize.metrics import fix_ranks
from bugsieve.localize.rankers.semirfl import RERANKED, SemirFL
from export.semirfl import export
from models.localize.reports import Labelled, newest_fifth
from models.semirfl.train import fit, word_vectors

Order = Callable[[Evidence], Ints]
"""Every file, best first."""
EPOCHS = 2


def _networks(learned: Sequence[Lesson], folder: Path, minutes: float) -> None:
    words = cache(lambda: word_vectors([lesson.examples["NP-CNN"] for lesson in learned]))
    for name in NETWORKS:
        if not (folder / name / MANIFEST).exists():
            examples, checkpoint = [lesson.examples[name] for lesson in learned], folder / f"{name}.pt"
            fit({folder.parent.name: examples}, words, checkpoint, EPOCHS, minutes=minutes)
            export(checkpoint, folder / name)


def _by_network(ranker: SemirFL, removed: Sequence[str], evidence: Evidence) -> Ints:
    shortlist = ranker.shortlist_of(evidence, without(evidence, removed))
    return shortlist.order(
        top_k(shortlist.score(shortlist.inputs), len(shortlist.files)), len(shortlist.rest)
    )


def _orders(learned: Sequence[Lesson], folder: Path) -> dict[str, Order]:
    pairs, sixes = zip(*(lesson.linear for lesson in learned if lesson.linear), strict=True)
    locator, svm = bug_locator(pairs), learning_to_rank(sixes)
    orders: dict[str, Order] = {
        "BugLocator": lambda evidence: top_k(locator(bug_locator_inputs(evidence)), sys.maxsize),
        "Learning to Rank": lambda evidence: top_k(svm(learning_to_rank_inputs(evidence)), sys.maxsize),
        "SemirFL-sem": partial(_by_network, SemirFL(folder / "SemirFL", cnns=False), ()),
    }
    for name, removed in NETWORKS.items():
        ranker = SemirFL(folder / name, reranked=sys.maxsize if name == "NP-CNN" else RERANKED)
        orders[name] = partial(_by_network, ranker, removed)
    return orders


def run(reports: list[Labelled], clones: Path, work: Path, minutes: float) -> list[Result]:
    """Each budget has its own models and results."""
    (folder := work / f"{minutes:g}-minutes").mkdir(parents=True, exist_ok=True)
    learned = list(lessons(reports, clones, work))
    _networks(learned, folder, minutes)
    orders, archive = _orders(learned, folder), Archive(reports)

    def judge(report: Labelled, snapshot: Snapshot) -> Result:
        evidence, paths = archive.evidence(report, snapshot), snapshot.files.paths
        ranked_fixes = {
            name: fix_ranks(order(evidence), paths, report.fixed_files) for name, order in orders.items()
        }
        return Result(report.id, ranked_fixes)

    return judged(newest_fifth(reports), clones, folder / "results.jsonl", judge)
