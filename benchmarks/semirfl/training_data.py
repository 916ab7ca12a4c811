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
    Archive,
    bug_locator_inputs,
    learning_to_rank_inputs,
    without,
)
from bugsieve.arrays import Flags, Floats, top_k
from bugsieve.localize.evidence import Evidence
from bugsieve.localize.metrics import fixed_mask
from bugsieve.workspace.folders import write_whole
from bugsieve.workspace.git import run
from models.localize.reports import Labelled, newest_fifth, replay
from models.mining.projects import find_clone
from models.semirfl.examples import Example, example_of, rough_scores

NETWORKS: dict[str, Sequence[str]] = {
    "NP-CNN": (TEXTUAL, *METADATA),
    "SemirFL": (),
    "SemirFL-rVSM": (TEXTUAL,),
    "SemirFL-meta": METADATA,
}
"""The signals that each network goes without."""
LINEAR_REPORTS = 1000
"""The two linear rankers learn from so many of the newest training reports."""
_WRONG_FILES = 300
_PART = 500


class Rows(NamedTuple):
    """A report's fixed files, and the others that are most like it."""

    inputs: Floats
    fixed: Flags


class Lesson(NamedTuple):
    examples: dict[str, Example]
    """For each network."""
    linear: tuple[Rows, Rows] | None
    """For BugLocator and for Learning to Rank."""


def older_reports(reports: list[Labelled], clones: Path) -> list[Labelled]:
    """The older 80%, without those that were fixed after the first commit that a test report is ranked at."""
    tests = newest_fifth(reports)
    commits = "".join(f"{report.base_commit}\n{report.fix_commit}\n" for report in reports).encode()
    root = find_clone(clones, reports[0].repo).root
    listed = run(root, "rev-list", "--no-walk", "--timestamp", "--stdin", stdin=commits).decode().split()
    times = dict(zip(listed[1::2], map(int, listed[::2]), strict=True))
    first = min(times[report.base_commit] for report in tests)
    return [report for report in reports[: -len(tests)] if times[report.fix_commit] <= first]


def _rows(inputs: Floats, similarity: Floats, fixed: Flags) -> Rows:
    files = np.union1d(top_k(similarity, _WRONG_FILES), np.flatnonzero(fixed))
    return Rows(inputs[files].astype(np.float32), fixed[files])


def _lesson(report: Labelled, evidence: Evidence, linear: bool, random: np.random.Generator) -> Lesson:
    fixed, examples = fixed_mask(evidence.snapshot.files.paths, report.fixed_files), {}
    for name, removed in NETWORKS.items():
        inputs = without(evidence, removed)
        # A network without signals ranks every file, so it meets the fixed ones among any others.
        rough = rough_scores(inputs) if inputs.any() else fixed + random.random(len(fixed))
        examples[name] = example_of(evidence, inputs, rough, fixed, random)
    if not linear:
        return Lesson(examples, None)
    pair, six = bug_locator_inputs(evidence), learning_to_rank_inputs(evidence)
    return Lesson(examples, (_rows(pair, pair.sum(1), fixed), _rows(six, six[:, 0], fixed)))


def lessons(reports: list[Labelled], clones: Path, folder: Path) -> Iterator[Lesson]:
    """Of the older reports. They are kept in parts, and a part that is there is not replayed."""
    older, archive = older_reports(reports, clones), Archive(reports)
    linear = {report.id for report in older[-LINEAR_REPORTS:]}
    folder.mkdir(parents=True, exist_ok=True)
    for start in range(0, len(older), _PART):
        path, part = folder / f"lessons-{start}.pickle", older[start : start + _PART]
        if not path.exists():
            random = np.random.default_rng(start)
            made = [
                _lesson(report, archive.evidence(report, snapshot), report.id in linear, random)
                for report, snapshot in tqdm(replay(part, clones), path.stem, len(part), mininterval=30)
            ]
            write_whole(path, pickle.dumps(made))
        yield from pickle.loads(path.read_bytes())
