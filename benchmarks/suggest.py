"""How often the asked cascade offers the developer's fix on Defects4J and HumanEval-Java. It resumes."""

import json
import lzma
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from benchmarks.bugs import Bug, defects4j, humaneval
from bugsieve.inference.runtime import WEIGHTS
from bugsieve.repair.candidates import hint_of
from bugsieve.repair.cascade import Cascade
from bugsieve.repair.filters.compiler import compiler_filter
from bugsieve.repair.filters.confidence import Confidence
from bugsieve.repair.learner import UNTITLED, Context, Learner, PrecomputedLearner
from bugsieve.repair.learners.lm.learner import LM, language_learner
from bugsieve.repair.learners.mutate import MutateLearner
from bugsieve.repair.learners.pattern import PatternLearner
from bugsieve.workspace.state import Workspace
from models.mining.clean import method_words
from models.repair.proposals import Case, record, record_one, remembered, shipped, version

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def _rank(case: Case) -> int | None:
    """Of the right fix among the candidates of `mutate` alone."""
    found = MutateLearner().propose(Context(case.method, case.hint))
    return next((rank for rank, one in enumerate(found) if case.is_fixed_by(one)), None)


def _measure(bugs: Sequence[Bug], top: int, hinted: bool, model: Path, cache: Path) -> Counter[str]:
    pairs = [
        (bug, Case(bug.method, bug.right, hint_of(bug.method, bug.line if hinted else None)))
        for bug in bugs
        if bug.method
    ]
    listed, stamp = [case for _, case in pairs], version(WEIGHTS / "mutate")
    ranks, recorded = remembered(listed, cache / f"ranks-{stamp}", _rank), record(listed, shipped(), cache)
    for case, own in zip(listed, recorded, strict=True):
        own["pattern"] = PrecomputedLearner(
            "pattern", PatternLearner().propose(Context(case.method, case.hint)), traits=PatternLearner.traits
        )
    folder = cache / f"{LM}-{version(model, WEIGHTS / 'mutate', WEIGHTS / 'rounds')}"
    judged = record_one(listed, language_learner(model, threads=1), folder)
    counts = Counter(bugs=len(bugs), reach=sum(rank is not None for rank in ranks))
    counts["mutate alone"] = sum(rank is not None and rank < top for rank in ranks)
    confidence = Confidence()
    for (bug, case), own, language in zip(pairs, recorded, judged, strict=True):
        learners: list[Learner] = [own.pop("pattern"), *own.values(), language]
        outcomes = list(
            Cascade(learners, confidence, compiler_filter(bug.path or UNTITLED, Workspace())).stages(
                Context(case.method, case.hint), top
            )
        )
        for label, outcome in (("without lm", outcomes[: len(learners) - 1][-1]), ("with lm", outcomes[-1])):
            right = [tuple(method_words(fix.fixed.decode())) == case.right for fix in outcome.fixes]
            counts.update({label: any(right), f"{label}, first": any(right[:1])})
    return counts


@click.command(help=__doc__)
@click.argument("model", type=_FOLDER)
@click.argument("cache", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--defects4j",
    "pairs",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Its .jsonl.xz.",
)
@click.option(
    "--splits",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A .jsonl.xz with each bug's `id` and `split`. Those of `tune` are left out.",
)
@click.option("--humaneval", "checkout", type=_FOLDER, help="A checkout of ASSERT-KTH/human-eval-java.")
def main(model: Path, cache: Path, pairs: Path | None, splits: Path | None, checkout: Path | None) -> None:
    rows = map(json.loads, lzma.decompress(splits.read_bytes()).splitlines()) if splits else ()
    tuned = {row["id"] for row in rows if row["split"] == "tune"}
    runs = [("HumanEval-Java", list(humaneval(checkout)), 5, False)] if checkout else []
    runs += [
        ("Defects4J", [bug for bug in defects4j(pairs) if bug.name not in tuned], top, hinted)
        for top, hinted in ((5, False), (10, True))
        if pairs
    ]
    for name, bugs, top, hinted in runs:
        counts = _measure(bugs, top, hinted, model, cache)
        click.echo(json.dumps({"set": name, "top": top, "line given": hinted, **counts}))


if __name__ == "__main__":
    main()
