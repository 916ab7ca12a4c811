"""Replays labelled reports into SemirFL's inputs, one file for each set."""

import pickle
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from bugsieve.arrays import Flags, Floats, Ints, top_k
from bugsieve.localize.evidence import Evidence
from bugsieve.localize.metrics import fixed_mask
from bugsieve.localize.query import build_query
from bugsieve.localize.rankers.semirfl import RERANKED, SIGNALS, report_terms, signal_inputs, statement_terms
from bugsieve.localize.report import parse_report
from bugsieve.workspace.folders import write_whole
from models.localize.reports import (
    GENLOC,
    SEMIRFL,
    TRAINING_ONLY_SETS,
    VALIDATION_REPORTS,
    non_test_reports,
    project_of,
    replay,
)

_FILES_WITH_STATEMENTS = 40
"""The number of a report's best files whose statements are kept, besides the fixed files."""
_RANDOM_FILES = 40
_INTERNED_FILES = 65_536
_ROUGH_WEIGHTS = np.array([2.0, 0.3, 0.4, 1.0, 1.0])


class Example(NamedTuple):
    report: Ints
    inputs: Floats
    """The signals of the best files by a rough score, and then of some random files."""
    fixed: Flags
    statements: dict[int, bytes]


def is_held_out(name: str) -> bool:
    """Returns True for the paper's four projects, which give only a validation sample."""
    return project_of(name) in SEMIRFL


def rough_scores(inputs: Floats) -> Floats:
    scores: Floats = inputs[:, len(SIGNALS) :] @ _ROUGH_WEIGHTS
    return scores


def example_of(
    evidence: Evidence, inputs: Floats, rough: Floats, fixed: Flags, random: np.random.Generator
) -> Example:
    """Returns a report's example, from each file's signals, rough score and label."""
    files = top_k(rough, len(rough))
    files = np.concatenate([files[:RERANKED], random.permutation(files[RERANKED:])[:_RANDOM_FILES]])
    read = [place for place, file in enumerate(files) if place < _FILES_WITH_STATEMENTS or fixed[file]]
    rows = evidence.snapshot.per_file_cache("statements", statement_terms, files[read].tolist())
    statements = dict(zip(read, map(_intern, rows), strict=True))
    return Example(report_terms(evidence.query.report), inputs[files], fixed[files], statements)


@lru_cache(_INTERNED_FILES)
def _intern(rows: bytes) -> bytes:
    """Returns one shared object for equal values, so that a pickle holds it once."""
    return rows


def collect(data: Path, clones: Path, name: str, limit: int) -> list[Example]:
    examples, random = [], np.random.default_rng(0)
    for labelled, snapshot in replay(
        non_test_reports(data, name)[-(VALIDATION_REPORTS if is_held_out(name) else limit) :], clones
    ):
        evidence = Evidence(snapshot, build_query(parse_report(labelled.text)))
        inputs, fixed = signal_inputs(evidence), fixed_mask(snapshot.files.paths, labelled.fixed_files)
        examples.append(example_of(evidence, inputs, rough_scores(inputs), fixed, random))
    return examples


def write_examples(path: Path, examples: list[Example]) -> None:
    write_whole(path, pickle.dumps(list(map(tuple, examples))))


def read_examples(folder: Path, held_out: bool) -> dict[str, list[Example]]:
    paths = [path for path in sorted(folder.glob("*.pickle")) if is_held_out(path.stem) == held_out]
    return {path.stem: [Example(*row) for row in pickle.loads(path.read_bytes())] for path in paths}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("clones", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--limit", default=1000, help="The most reports taken from one set.")
def main(data: Path, clones: Path, out: Path, limit: int) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for name in (*GENLOC, *TRAINING_ONLY_SETS):
        if not (path := out / f"{name}.pickle").exists() and (examples := collect(data, clones, name, limit)):
            write_examples(path, examples)
            click.echo(f"{name}: {len(examples)} reports", err=True)


if __name__ == "__main__":
    main()
