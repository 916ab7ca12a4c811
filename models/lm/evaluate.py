"""Measures how likely a model finds the developers' own fixes in the validation projects."""

import json
from collections.abc import Sequence
from pathlib import Path
from random import Random

import click
import numpy as np
import torch

from bugsieve.inference.lm.adapter import Adapter
from bugsieve.inference.lm.pretrained import Pretrained
from models import options
from models.lm.batches import answer_scores, batches
from models.lm.examples import Example, read_examples
from models.lm.model import RepairModel
from models.lm.settings import Settings

_ODDS = (2, 10, 30, 100, 300, 1000)
"""A fix with a probability of 1/N is among the first N of a best-first search."""


@torch.no_grad()
def evaluate(model: RepairModel, examples: Sequence[Example], batch_tokens: int) -> dict[str, float]:
    """The loss in nats a token, and the shares of the fixes that are at least so likely."""
    answers = []
    for batch in batches(examples, batch_tokens, Random(0)):
        scores = answer_scores(model, batch).numpy(force=True)
        answers += np.split(scores, np.cumsum([one.answer_length for one in batch[:-1]], dtype=int))
    figures = {"fixes": len(answers), "loss": -np.concatenate(answers).mean()}
    figures["line 1/2"] = np.mean([answer[0] >= -np.log(2) for answer in answers])
    for name, skipped in (("fix", 0), ("fix, line given,", 1)):
        totals = np.array([answer[skipped:].sum() for answer in answers])
        figures |= {f"{name} 1/{odds}": (totals >= -np.log(odds)).mean() for odds in _ODDS}
    return {name: round(float(value), 4) for name, value in figures.items()}


def load_model(base: Pretrained, adapter: Adapter | None, rank: int = Settings.rank) -> RepairModel:
    """Without an adapter it behaves as `base` does, and has a new one of this rank."""
    if adapter is None:
        return RepairModel(base, rank)
    if not adapter.fits(base):
        raise click.ClickException(f"the adapter is for {adapter.manifest.settings['base']}, not {base.name}")
    model = RepairModel(base, len(next(iter(adapter.factors.values()))))
    model.load_factors(adapter.factors)
    return model


@click.command(help=__doc__)
@click.argument("examples", type=click.Path(exists=True, file_okay=False, path_type=Path))
@options.base
@click.option("--adapter", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(examples: Path, base: str, adapter: Path | None) -> None:
    model = load_model(Pretrained(base), Adapter(adapter) if adapter else None)
    click.echo(json.dumps(evaluate(model, read_examples(examples, "valid"), Settings.batch_tokens), indent=1))


if __name__ == "__main__":
    main()
