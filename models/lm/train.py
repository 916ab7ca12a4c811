"""Trains the adapter into the folder OUT. An interrupted run goes on from the checkpoint there."""

import io
import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random

import click
import numpy as np
import torch

from bugsieve.inference.lm.adapter import Adapter, write_adapter
from bugsieve.inference.lm.pretrained import Pretrained
from bugsieve.workspace.folders import write_whole
from models import options
from models.lm.batches import answer_scores, batches
from models.lm.evaluate import evaluate, load_model
from models.lm.examples import Example, read_examples
from models.lm.model import RepairModel
from models.lm.settings import Settings
from models.mining.projects import read_projects

CHECKPOINT = "checkpoint.pt"
_SAVE_SECONDS = 90
_CPU_BATCH_TOKENS = 2048
"""A GPU's batch would not fit a laptop's memory."""


@dataclass
class _Position:
    steps: int = 0
    examples: int = 0
    seconds: float = 0.0


def _step(model: RepairModel, optimizer: torch.optim.Optimizer, batch: list[Example]) -> torch.Tensor:
    """Returns the loss. Every example counts by its weight, however many share its batch."""
    weights = np.repeat([one.weight for one in batch], [one.answer_length for one in batch])
    shares = torch.tensor(weights, dtype=torch.float32, device=model.device)
    total = -(answer_scores(model, batch) * shares).sum()
    scale = sum(len(one.tokens) for one in batch) / 16  # the answers are about that share of all tokens
    torch.autograd.backward(total / scale)
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    optimizer.zero_grad()
    return total.detach() / shares.sum()


def train(
    data: Path, out: Path, base: Pretrained, start: Adapter | None, settings: Settings, compiled: bool
) -> None:
    torch.manual_seed(settings.seed)
    model, examples = load_model(base, start, settings.rank), read_examples(data, "train")
    if not examples:
        raise click.ClickException(f"{data} holds no example to train on")
    optimizer = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    position = _Position()
    if (out / CHECKPOINT).exists():
        saved = torch.load(out / CHECKPOINT, map_location=model.device)
        model.load_state_dict(saved["model"])
        optimizer.load_state_dict(saved["optimizer"])
        position = _Position(**saved["position"])
    if compiled:
        for layer in model.layers:
            layer.compile(dynamic=True)
    projects = [asdict(one) for one in read_projects(data / "projects.tsv") if one.split == "train"]
    trained_on = [*(start.manifest.trained_on if start else ()), *projects]

    def save(figures: dict[str, float]) -> None:
        write_adapter(out, base, model.factors(), trained_on, figures | asdict(position), asdict(settings))
        state = {
            "model": model.state_dict(),
            "optimizer": optimizer.state_dict(),
            "position": asdict(position),
        }
        torch.save(state, data := io.BytesIO())
        write_whole(out / CHECKPOINT, data.getvalue())

    dice, epochs = Random(settings.seed), range(int(np.ceil(settings.epochs)))
    plan = [batch for _ in epochs for batch in batches(examples, settings.batch_tokens, dice)]
    plan = plan[: int(np.ceil(len(plan) * settings.epochs / len(epochs)))]
    losses, started, saved_at = [], time.monotonic() - position.seconds, position.seconds
    for batch in plan[position.steps :]:
        timed = position.seconds / (60 * settings.minutes) if settings.minutes else 0
        if (done := max((position.steps + 0.5) / len(plan), timed)) >= 1:
            break
        rising = (position.steps + 1) / settings.warm_up
        optimizer.param_groups[0]["lr"] = settings.rate * min(rising, 1 - done)
        losses.append(_step(model, optimizer, batch))
        position = _Position(position.steps + 1, position.examples + len(batch), time.monotonic() - started)
        if position.seconds > saved_at + _SAVE_SECONDS:
            click.echo(f"{done:.0%}: {position}, loss {torch.stack(losses).mean():.4f}")
            losses, saved_at = [], position.seconds
            save({})
    save({})
    if valid := read_examples(data, "valid"):
        with torch.compiler.set_stance("force_eager"):
            save(figures := evaluate(model, valid, settings.batch_tokens))
        click.echo(json.dumps(figures, indent=1))


@click.command(help=__doc__)
@click.argument("examples", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@options.base
@click.option("--start", help="The folder of an adapter to go on from.")
@click.option("--epochs", default=Settings.epochs)
@click.option("--minutes", type=float, help="End after so long, if the epochs take longer.")
@click.option("--rate", default=Settings.rate)
@click.option("--compile", "compiled", is_flag=True, help="Use torch.compile, which pays on a GPU.")
def main(
    examples: Path,
    out: Path,
    base: str,
    start: str | None,
    epochs: float,
    minutes: float | None,
    rate: float,
    compiled: bool,
) -> None:
    adapter = Adapter(Path(start)) if start else None
    batch_tokens = Settings.batch_tokens if torch.cuda.is_available() else _CPU_BATCH_TOKENS
    settings = Settings(epochs=epochs, minutes=minutes, rate=rate, batch_tokens=batch_tokens)
    train(examples, out, Pretrained(base), adapter, settings, compiled)


if __name__ == "__main__":
    main()
