"""Figure 2: how many methods ST leaves unchanged, while it trains from random weights."""

import json
from dataclasses import replace
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.fixfilterfix.learners import Budget, vocabulary
from benchmarks.fixfilterfix.sets import SMALL, Sets
from bugsieve.java.features import describe
from bugsieve.java.source import Method
from bugsieve.java.windows import encode_window, window_spans
from bugsieve.repair.learners.neural.beam import search
from bugsieve.repair.learners.neural.learner import BEAM
from bugsieve.repair.learners.neural.outputs import Tokens
from bugsieve.workspace.folders import write_whole
from models.repair import checkpoints
from models.repair.eager import read
from models.repair.network import Network
from models.repair.settings import LEARNERS
from models.repair.train import train

Curve = list[tuple[int, float]]
"""Training steps, and the share of methods left unchanged."""
CORRECT = 0.0, LEARNERS["st"].unchanged
"""The share of training examples that need no fix: in the paper, and in the product."""
_METHODS = 200
_SHARE = 0.15
"""Of the budget, for each curve."""


def _is_unchanged(network: Network, method: Method) -> bool:
    features = describe(method)
    window = encode_window(features, *window_spans(features.length)[0], network.vocabulary, tree=False)
    return any(not hunks for _, hunks in search(read(network, window), Tokens(window), BEAM)[:1])


def curve(sets: Path, data: Path, budget: Budget, correct: float) -> Curve:
    folder = data / f"unchanged-{correct:g}"
    path = folder / f"curve-{budget.minutes:g}.json"

    def keep(step: int, network: Network) -> None:
        if step.bit_count() == 1 or (step > 32 and step % 3 == 0 and (step // 3).bit_count() == 1):
            checkpoints.save(folder / f"{step}.step", network)

    if not path.exists():
        settings = replace(budget.settings("st"), unchanged=correct)
        train(data, folder / "st.pt", settings, None, vocabulary(data, "st"), budget.minutes * _SHARE, keep)
        methods = [method for method, _ in Sets(sets).problems(SMALL, "test")[:_METHODS] if method]
        networks = ((int(one.stem), checkpoints.load(one)[0]) for one in folder.glob("*.step"))
        points = [
            (step, sum(_is_unchanged(net, m) for m in methods) / len(methods)) for step, net in networks
        ]
        write_whole(path, json.dumps(sorted(points)).encode())
    return [(step, share) for step, share in json.loads(path.read_bytes())]


def plot(curves: list[Curve], out: Path) -> None:
    figure = Figure((6, 3.2), layout="constrained")
    axes = figure.subplots()
    for correct, points in zip(CORRECT, curves, strict=True):
        label = f"{correct:.0%} of the examples need no fix"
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
