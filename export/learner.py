"""Exports a learner's checkpoint as int8 ONNX, after checking it against PyTorch."""

import tempfile
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
import msgspec
import numpy as np
import torch

from bugsieve.arrays import Floats
from bugsieve.inference.runtime import write_model
from bugsieve.java.diff import Hunk
from bugsieve.java.features import describe
from bugsieve.java.source import Source
from bugsieve.java.windows import INPUT_FORMAT, Window, encode_window, window_spans
from bugsieve.repair.learners.neural.beam import Decoder
from bugsieve.repair.learners.neural.learner import DECODER, ENCODER, WORDS, ExportedNetwork
from bugsieve.repair.learners.neural.outputs import OUTPUTS
from export.graphs import quantize, trace
from models.repair import checkpoints
from models.repair.eager import read
from models.repair.network import RepairNetwork

SAMPLE = Path(__file__).parents[1] / "examples" / "library" / "src" / "main" / "java" / "library"
FLOAT_TOLERANCE, INT8_TOLERANCE = 1e-4, 0.05
"""The largest total variation distance from PyTorch's probabilities, averaged over decoding steps."""


def _windows(network: RepairNetwork) -> list[Window]:
    methods = [
        method for path in sorted(SAMPLE.glob("*.java")) for method in Source(path.read_bytes()).methods
    ]
    described = map(describe, methods)
    return [
        encode_window(f, *span, network.vocabulary, network.settings.tree)
        for f in described
        for span in window_spans(f.length)
    ]


def _graphs(network: RepairNetwork, window: Window) -> dict[str, bytes]:
    rows = torch.from_numpy(window.rows)[None]
    dynamic_axes = {"ids": [1], "memory": [1], "keys": [2], "offers": [3], "steps": [0], "cache": [0, 2]}
    with torch.no_grad():
        memory, keys, pointer_keys, _ = network.encode(rows)
    heads, length, width = network.decoder.cache_shape
    steps, cache = torch.ones(2, 5, dtype=torch.long), torch.zeros(2, heads, length or 3, width)
    inputs = {
        "steps": steps,
        "cache": cache,
        "ids": rows[..., 0],
        "memory": memory,
        "keys": keys,
        "offers": pointer_keys,
    }
    read_window = lambda rows: network.encode(rows)[:3]  # noqa: E731
    return {
        ENCODER: trace(network, read_window, {"rows": rows}, ["memory", "keys", "offers"], {"rows": [1]}),
        DECODER: trace(
            network, network.step, inputs, ["chances", "grown"], {n: dynamic_axes[n] for n in inputs}
        ),
    }


def _step_probabilities(reader: Callable[[Window], Decoder], window: Window, output: str) -> Floats:
    """Returns each step's probabilities, with teacher forcing along an edit that replaces one token."""
    language, decoder = OUTPUTS[output](window), reader(window)
    steps = language.steps(language.encode([Hunk(window.end - 3, window.end - 2, (";",))]))
    return np.vstack([decoder(step[None], np.zeros(1, np.int64)) for step in steps])


def export(checkpoint: Path, out: Path, name: str | None = None, int8: bool = True) -> dict[str, float]:
    """Writes the export and returns its metrics. Nothing is written unless it agrees with PyTorch."""
    network, stored = checkpoints.load(checkpoint)
    settings: dict[str, Any] = asdict(network.settings) | {"cache_shape": network.decoder.cache_shape}
    windows, output = _windows(network), network.settings.output
    expected = [
        _step_probabilities(lambda window: read(network, window), window, output) for window in windows
    ]
    figures = {"cpu_minutes": round(stored["seconds"] / 60, 1)}
    if stored["loss"]:
        figures["validation_loss"] = round(stored["loss"], 3)

    def write(folder: Path, graphs: dict[str, bytes]) -> None:
        files = graphs | {WORDS: msgspec.json.encode(network.vocabulary.words)}
        write_model(
            folder, name or network.settings.name, INPUT_FORMAT, files, stored["projects"], figures, settings
        )

    def check_parity(graphs: dict[str, bytes], kind: str, tolerance: float) -> None:
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder), graphs)
            exported = ExportedNetwork(Path(folder))
        found = (_step_probabilities(exported.read, window, output) for window in windows)
        distances = np.hstack(
            [np.abs(ours - theirs).sum(1) / 2 for ours, theirs in zip(found, expected, strict=True)]
        )
        figures[f"parity_{kind}"] = difference = round(float(distances.mean()), 6)
        if not difference <= tolerance:
            raise click.ClickException(f"the {kind} graph differs from PyTorch by {difference}")

    graphs = _graphs(network, windows[0])
    check_parity(graphs, "float", FLOAT_TOLERANCE)
    if int8:
        graphs = {file: quantize(graph) for file, graph in graphs.items()}
        check_parity(graphs, "int8", INT8_TOLERANCE)
    write(out, graphs)
    return figures


@click.command(help=__doc__)
@click.argument("checkpoint", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--name", help="The name in the cascade. Without one, a team's is named after OUT.")
@click.option("--float", "floats", is_flag=True, help="Keep float32, to measure what int8 costs.")
@click.option("--ship", is_flag=True, help="Also keep the weights that `train --start shipped` reads.")
def main(checkpoint: Path, out: Path, name: str | None, floats: bool, ship: bool) -> None:
    click.echo(msgspec.json.encode(export(checkpoint, out, name, not floats)))
    if ship:
        checkpoints.ship(checkpoint)


if __name__ == "__main__":
    main()
