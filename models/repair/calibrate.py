"""Fits `lm`'s rounds and the confidence on the validation projects, with correct methods among the bugs."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import click
import msgspec
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bugsieve.arrays import Flags, Floats
from bugsieve.inference.runtime import WEIGHTS, write_model
from bugsieve.repair.filters import confidence
from bugsieve.repair.learner import PrecomputedLearner
from bugsieve.repair.learners.lm import learner as lm
from bugsieve.repair.learners.lm.learner import LM
from bugsieve.repair.learners.lm.reranker import ROUNDS
from bugsieve.repair.learners.mutate import MUTATE
from bugsieve.repair.pool import Entry, Pool
from export.graphs import from_sklearn
from models.mining.fixes import read_fixes
from models.mining.projects import read_projects
from models.repair import judgement
from models.repair.proposals import Case, cases, record, sample, shipped

CORRECT = 0.25
"""Correct methods for each buggy one."""
_FROM_EACH = 24
"""So many of each learner's best candidates are learned from; no others are ever shown."""


def held_out(data: Path, split: str, short: int | None, long: int) -> list[Case]:
    fixes = read_fixes(data, split)
    groups = sample(fixes, True, short), sample(fixes, False, long)
    correct = (case for group in groups for case in cases(group[: int(CORRECT * len(group))], corrected=True))
    return [*(case for group in groups for case in cases(group)), *correct]


def is_reachable(case: Case, proposals: dict[str, PrecomputedLearner]) -> bool:
    return any(case.is_fixed_by(one) for recorded in proposals.values() for one in recorded.candidates)


def _stages(
    case: Case, proposals: Sequence[PrecomputedLearner], after: Sequence[str]
) -> Iterator[tuple[Floats, Flags]]:
    """After some of the stages: the inputs of the valid candidates, and which is right."""
    pool = Pool(case.method)
    entries: dict[Entry, None] = {}
    for recorded in proposals:
        added = pool.add(recorded, recorded.candidates)
        entries |= dict.fromkeys(entry for entry in islice(added, _FROM_EACH) if not entry.flaw)
        if entries and recorded.name in after:
            yield pool.inputs(list(entries)), np.array([entry.words == case.right for entry in entries])


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("model", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("cache", type=click.Path(file_okay=False, path_type=Path))
@click.option("--long", default=700, help="How many methods of over 100 tokens to take.")
@click.option(
    "--judged", default=(360, 160), type=(int, int), help="For `lm`: how many in reach, and others."
)
def main(data: Path, model: Path, cache: Path, long: int, judged: tuple[int, int]) -> None:
    listed = held_out(data, "valid", None, long)
    recorded = record(listed, shipped(), cache)
    chosen = judgement.stratified(list(map(is_reachable, listed, recorded)), *judged)
    sampled = [listed[number] for number, _ in chosen]
    measured = judgement.measure(sampled, model, cache)
    projects = [asdict(one) for one in read_projects(data / "projects.tsv") if one.split == "valid"]
    weights = [judgement.fit(sampled, measured, number) for number in range(len(ROUNDS))]
    files = {lm.ROUND_WEIGHTS: msgspec.json.encode(weights)}
    write_model(WEIGHTS / "rounds", "rounds", lm.INPUT_FORMAT, files, projects, {"methods": len(chosen)}, {})
    lm.round_weights.cache_clear()

    rows = []
    for number, (case, own) in enumerate(zip(listed, recorded, strict=True)):
        orders = [
            (list(own.values()), ("edit", "sr", MUTATE)),
            *[([own[MUTATE]], (MUTATE,))] * (number % 4 == 0),
        ]
        rows += [(*stage, 1.0) for order, after in orders for stage in _stages(case, order, after)]
    for (number, weight), case, rounds in zip(chosen, sampled, measured, strict=True):
        order = [*recorded[number].values(), judgement.replayed(rounds)]
        rows += [(*stage, weight) for stage in _stages(case, order, [LM])]
    inputs, right = (np.concatenate([row[column] for row in rows]) for column in (0, 1))
    shares = np.concatenate([np.full(len(flags), weight) for _, flags, weight in rows])
    pipeline = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=1000))
    files = {
        confidence.GRAPH: from_sklearn(pipeline.fit(inputs, right, logisticregression__sample_weight=shares))
    }
    write_model(
        WEIGHTS / "confidence",
        "confidence",
        confidence.INPUT_FORMAT,
        files,
        projects,
        {"methods": len(listed)},
        {},
    )


if __name__ == "__main__":
    main()
