"""How often each learner and the cascade give the developer's fix, on unseen projects. It resumes."""

import json
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import click

from benchmarks.theory import LearnerOutcomes, best_order, predict
from bugsieve.inference.runtime import WEIGHTS
from bugsieve.java.diff import patch
from bugsieve.repair.cascade import Cascade
from bugsieve.repair.filters.confidence import Confidence
from bugsieve.repair.learner import Context, PrecomputedLearner
from bugsieve.repair.learners.mutate import MUTATE
from bugsieve.repair.outcomes import Verdict
from models.mining.clean import method_words
from models.mining.fixes import read_fixes
from models.repair.proposals import Case, cases, record, sample, shipped

Proposals = Sequence[dict[str, PrecomputedLearner]]


def _cascade(listed: Sequence[Case], proposals: Proposals, names: Sequence[str]) -> dict[str, float]:
    """Counts the cascade's correct fixes with every filter on, as `bugsieve fix --top 5` runs it."""
    confidence, rows = Confidence(), []
    for case, own in zip(listed, proposals, strict=True):
        fixes = Cascade([own[name] for name in names], confidence).run(Context(case.method), 5).fixes
        right = [tuple(method_words(fix.fixed.decode())) == case.right for fix in fixes]
        accepted = any(fix.verdict == Verdict.ACCEPTED for fix in fixes)
        rows.append((any(right[:1]), any(right), accepted, accepted and right[0]))
    return dict(
        zip(
            ("first", "top 5", "accepted", "accepted and right"),
            map(sum, zip(*rows, strict=True)),
            strict=True,
        )
    )


def _outcomes(listed: Sequence[Case], proposals: Proposals, name: str) -> LearnerOutcomes:
    """Returns the outcomes of a learner's top prediction alone, as the paper counts them."""
    answers = [
        patch(case.method.words, own[name].candidates[0].hunks)
        for case, own in zip(listed, proposals, strict=True)
    ]
    correct = {n for n, case in enumerate(listed) if answers[n] == case.right}
    unchanged = {n for n, case in enumerate(listed) if answers[n] == case.method.words}
    return LearnerOutcomes(correct, unchanged, fmean(own[name].seconds for own in proposals))


def _print(**figures: object) -> None:
    click.echo(json.dumps(figures))


def _report(group: str, listed: Sequence[Case], proposals: Proposals, names: Sequence[str]) -> None:
    records = {name: _outcomes(listed, proposals, name) for name in names}
    for name, (correct, unchanged, cost) in records.items():
        raw = {"unfiltered": len(correct), "unchanged": len(unchanged), "ms": round(1000 * cost, 1)}
        _print(methods=group, n=len(listed), learner=name, **_cascade(listed, proposals, [name]), **raw)
    if len(names) > 1:
        _print(methods=group, n=len(listed), learner="cascade", **_cascade(listed, proposals, names))
        for label, order in (("shipped", tuple(names)), ("best", best_order(records, len(listed)))):
            paper, optimal = (
                predict([records[name] for name in order], len(listed), one) for one in (False, True)
            )
            cost = round(1000 * paper.cost / len(listed), 1)
            _print(
                methods=group,
                theory=label,
                order=order,
                paper=paper.correct,
                ms=cost,
                optimal=optimal.correct,
            )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("cache", type=click.Path(file_okay=False, path_type=Path))
@click.option("--split", type=click.Choice(["valid", "test"]), default="test")
@click.option("--short", type=int, help="A random sample of the methods of up to 100 tokens. [default: all]")
@click.option("--long", default=600, help="A random sample of the longer ones.")
@click.option(
    "--weights", type=click.Path(exists=True, path_type=Path), default=WEIGHTS, help="A folder of exports."
)
def main(data: Path, cache: Path, split: str, short: int | None, long: int, weights: Path) -> None:
    fixes = read_fixes(data, split)
    folders = {name: folder for name, folder in shipped(weights).items() if name != MUTATE}
    for group, chosen in (("short", sample(fixes, True, short)), ("long", sample(fixes, False, long))):
        if listed := list(cases(chosen)):
            _report(group, listed, record(listed, folders, cache), list(folders))


if __name__ == "__main__":
    main()
