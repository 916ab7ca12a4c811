"""Exports SemirFL's checkpoint as ONNX, after checking each graph against PyTorch."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import torch
from torch import Tensor

from bugsieve.inference.runtime import Graph, write_model
from bugsieve.localize.rankers import semirfl
from export.graphs import largest_difference, trace
from models.semirfl.network import SemirFLNetwork
from models.semirfl.train import load

TOLERANCE = 1e-3


def _inputs(network: SemirFLNetwork, size: int) -> dict[str, dict[str, Tensor]]:
    """Returns random inputs for each graph, with `size` along its dynamic axis."""
    words = network.words.num_embeddings
    report, source = (
        torch.randint(words, (1, semirfl.REPORT_WORDS)),
        torch.randint(words, (1, size, semirfl.STATEMENT_WORDS)),
    )
    sources = network.source(source)[None] * torch.rand(1, size, 1)
    return {
        semirfl.REPORT: {"ids": report},
        semirfl.SOURCE: {"ids": source},
        semirfl.MATCH: {"report": network.report(report), "sources": sources},
        semirfl.FUSION: {"inputs": torch.rand(size, 2 * len(semirfl.SIGNALS)), "meaning": torch.rand(size)},
    }


@torch.no_grad()
def export(checkpoint: Path, out: Path) -> float:
    """Writes the export, and returns its largest difference from PyTorch on inputs of a new size."""
    torch.manual_seed(0)
    vocabulary, network = load(checkpoint)
    parts: dict[str, tuple[Callable[..., Any], list[str], dict[str, list[int]]]] = {
        semirfl.REPORT: (network.report, ["vector"], {}),
        semirfl.SOURCE: (network.source, ["vector"], {"ids": [1]}),
        semirfl.MATCH: (network.match, ["meaning"], {"sources": [1]}),
        semirfl.FUSION: (network.fuse, ["plain", "fused"], {"inputs": [0], "meaning": [0]}),
    }
    traced, other = _inputs(network, 7), _inputs(network, 20)
    files, difference = {semirfl.WORDS: vocabulary.tobytes()}, 0.0
    for name, (function, outputs, dynamic_axes) in parts.items():
        files[name] = trace(network, function, traced[name], outputs, dynamic_axes)
        found = Graph(files[name])(**{key: value.numpy() for key, value in other[name].items()})
        difference = max(difference, largest_difference(found, function(*other[name].values())))
    if not difference <= TOLERANCE:
        raise click.ClickException(f"the graphs differ from PyTorch by {difference}")
    sets = [{"reports": name} for name in torch.load(checkpoint)["sets"]]
    write_model(out, "semirfl", semirfl.INPUT_FORMAT, files, sets, {"parity": round(difference, 7)}, {})
    return difference


@click.command(help=__doc__)
@click.argument("checkpoint", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
def main(checkpoint: Path, out: Path) -> None:
    click.echo(f"The largest difference from PyTorch is {export(checkpoint, out):.1e}.")


if __name__ == "__main__":
    main()
