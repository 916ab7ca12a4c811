"""Plots how often a fix of each confidence is the developer's, on the test projects. It resumes."""

import json
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
from matplotlib.figure import Figure

from bugsieve.arrays import Floats
from bugsieve.inference.runtime import WEIGHTS
from bugsieve.repair.cascade import Cascade
from bugsieve.repair.filters.confidence import Confidence
from bugsieve.repair.learner import Context, Learner
from bugsieve.repair.learners.lm.learner import LM, language_learner
from models.mining.clean import method_words
from models.repair.calibrate import held_out, is_reachable
from models.repair.judgement import stratified
from models.repair.proposals import Case, record, record_one, shipped, version

_EDGES = np.array([0, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1])
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_confidence = Confidence()


def _offered(case: Case, learners: Sequence[Learner], weight: float) -> list[tuple[float, bool, float]]:
    fixes = Cascade(learners, _confidence).run(Context(case.method), 5).fixes
    return [(fix.confidence, tuple(method_words(fix.fixed.decode())) == case.right, weight) for fix in fixes]


def _bins(rows: Floats) -> list[dict[str, float]]:
    groups = (rows[np.digitize(rows[:, 0], _EDGES) == number] for number in range(1, len(_EDGES)))
    return [
        {
            "fixes": len(group),
            "said": round(float(np.average(group[:, 0], weights=group[:, 2])), 4),
            "right": round(float(np.average(group[:, 1], weights=group[:, 2])), 4),
        }
        for group in groups
        if len(group)
    ]


def _plot(curves: dict[str, list[dict[str, float]]], path: Path) -> None:
    figure = Figure((5.2, 4), dpi=110, layout="tight")
    axes = figure.subplots()
    axes.plot([0.1, 100], [0.1, 100], color="0.7", linestyle=":")
    for label, bins in curves.items():
        said, right = ([max(100 * one[key], 0.1) for one in bins] for key in ("said", "right"))
        axes.plot(said, right, marker="o", label=label)
        for one, x, y in zip(bins, said, right, strict=True):
            axes.annotate(
                f"{one['fixes']:,}",
                (x, y),
                (4, -10 if label == "with lm" else 6),
                textcoords="offset points",
                size=7,
            )
    axes.set(
        xscale="log", yscale="log", xlabel="said to be this sure, %", ylabel="was the developer's fix, %"
    )
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
    axes.legend()
    figure.savefig(path)


@click.command(help=__doc__)
@click.argument("data", type=_FOLDER)
@click.argument("model", type=_FOLDER)
@click.argument("cache", type=click.Path(file_okay=False, path_type=Path))
@click.argument("plot", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--methods", default=(1000, 250), type=(int, int), help="Buggy ones: short, and long.")
@click.option("--judged", default=(100, 50), type=(int, int), help="For `lm`: how many in reach, and others.")
def main(
    data: Path, model: Path, cache: Path, plot: Path, methods: tuple[int, int], judged: tuple[int, int]
) -> None:
    listed = held_out(data, "test", *methods)
    recorded = record(listed, shipped(), cache)
    chosen = stratified(list(map(is_reachable, listed, recorded)), *judged)
    folder = cache / f"{LM}-{version(model, WEIGHTS / 'mutate', WEIGHTS / 'rounds')}"
    language = record_one([listed[n] for n, _ in chosen], language_learner(model, threads=1), folder)
    offers = {
        "without lm": [
            _offered(case, list(own.values()), 1) for case, own in zip(listed, recorded, strict=True)
        ],
        "with lm": [
            _offered(listed[n], [*recorded[n].values(), own], weight)
            for (n, weight), own in zip(chosen, language, strict=True)
        ],
    }
    curves = {
        label: _bins(np.array([row for rows in found for row in rows])) for label, found in offers.items()
    }
    for label, found in offers.items():
        hits = {
            f"top {top}": round(sum(right * weight for rows in found for _, right, weight in rows[:top]))
            for top in (1, 5)
        }
        click.echo(json.dumps({"cascade": label, "bugs": sum(methods), **hits, "bins": curves[label]}))
    _plot(curves, plot)


if __name__ == "__main__":
    main()
