"""Trains the prior of `mutate` from nothing, in a minute or two, and exports it."""

from copy import deepcopy
from dataclasses import asdict
from pathlib import Path

import click
import numpy as np
import torch
from torch import Tensor, nn

from bugsieve.inference.runtime import Graph, write_model
from bugsieve.repair.learners.mutate import GRAPH
from bugsieve.repair.mutations.features import BUCKETS, INPUT_FORMAT
from export.graphs import largest_difference, trace
from models.mining.projects import read_projects

_WIDTH, _HIDDEN, _BATCH = 24, 96, 32
_MIN_COUNT = 12
"""A feature that occurs in fewer methods than this is ignored, to prevent overfitting."""


class MutationPrior(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embeddings = nn.EmbeddingBag(BUCKETS, _WIDTH, mode="sum")
        self.head = nn.Sequential(nn.Linear(_WIDTH, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 1))
        nn.init.normal_(self.embeddings.weight, std=0.03)

    def forward(self, rows: Tensor, mask: Tensor) -> Tensor:
        summed = self.embeddings(rows.flatten(0, 1), per_sample_weights=mask.flatten(0, 1))
        logits: Tensor = self.head(summed)[:, 0] + summed[:, 0]
        return logits.view(rows.shape[:2])


def _read(folder: Path, split: str) -> list[Tensor]:
    parts = [list(part.values()) for path in sorted(folder.glob(f"{split}-*.npz")) if (part := np.load(path))]
    return [torch.from_numpy(np.concatenate(column)) for column in zip(*parts, strict=True)]


def _losses(prior: MutationPrior, batch: list[Tensor], known: Tensor, dropout: float) -> Tensor:
    rows, corrections, right = batch[0].int(), batch[1], batch[2]
    mask = known[rows] * (torch.rand(len(rows), 1, rows.shape[2]) >= dropout) / (1 - dropout)
    logits = prior(rows, mask) - corrections
    losses: Tensor = logits.logsumexp(1) - logits.masked_fill(~right, -1e4).logsumexp(1)
    return losses


def _export(prior: MutationPrior, known: Tensor, sample: Tensor) -> bytes:
    """Returns the ONNX graph. Its embeddings are in half precision, and cover only the known features."""
    used = known.nonzero()[:, 0]
    table = nn.functional.pad(prior.embeddings.weight[used], (0, 0, 1, 0)).half()
    numbers = torch.zeros(BUCKETS, dtype=torch.int32).index_put((used,), torch.arange(1, len(used) + 1).int())

    def score(rows: Tensor) -> Tensor:
        summed = nn.functional.embedding(nn.functional.embedding(rows, numbers[:, None])[..., 0], table)
        summed = summed.float().sum(1)
        logits: Tensor = prior.head(summed)[:, 0] + summed[:, 0]
        return logits

    graph = trace(prior.head, score, {"rows": sample}, ["logits"], {"rows": [0]})
    expected = prior(sample[None], known[sample[None]])[0]
    if (difference := largest_difference(Graph(graph)(rows=sample.numpy())[0], expected)) > 0.05:
        raise click.ClickException(f"the graph differs from PyTorch by {difference}")
    return graph


def train(data: Path, examples: Path, out: Path, epochs: int, dropout: float = 0.15) -> dict[str, float]:
    torch.manual_seed(0)
    training, validation = _read(examples, "train"), _read(examples, "valid")
    counts = np.bincount(
        np.concatenate([np.unique(rows[:3]) for rows in training[0].numpy()]), minlength=BUCKETS
    )
    known = torch.from_numpy(counts >= _MIN_COUNT).float()
    prior = MutationPrior()
    average, steps = deepcopy(prior).requires_grad_(False), 0
    optimizer = torch.optim.AdamW(prior.parameters(), 4e-3, weight_decay=0.15, fused=True)
    for epoch in range(epochs):
        for chosen in torch.split(torch.randperm(len(training[0])), _BATCH):
            _losses(prior, [column[chosen] for column in training], known, dropout).mean().backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            optimizer.zero_grad()
            steps += 1
            for averaged, trained in zip(average.parameters(), prior.parameters(), strict=True):
                averaged.lerp_(trained.detach(), min(max(0.002, 3 / steps), 1))
        loss = _losses(average, validation or training, known, 0).mean().item()
        click.echo(f"epoch {epoch + 1}: validation loss {loss:.3f}", err=True)
    figures = {"validation_loss": round(loss, 3), "fixes": len(training[0])}
    projects = [asdict(one) for one in read_projects(data / "projects.tsv") if one.split == "train"]
    files = {GRAPH: _export(average, known, training[0][0].long())}
    write_model(out, "mutate", INPUT_FORMAT, files, projects, figures, {})
    return figures


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("examples", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--epochs", default=4)
def main(data: Path, examples: Path, out: Path, epochs: int) -> None:
    train(data, examples, out, epochs)


if __name__ == "__main__":
    main()
