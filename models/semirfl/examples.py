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
from models.localize.reports import GENLOC, SEMIRFL, TUNING_REPORTS, UNCOUNTED, project_of, replay, uncounted

READ = 40
"""So many of a report's best files have their statements kept, beside the fixed ones."""
_RANDOM_FILES = 40
_ROUGH_WEIGHTS = np.array([2.0, 0.3, 0.4, 1.0, 1.0])


class Example(NamedTuple):
    report: Ints
    inputs: Floats
    """The best files by a rough score, and then some at random."""
    fixed: Flags
    statements: dict[int, bytes]


def is_held_out(name: str) -> bool:
    """The paper's four projects, which only give a tuning sample."""
    return project_of(name) in SEMIRFL


def rough_scores(inputs: Floats) -> Floats:
    scores: Floats = inputs[:, len(SIGNALS) :] @ _ROUGH_WEIGHTS
    return scores


def example_of(
    evidence: Evidence, inputs: Floats, rough: Floats, fixed: Flags, random: np.random.Generator
) -> Example:
    """From a row of inputs, a rough score and a flag for each file."""
    files = top_k(rough, len(rough))
    files = np.concatenate([files[:RERANKED], random.permutation(files[RERANKED:])[:_RANDOM_FILES]])
    read = [place for place, file in enumerate(files) if place < READ or fixed[file]]
    rows = evidence.snapshot.per_file_cache("statements", statement_terms, files[read].tolist())
    statements = dict(zip(read, map(_shared, rows), strict=True))
    return Example(report_terms(evidence.query.report), inputs[files], fixed[files], statements)


@lru_cache(1 << 16)
def _shared(rows: bytes) -> bytes:
    """One object for equal values, which a pickle then holds once."""
    return rows


def collect(data: Path, clones: Path, name: str, limit: int) -> list[Example]:
    examples, random = [], np.random.default_rng(0)
    for labelled, snapshot in replay(
        uncounted(data, name)[-(TUNING_REPORTS if is_held_out(name) else limit) :], clones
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
    for name in (*GENLOC, *UNCOUNTED):
        if not (path := out / f"{name}.pickle").exists() and (examples := collect(data, clones, name, limit)):
            write_examples(path, examples)
            click.echo(f"{name}: {len(examples)} reports", err=True)


if __name__ == "__main__":
    main()
