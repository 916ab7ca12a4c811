"""Figure 2: how many methods ST leaves unchanged, while it trains from random weights."""

import json
from dataclasses import replace
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.fixfilterfix.datasets import SMALL, Datasets
from benchmarks.fixfilterfix.learners import TrainingBudget, vocabulary
from bugsieve.java.features import describe
from bugsieve.java.source import Method
from bugsieve.java.windows import encode_window, window_spans
from bugsieve.repair.learners.neural.beam import beam_search
from bugsieve.repair.learners.neural.learner import BEAM
from bugsieve.repair.learners.neural.outputs import TokenOutput
from bugsieve.workspace.folders import write_whole
from models.repair import checkpoints
from models.repair.eager import read
from models.repair.network import RepairNetwork
from models.repair.settings import LEARNERS
from models.repair.train import train

Curve = list[tuple[int, float]]
"""For each checkpoint: its training step, and the share of methods that it leaves unchanged."""
CORRECT_SHARES = 0.0, LEARNERS["st"].unchanged
"""The share of training examples that need no fix: in the paper, and in the product."""
_METHODS = 200
_BUDGET_SHARE = 0.15
"""The share of the time budget that each curve gets."""


def _is_unchanged(network: RepairNetwork, method: Method) -> bool:
    features = describe(method)
    window = encode_window(features, *window_spans(features.length)[0], network.vocabulary, tree=False)
    return any(not hunks for _, hunks in beam_search(read(network, window), TokenOutput(window), BEAM)[:1])


def curve(datasets: Path, data: Path, budget: TrainingBudget, correct_share: float) -> Curve:
    folder = data / f"unchanged-{correct_share:g}"
    path = folder / f"curve-{budget.minutes:g}.json"

    def save_checkpoint(step: int, network: RepairNetwork) -> None:
        """Saves the steps that are evenly spaced on a log scale: 2ⁿ, and from 48 on also 3·2ⁿ."""
        if step.bit_count() == 1 or (step > 32 and step % 3 == 0 and (step // 3).bit_count() == 1):
            checkpoints.save(folder / f"{step}.step", network)

    if not path.exists():
        settings = replace(budget.settings("st"), unchanged=correct_share)
        train(
            data,
            folder / "st.pt",
            settings,
            None,
            vocabulary(data, "st"),
            budget.minutes * _BUDGET_SHARE,
            save_checkpoint,
        )
        methods = [method for method, _ in Datasets(datasets).tasks(SMALL, "test")[:_METHODS] if method]
        networks = ((int(one.stem), checkpoints.load(one)[0]) for one in folder.glob("*.step"))
        points = [
            (step, sum(_is_unchanged(net, m) for m in methods) / len(methods)) for step, net in networks
        ]
        write_whole(path, json.dumps(sorted(points)).encode())
    return [(step, share) for step, share in json.loads(path.read_bytes())]


def plot(curves: list[Curve], out: Path) -> None:
    figure = Figure((6, 3.2), layout="constrained")
    axes = figure.subplots()
    for correct_share, points in zip(CORRECT_SHARES, curves, strict=True):
        label = f"{correct_share:.0%} of the examples need no fix"
        axes.plot(
            [step for step, _ in points],
            [100 * share for _, share in points],
            "o-",
            markersize=3,
            label=label,
        )
    axes.set(xscale="log", xlabel="training steps", ylabel="unchanged, %")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(out, dpi=100)
