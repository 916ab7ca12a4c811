"""Reruns Tables II to IV of SemirFL's paper. Run it again to resume."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import click
from joblib import Parallel, delayed

from benchmarks.localize import LocalizationBenchmark
from benchmarks.plots import plot_against_published
from benchmarks.semirfl import project, published
from benchmarks.tables import table
from bugsieve.inference.runtime import MANIFEST
from bugsieve.localize.metrics import summarize
from models import options
from models.localize import examples, train
from models.localize.reports import SEMIRFL, fold_of, newest_fifth, read_reports
from models.localize.synthetic_reports import SYNTHETIC_PROJECTS
from models.mining.projects import clone, folder_name

DEFAULT = "default ranker"
Metrics = dict[str, dict[str, float]]
"""The metrics of each ranker."""


def _repositories(data: Path, names: Iterable[str]) -> set[str]:
    try:
        return {report.repo for name in names for report in read_reports(data, name)}
    except FileNotFoundError as error:
        raise click.ClickException(f"{error.filename}: no such file") from None


def _metrics(data: Path, clones: Path, work: Path, name: str, minutes: float) -> Metrics:
    reports = read_reports(data, name)
    results = project.run(reports, clones, work / "papers" / name, minutes)
    figures = {
        ranker: summarize([one.ranked_fixes[ranker] for one in results]) for ranker in results[0].ranked_fixes
    }
    benchmark = LocalizationBenchmark(data, clones, work / "folds", work / "results")
    default = benchmark.results(name, newest_fifth(reports), benchmark.default)
    return figures | {DEFAULT: summarize([one.ranked_fixes["default"] for one in default])}


def _rows(
    figures: Mapping[str, Metrics],
    reported: Mapping[str, Mapping[str, Sequence[int]]],
    measures: Sequence[str],
    more: Sequence[str] = (),
) -> Iterator[list[str]]:
    for name, own in figures.items():
        for ranker in (*reported[name], *more):
            beside = [f" (.{value})" for value in reported[name].get(ranker, ())] or [""] * len(measures)
            cells = (f"{own[ranker][measure]:.3f}".removeprefix("0") for measure in measures)
            yield [f"{published.PROJECTS[name]}, {ranker}", *map("".join, zip(cells, beside, strict=True))]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@options.budget
@click.option("--project", "names", type=click.Choice(SEMIRFL), multiple=True, default=SEMIRFL)
@options.clone_from
@click.option("--jobs", default=1, help="Projects run at once.")
def main(
    data: Path, work: Path, minutes: float, names: tuple[str, ...], origin: str | None, jobs: int
) -> None:
    clones = work / "clones"
    folds = sorted({fold for fold in map(fold_of, names) if not (work / "folds" / fold / MANIFEST).exists()})
    needed = _repositories(data, names)
    others = [path.name.removesuffix(".jsonl.xz") for path in data.glob("*.jsonl.xz")]
    for repo in sorted(needed.union(_repositories(data, others), SYNTHETIC_PROJECTS) if folds else needed):
        if origin:
            clone(origin, repo, clones)
        if repo in needed and not (clones / folder_name(repo)).is_dir():
            raise click.ClickException(
                f"clone {repo} into {clones / folder_name(repo)}, or pass --clone-from"
            )
    if folds:
        examples.collect_all(data, clones, work / "examples", jobs=jobs)
        train.train(work / "examples", work / "folds", folds)
    (work / "results").mkdir(exist_ok=True)
    runs = Parallel(jobs, batch_size=1)(
        delayed(_metrics)(data, clones, work, name, minutes) for name in names
    )
    figures = dict(zip(names, runs, strict=True))

    compared = _rows(figures, published.TABLES_2_AND_3, published.COMPARED, [DEFAULT])
    click.echo(table("Tables II and III", ["", "Accuracy@1", "@5", "@10", "MAP", "MRR"], compared))
    click.echo(
        table(
            "Table IV", ["", "Accuracy@1", "MAP", "MRR"], _rows(figures, published.TABLE_4, published.ABLATED)
        )
    )
    panels = {
        published.PROJECTS[name]: {
            ranker: (
                100 * own[ranker]["accuracy@1"],
                reported[ranker][0] / 10 if ranker in reported else None,
            )
            for ranker in (*reported, DEFAULT)
        }
        for name, own in figures.items()
        for reported in [{**published.TABLES_2_AND_3[name], **published.TABLE_4[name]}]
    }
    plot_against_published(panels, "Accuracy@1, %", work / "papers" / "semirfl.png")


if __name__ == "__main__":
    main()
