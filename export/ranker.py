"""Exports the default ranker as ONNX, after checking it against PyTorch and scikit-learn."""

from pathlib import Path
from typing import Any

import click
import torch

from bugsieve.inference.runtime import Graph, write_model
from bugsieve.localize.rankers.default import FILES, INPUT_FORMAT, METHODS
from export.graphs import from_sklearn, largest_difference, trace
from models.localize.network import RankerEnsemble

TOLERANCE = 1e-3


@torch.no_grad()
def export(out: Path, network: RankerEnsemble, methods: Any, signals: list[str], projects: list[str]) -> None:
    files, rows = torch.rand(50, len(network.mean)), torch.rand(50, methods.n_features_in_).numpy()
    graphs = {
        FILES: trace(network, network, {"inputs": files[:3]}, ["scores"], {"inputs": [0]}),
        METHODS: from_sklearn(methods),
    }
    difference = max(
        largest_difference(Graph(graphs[FILES])(inputs=files.numpy())[0], network(files)),
        largest_difference(Graph(graphs[METHODS])(inputs=rows)[1], methods.predict_proba(rows)),
    )
    if not difference <= TOLERANCE:
        raise click.ClickException(f"the graphs differ from their models by {difference}")
    trained_on = [{"reports": project} for project in projects]
    write_model(
        out,
        "ranker",
        INPUT_FORMAT,
        graphs,
        trained_on,
        {"parity": round(difference, 7)},
        {"signals": signals},
    )
