"""Reruns Tables 2 to 5 and Figure 2 of Fix-Filter-Fix's paper. Run it again to resume."""

import json
from pathlib import Path

import click
from joblib import Parallel, delayed

from benchmarks.fixfilterfix import published, unchanged
from benchmarks.fixfilterfix.datasets import BFP, DATASETS, SMALL, Datasets
from benchmarks.fixfilterfix.experiment import Experiment, load_or_predict
from benchmarks.fixfilterfix.learners import TrainingBudget, train_and_export
from benchmarks.fixfilterfix.results import (
    VOTE,
    DatasetResults,
    extra_table,
    table_2,
    table_3,
    table_4,
    table_5,
)
from benchmarks.fixfilterfix.training_data import prepare
from benchmarks.plots import plot_against_published
from bugsieve.repair.learners.neural.learner import SHIPPED
from bugsieve.workspace.folders import write_whole
from models import options
from models.mining.mine import mine_all

_LABELS = dict(zip(DATASETS, ("BFP small", "BFP medium", "CodRep real", "CodRep abstract"), strict=True))


def _train_and_predict(
    data: Path, name: str, folder: Path, learner: str, budget: TrainingBudget, split: str
) -> Path:
    out = train_and_export(name, folder, learner, budget)
    load_or_predict(Datasets(data).tasks(name, split), out, split)
    return out


def _plot(results: dict[str, DatasetResults], labels: dict[str, str], out: Path) -> None:
    panels: dict[str, dict[str, tuple[float, float | None]]] = {}
    for name, ours in results.items():
        column, percent = DATASETS.index(name), 100 / ours.bugs
        published_percent = {
            row: 100 * counts[column] / published.SIZES[column] for row, counts in published.TABLE_2.items()
        }
        panel = panels[labels[name]] = {}
        for row in ("SR", "ST", "AT", "F³ ST+AT", "F³ AT+ST"):
            panel[row] = percent * len(ours.table_2[row].measured.correct), published_percent[row]
        for row in ("`edit`", "F³ `edit`+ST+AT+SR", VOTE):
            panel[row.replace("`", "")] = percent * len(ours.extra_rows[row]), None
    plot_against_published(panels, "exact match, %", out)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@options.budget
@click.option("--set", "names", type=click.Choice(DATASETS), multiple=True, default=DATASETS)
@click.option("--split", type=click.Choice(["valid", "test"]), default="test")
@click.option(
    "--official",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="CodeXGLUE's folder with `small` and `medium`, to train on BFP's own split.",
)
@options.clone_from
@click.option("--jobs", default=1, help="Networks trained at once.")
@click.option("--tiny", is_flag=True, help="Networks that train in seconds.")
def main(
    data: Path,
    work: Path,
    minutes: float,
    names: tuple[str, ...],
    split: str,
    official: Path | None,
    origin: str | None,
    jobs: int,
    tiny: bool,
) -> None:
    datasets, budget, out = Datasets(data), TrainingBudget(minutes, tiny), work / "papers"
    folders, labels = {}, {}
    for name in names:
        suffix = "-official" if official and name in BFP else ""
        folders[name] = out / (name + suffix + ("-tiny" if tiny else ""))
        labels[name] = _LABELS[name] + ("†" if name in BFP and not official else "")
    for name, folder in folders.items():
        if not (counts_file := folder / "pairs.json").exists():
            if name in BFP and not official:
                mine_all(work / "clones", work / "pairs", jobs=jobs, origin=origin)
            write_whole(
                counts_file, json.dumps(prepare(datasets, name, folder, work / "pairs", official)).encode()
            )
        click.echo(f"{name} trains on {counts_file.read_text()}", err=True)

    run = Parallel(jobs, batch_size=1)
    models = [(name, learner) for learner in SHIPPED for name in names]
    export_folders = run(
        delayed(_train_and_predict)(data, name, folders[name], learner, budget, split)
        for name, learner in models
    )
    exports = dict(zip(models, export_folders, strict=True))
    results = {
        n: DatasetResults(
            Experiment(datasets, n, split, {one: exports[n, one] for one in SHIPPED}), folders[n]
        )
        for n in names
    }
    tables = [make(results, list(labels.values())) for make in (table_2, extra_table)]
    _plot(results, labels, out / "fix-filter-fix.png")
    if SMALL in names:
        tables += [make(results[SMALL], labels[SMALL]) for make in (table_3, table_4, table_5)]
        curves = run(
            delayed(unchanged.curve)(data, folders[SMALL], budget, one) for one in unchanged.CORRECT_SHARES
        )
        unchanged.plot(curves, out / "unchanged.png")
    click.echo("\n".join(tables))
    if any("†" in label for label in labels.values()):
        click.echo("† Not like for like: trained without BFP's official split.")
    checks = [check for one in results.values() for check in one.theory_checks]
    agreed = sum(check.agrees for check in checks)
    click.echo(f"The theory predicts both the fixes and the cost in {agreed} of {len(checks)} rows.")


if __name__ == "__main__":
    main()
