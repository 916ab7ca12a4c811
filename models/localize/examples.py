"""Replays labelled reports through the product's signals, into one file of examples for each set."""

import io
from dataclasses import dataclass, fields
from pathlib import Path

import click
import numpy as np
from joblib import Parallel, delayed

from bugsieve.arrays import Flags, Floats, Ints, row_ids
from bugsieve.localize.evidence import SHORTLIST, Evidence
from bugsieve.localize.query import build_query
from bugsieve.localize.report import parse_report
from bugsieve.workspace.folders import write_whole
from models.localize.reports import (
    GENLOC,
    GITHUB,
    TRAINING_ONLY_SETS,
    VALIDATION_REPORTS,
    LabelledReport,
    changed_method_lines,
    non_test_reports,
    project_of,
    read_reports,
    replay,
)
from models.localize.synthetic_reports import SYNTHETIC_SET, synthetic_reports

_FILES_WITH_METHODS = 3
_MAX_REPORTS = 1200


@dataclass(frozen=True)
class RankingExamples:
    """The ranker's training data. The first axis counts reports, and the second their candidate files."""

    names: np.ndarray
    signals: Floats
    present: Flags
    """False for padding: a small project has fewer files than the shortlist has places."""
    fixed: Flags
    projects: np.ndarray
    tuning: Flags
    method_inputs: Floats
    """A row for each method of a fixed candidate."""
    method_changed: Flags
    method_files: Ints
    """For each method, a number that identifies its file."""

    def save(self, path: Path) -> None:
        np.savez(data := io.BytesIO(), **{f.name: getattr(self, f.name) for f in fields(self)})
        write_whole(path, data.getvalue())

    @classmethod
    def load(cls, path: Path) -> "RankingExamples":
        with np.load(path) as arrays:
            return cls(**arrays)


def training_reports(data: Path, clones: Path, name: str, limit: int) -> list[LabelledReport]:
    """Returns a set's training reports.

    `github-issues` is used for both training and testing: each fold is tested only on the projects that it
    holds out.
    """
    if name == SYNTHETIC_SET:
        return synthetic_reports(clones)
    return read_reports(data, name) if name == GITHUB else non_test_reports(data, name)[-limit:]


def collect(data: Path, clones: Path, name: str, limit: int) -> RankingExamples | None:
    reports = training_reports(data, clones, name, limit)
    share = 4 if project_of(name) == "hadoop" else 1
    tuning = {
        report.id for report in reports[-VALIDATION_REPORTS // share :] if name not in (GITHUB, SYNTHETIC_SET)
    }
    rows, inputs, changed = [], [], []
    for report, snapshot in replay(reports, clones):
        evidence = Evidence(snapshot, build_query(parse_report(report.text)))
        paths = [snapshot.files.paths[file] for file in evidence.candidates]
        table = np.zeros((SHORTLIST, len(evidence.signals)), np.float32)
        table[: len(paths)] = np.column_stack(list(evidence.signals.values()))
        fixed = np.zeros(SHORTLIST, bool)
        fixed[: len(paths)] = [path in report.fixed_files for path in paths]
        project = report.repo if name == GITHUB else project_of(name)
        rows.append((table, np.arange(SHORTLIST) < len(paths), fixed, project, report.id in tuning))
        if (report.id in tuning or name == GITHUB) and len(report.fixed_files) <= _FILES_WITH_METHODS:
            lines = changed_method_lines(report, clones)
            for place in np.flatnonzero(fixed).tolist():
                inputs.append(evidence.methods.inputs(place))
                changed.append(
                    np.isin(evidence.methods.outlines[place].columns[:, 0], [*lines[paths[place]]])
                )
    if not rows:
        return None
    files = row_ids(np.array([len(methods) for methods in changed], np.intp))
    signals, present, fixed, projects, tuned = map(np.array, zip(*rows, strict=True))
    return RankingExamples(
        np.array(list(evidence.signals)),
        signals,
        present,
        fixed,
        projects,
        tuned,
        np.vstack(inputs or [np.zeros((0, 0))]),
        np.hstack(changed or [np.zeros(0, bool)]),
        files,
    )


def _collect_set(data: Path, clones: Path, name: str, limit: int, path: Path) -> str:
    if name != SYNTHETIC_SET and not (data / f"{name}.jsonl.xz").exists():
        return f"{name}: no such set, skipped"
    if (examples := collect(data, clones, name, limit)) is None:
        return f"{name}: no clone, skipped"
    examples.save(path)
    return f"{name}: {len(examples.fixed)} reports"


def collect_all(data: Path, clones: Path, out: Path, limit: int = _MAX_REPORTS, jobs: int = 1) -> None:
    out.mkdir(parents=True, exist_ok=True)
    paths = {name: out / f"{name}.npz" for name in (*GENLOC, GITHUB, *TRAINING_ONLY_SETS, SYNTHETIC_SET)}
    work = [
        delayed(_collect_set)(data, clones, n, limit, path) for n, path in paths.items() if not path.exists()
    ]
    for line in Parallel(jobs, return_as="generator_unordered", batch_size=1)(work):
        click.echo(line, err=True)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("clones", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--limit", default=_MAX_REPORTS, help="The most reports taken from one set.")
@click.option("--jobs", default=1, help="Sets replayed at once.")
def main(data: Path, clones: Path, out: Path, limit: int, jobs: int) -> None:
    collect_all(data, clones, out, limit, jobs)


if __name__ == "__main__":
    main()
