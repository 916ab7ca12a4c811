"""Plots our results beside a paper's."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure


def plot_against_published(
    panels: Mapping[str, Mapping[str, tuple[float, float | None]]], unit: str, out: Path
) -> None:
    """Each panel has the same rows: a bar for our figure, and a mark for any published one."""
    figure = Figure((2 + 2 * len(panels), 3.2), layout="constrained")
    for axes, (title, rows) in zip(
        figure.subplots(1, len(panels), sharey=True, squeeze=False)[0], panels.items(), strict=True
    ):
        axes.barh(list(rows), [ours for ours, _ in rows.values()], label="ours")
        marked = {row: theirs for row, (_, theirs) in rows.items() if theirs is not None}
        axes.plot(list(marked.values()), list(marked), "kD", markersize=4, label="published")
        axes.set(title=title, xlabel=unit, ylim=(len(rows) - 0.4, -0.6))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(out, dpi=100)
