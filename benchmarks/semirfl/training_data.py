"""Replays a project's older reports into what each ranker learns from."""

import pickle
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from benchmarks.semirfl.signals import (
    METADATA,
    TEXTUAL,
    ReportHistory,
    ablated_inputs,
    bug_locator_inputs,
    learning_to_rank_inputs,
)
from bugsieve.arrays import Flags, Floats, top_k
from bugsieve.localize.evidence import Evidence
from bugsieve.localize.metrics import fixed_mask
from bugsieve.workspace.folders import write_whole
from bugsieve.workspace.git import run
from models.localize.reports import LabelledReport, newest_fifth, replay
from models.mining.projects import find_clone
from models.semirfl.examples import Example, example_of, rough_scores

NETWORKS: dict[str, Sequence[str]] = {
    "NP-CNN": (TEXTUAL, *METADATA),
    "SemirFL": (),
    "SemirFL-rVSM": (TEXTUAL,),
    "SemirFL-meta": METADATA,
}
"""The signals that are ablated from each network."""
LINEAR_REPORTS = 1000
"""The number of the newest training reports that the two linear rankers learn from."""
_NEGATIVE_FILES = 300
_SHARD_SIZE = 500


class LinearExample(NamedTuple):
    """The signals and labels of a report's fixed files, and of the others most similar to it."""

    inputs: Floats
    fixed: Flags


class ReportExamples(NamedTuple):
    examples: dict[str, Example]
    """The example for each network."""
    linear: tuple[LinearExample, LinearExample] | None
    """The examples for BugLocator and for Learning to Rank."""


def older_reports(reports: list[LabelledReport], clones: Path) -> list[LabelledReport]:
    """Returns the older 80% of the reports, except those fixed after a test report's commit."""
    tests = newest_fifth(reports)
    commits = "".join(f"{report.base_commit}\n{report.fix_commit}\n" for report in reports).encode()
    root = find_clone(clones, reports[0].repo).root
    listed = run(root, "rev-list", "--no-walk", "--timestamp", "--stdin", stdin=commits).decode().split()
    times = dict(zip(listed[1::2], map(int, listed[::2]), strict=True))
    first = min(times[report.base_commit] for report in tests)
    return [report for report in reports[: -len(tests)] if times[report.fix_commit] <= first]


def _linear_example(inputs: Floats, similarity: Floats, fixed: Flags) -> LinearExample:
    files = np.union1d(top_k(similarity, _NEGATIVE_FILES), np.flatnonzero(fixed))
    return LinearExample(inputs[files].astype(np.float32), fixed[files])


def _report_examples(
    report: LabelledReport, evidence: Evidence, linear: bool, random: np.random.Generator
) -> ReportExamples:
    fixed, examples = fixed_mask(evidence.snapshot.files.paths, report.fixed_files), {}
    for name, removed in NETWORKS.items():
        inputs = ablated_inputs(evidence, removed)
        # A network without signals ranks every file, so it meets the fixed ones among any others.
        rough = rough_scores(inputs) if inputs.any() else fixed + random.random(len(fixed))
        examples[name] = example_of(evidence, inputs, rough, fixed, random)
    if not linear:
        return ReportExamples(examples, None)
    locator_inputs, svm_inputs = bug_locator_inputs(evidence), learning_to_rank_inputs(evidence)
    return ReportExamples(
        examples,
        (
            _linear_example(locator_inputs, locator_inputs.sum(1), fixed),
            _linear_example(svm_inputs, svm_inputs[:, 0], fixed),
        ),
    )


def training_examples(reports: list[LabelledReport], clones: Path, folder: Path) -> Iterator[ReportExamples]:
    """Yields the examples of the older reports. They are cached in shards, so that a run can resume."""
    older, archive = older_reports(reports, clones), ReportHistory(reports)
    linear = {report.id for report in older[-LINEAR_REPORTS:]}
    folder.mkdir(parents=True, exist_ok=True)
    for start in range(0, len(older), _SHARD_SIZE):
        path, shard = folder / f"examples-{start}.pickle", older[start : start + _SHARD_SIZE]
        if not path.exists():
            random = np.random.default_rng(start)
            made = [
                _report_examples(report, archive.evidence(report, snapshot), report.id in linear, random)
                for report, snapshot in tqdm(replay(shard, clones), path.stem, len(shard), mininterval=30)
            ]
            write_whole(path, pickle.dumps(made))
        yield from pickle.loads(path.read_bytes())
