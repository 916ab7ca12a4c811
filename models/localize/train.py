"""Trains the default ranker once for each fold of held-out projects. Finished folds are kept."""

from pathlib import Path

import click
import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bugsieve.arrays import Flags, Floats
from bugsieve.inference.runtime import MANIFEST
from bugsieve.localize.rankers.default import normalize_signals
from bugsieve.localize.signals.history import ACTIVITY, SIMILAR
from export.ranker import export
from models.localize.examples import RankingExamples
from models.localize.listwise import listwise_loss
from models.localize.network import ENSEMBLE_SIZE, RankerEnsemble
from models.localize.reports import FOLDS, fold_of

_EPOCHS, _BATCH, _LEARNING_RATE, _WEIGHT_DECAY, _DROPOUT = 5, 32, 3e-3, 0.3, 0.15
_PAIRS = 12
_GITHUB_WEIGHT = 2
"""GitHub's reports weigh more: they are few, and closest to what people paste today."""
_HISTORY_DROPOUT = 0.04


def _sample_weights(projects: np.ndarray) -> Floats:
    """Returns each report's sampling weight, such that a project counts by the square root of its size."""
    _, project, sizes = np.unique(projects, return_inverse=True, return_counts=True)
    weights: Floats = (
        np.where(np.char.find(projects, "/") > 0, _GITHUB_WEIGHT, 1)
        / np.sqrt(np.maximum(sizes, 300))[project]
    )
    return weights / float(weights.mean())


def _fit_pairwise(scaled: Floats, wrong: Flags, fixed: Flags, weights: Floats) -> Floats:
    """Fits a logistic regression on pairs of a fixed file and another, mostly from the shortlist's top."""
    random = np.random.default_rng(0)
    report, right = (np.repeat(column, _PAIRS) for column in np.nonzero(fixed))
    other = (fixed.shape[1] ** random.random(len(report))).astype(np.intp) - 1
    report, right, other = (column[wrong[report, other]] for column in (report, right, other))
    signs = np.resize([1, -1], len(report))
    differences = (scaled[report, right] - scaled[report, other]) * signs[:, None]
    share = weights[report] / fixed.sum(1)[report] * np.sqrt(other + 1)
    model = LogisticRegression(C=0.003, fit_intercept=False, max_iter=300).fit(differences, signs, share)
    coefficients: Floats = model.coef_[0]
    return coefficients


def fit_files(
    names: list[str], inputs: Floats, present: Flags, fixed: Flags, weights: Floats
) -> RankerEnsemble:
    torch.manual_seed(0)
    rows = inputs[::5][present[::5]]
    mean, spread = rows.mean(0), rows.std(0) + 0.1
    linear = _fit_pairwise(inputs / spread, present & ~fixed, fixed, weights)
    network = RankerEnsemble(*map(torch.from_numpy, (mean, spread, linear / 2)))
    is_history_signal = torch.tensor([name.startswith((*ACTIVITY, SIMILAR)) for name in 2 * names])
    table, listed, right, sample_weights = map(torch.from_numpy, (inputs, present, fixed, weights))
    steps = max(_EPOCHS * len(inputs) // _BATCH, 20)
    for number in range(ENSEMBLE_SIZE):
        optimizer = torch.optim.AdamW(
            network.members[number].parameters(), weight_decay=_WEIGHT_DECAY, fused=True
        )
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _LEARNING_RATE, steps, pct_start=0.1)
        for _ in range(steps):
            drawn = torch.multinomial(sample_weights, _BATCH, replacement=True)
            batch = table[drawn] * ~(is_history_signal & (torch.rand(_BATCH, 1, 1) < _HISTORY_DROPOUT))
            dropout_mask = (torch.rand(_BATCH, 1, batch.shape[2]) > _DROPOUT) / (1 - _DROPOUT)
            listwise_loss(network.member(number, batch, dropout_mask), listed[drawn], right[drawn]).backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    return network.eval()


def fit_methods(sets: list[RankingExamples]) -> object:
    """Fits the classifier of changed methods. Each file counts once, however many methods it has."""
    sets = [one for one in sets if len(one.method_files)]
    inputs, changed = (
        np.vstack([one.method_inputs for one in sets]),
        np.hstack([one.method_changed for one in sets]),
    )
    changes = np.hstack([np.bincount(one.method_files, one.method_changed)[one.method_files] for one in sets])
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=300))
    return model.fit(
        inputs, changed, logisticregression__sample_weight=(changes > 0) / np.maximum(changes, 1)
    )


def train(folder: Path, out: Path, folds: list[str]) -> None:
    sets = [RankingExamples.load(path) for path in sorted(folder.glob("*.npz"))]
    present, fixed, projects, tuning = (
        np.concatenate([getattr(one, name) for one in sets])
        for name in ("present", "fixed", "projects", "tuning")
    )
    inputs, names = (
        np.array([normalize_signals(table) for one in sets for table in one.signals]),
        sets[0].names.tolist(),
    )
    for fold in folds:
        held_out = np.array([fold_of(project) == fold for project in projects])
        used = ~held_out & fixed.any(1)
        network = fit_files(names, inputs[used], present[used], fixed[used], _sample_weights(projects[used]))
        methods = fit_methods(
            [one for one in sets if all(fold_of(project) != fold for project in set(one.projects))]
        )
        export(out / fold, network, methods, names, sorted(set(projects[used].tolist())))
        for project in sorted(set(projects[held_out & tuning])):
            own = (projects == project) & tuning
            scores = np.where(present[own], network(torch.from_numpy(inputs[own])).detach().numpy(), -np.inf)
            hits = np.take_along_axis(fixed[own], np.argsort(-scores, 1), 1)
            figures = " / ".join(f"{hits[:, :k].any(1).mean():.3f}" for k in (1, 5, 10))
            click.echo(f"{project}: Accuracy@1/5/10 on its tuning reports {figures}", err=True)


@click.command(help=__doc__)
@click.argument("examples", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
def main(examples: Path, out: Path) -> None:
    train(examples, out, [fold for fold in FOLDS if not (out / fold / MANIFEST).exists()])


if __name__ == "__main__":
    main()
