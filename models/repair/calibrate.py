"""Learns the confidence of a candidate on the validation projects, with correct methods among the bugs."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import click
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bugsieve.arrays import Flags, Floats
from bugsieve.java.windows import WINDOW
from bugsieve.repair.confidence import GRAPH, INPUT_FORMAT
from bugsieve.repair.installed import SHIPPED
from bugsieve.repair.pool import Pool
from bugsieve.runtime import WEIGHTS
from export.graphs import from_sklearn
from export.manifest import write_model
from models.mining.fixes import Fix, read_fixes
from models.mining.projects import read_projects
from models.repair.proposals import Case, Recorded, cases, record


def sample(fixes: Sequence[Fix], short: bool, count: int | None) -> list[Fix]:
    """Of the methods that fit one window, or of the others. A larger sample holds each smaller one."""
    chosen = [fix for fix in fixes if (fix.features.length <= WINDOW) == short]
    random.Random(0).shuffle(chosen)
    return chosen[:count]


def _stages(case: Case, proposals: dict[str, Recorded]) -> Iterator[tuple[Floats, Flags]]:
    """After each stage: the inputs of the valid candidates, and which is right."""
    pool = Pool(case.method)
    for name, recorded in proposals.items():
        pool.add(name, recorded.candidates)
        if entries := pool.valid:
            yield pool.support(entries), np.array([entry.words == case.right for entry in entries])


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("cache", type=click.Path(file_okay=False, path_type=Path))
@click.option("--long", default=300, help="How many methods of over 100 tokens to take.")
@click.option("--correct", default=0.25, help="Correct methods for each buggy one.")
def main(data: Path, cache: Path, long: int, correct: float) -> None:
    fixes = read_fixes(data, "valid")
    groups = sample(fixes, True, None), sample(fixes, False, long)
    listed = [case for group in groups for case in cases(group)]
    listed += [case for group in groups for case in cases(group[: int(correct * len(group))], corrected=True)]
    recorded = record(listed, {name: WEIGHTS / name for name in SHIPPED}, cache)
    stages = [stage for pair in zip(listed, recorded, strict=True) for stage in _stages(*pair)]
    inputs, right = (np.concatenate(column) for column in zip(*stages, strict=True))
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.05, max_iter=1000)).fit(inputs, right)
    projects = [
        asdict(project) for project in read_projects(data / "projects.tsv") if project.split == "valid"
    ]
    files = {GRAPH: from_sklearn(model)}
    write_model(
        WEIGHTS / "confidence", "confidence", INPUT_FORMAT, files, projects, {"methods": len(listed)}, {}
    )


if __name__ == "__main__":
    main()
