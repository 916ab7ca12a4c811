"""Trains one learner. Run it again to resume; run it under torchrun to use several processes."""

import os
import sys
from collections.abc import Callable
from copy import deepcopy
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

import click
import torch
from torch import distributed, nn
from tqdm import tqdm

from bugsieve.java.windows import Vocabulary
from models.mining.fixes import read_fixes
from models.mining.projects import read_projects
from models.progress import CpuBudget
from models.repair import checkpoints
from models.repair.examples import Batch, BatchSampler, adapt_vocabulary, choose_vocabulary, is_learnable
from models.repair.network import RepairNetwork
from models.repair.settings import LEARNERS, TrainingSettings, tiny

_CHECKPOINT_EVERY = 500
_VALIDATION_BATCHES = 32
_OVERRUN = 30
"""Seconds that the last step and its validation may add to a budget."""


def _optimizers(network: RepairNetwork) -> list[torch.optim.Optimizer]:
    """Returns Muon for the hidden matrices, where it learns far more per step, and AdamW for the rest."""
    outer = (network.write, network.follow)
    inner = [m.weight for m in network.modules() if isinstance(m, nn.Linear) and m not in outer]
    rest = [p for p in network.parameters() if all(p is not matrix for matrix in inner)]
    rate, decay = network.settings.rate, network.settings.decay
    return [
        torch.optim.Muon(inner, rate, decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, rate, (0.9, 0.98), weight_decay=decay, fused=True),
    ]


def _loss(network: nn.Module, batch: Batch, device: torch.device) -> torch.Tensor:
    """Returns the mean loss per example."""
    use_bfloat16 = device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    with torch.autocast(device.type, torch.bfloat16, enabled=use_bfloat16):
        losses: torch.Tensor = network(*(part.to(device) for part in batch))
    return losses.sum() / len(losses)


def _learning_rate(settings: TrainingSettings, step: int, share: float) -> float:
    """Returns the learning rate: it warms up, holds, and then decays to a third."""
    warmup = step / min(100, settings.steps / 10)
    return settings.rate * min(warmup, 1, 4 / 3 - min(share, 1))


def _validation(data: Path, network: RepairNetwork) -> list[Batch]:
    if not (fixes := list(filter(is_learnable, read_fixes(data, "valid")))):
        return []
    examples = BatchSampler(
        fixes, network.vocabulary, replace(network.settings, dropout=0, injected=0, seed=0)
    )
    return list(islice(examples.batches(), _VALIDATION_BATCHES))


def train(
    data: Path,
    out: Path,
    settings: TrainingSettings,
    origin: Path | None = None,
    vocabulary: Vocabulary | None = None,
    minutes: float | None = None,
    on_step: Callable[[int, RepairNetwork], None] | None = None,
) -> RepairNetwork:
    """Trains a network and returns its averaged weights.

    The checkpoint `origin` gives every weight that fits, and most of the vocabulary unless one is given.
    `minutes` of CPU time end a single process early. `on_step` gets the averaged weights after each step.
    """
    rank, local = int(os.environ.get("RANK", 0)), int(os.environ.get("LOCAL_RANK", 0))
    device = torch.device("cuda", local) if torch.cuda.is_available() else torch.device("cpu")
    fixes = read_fixes(data, "train")
    if not any(map(is_learnable, fixes)):
        raise click.ClickException(f"{data} holds no fix to learn from")
    start, inherited = checkpoints.load(origin) if origin else (None, {})
    torch.manual_seed(settings.seed)
    torch.set_flush_denormal(True)  # masked scores would otherwise slow a CPU down
    if vocabulary is None:
        vocabulary = (
            adapt_vocabulary(start.vocabulary, fixes) if start else choose_vocabulary(fixes, settings.words)
        )
    network = RepairNetwork(settings, vocabulary)
    if start:
        checkpoints.warm_start(network, start)
    stored: dict[str, Any] = {}
    if out.exists():
        network, stored = checkpoints.load(out)
        if network.settings != settings:
            raise click.ClickException(f"{out} was begun with other settings")
        if minutes and stored["seconds"] > 60 * minutes + _OVERRUN:
            raise click.ClickException(f"{out} has already had more than {minutes:g} minutes")
    average = deepcopy(network.to(device).train()).eval().requires_grad_(False)
    network.load_state_dict(stored.get("trained", network.state_dict()))
    optimizers = _optimizers(network)
    for optimizer, state in zip(optimizers, stored.get("optimizers", ()), strict=False):
        optimizer.load_state_dict(state)
    wrapped: nn.Module = network
    if "WORLD_SIZE" in os.environ:
        distributed.init_process_group()
        wrapped = nn.parallel.DistributedDataParallel(network, find_unused_parameters=True)

    listed = [asdict(project) for project in read_projects(data / "projects.tsv") if project.split == "train"]
    projects = listed + [project for project in inherited.get("projects", ()) if project not in listed]
    validation = _validation(data, network)
    done, clock, running_loss = stored.get("step", 0), CpuBudget(minutes, stored.get("seconds", 0.0)), 0.0
    batches = islice(
        BatchSampler(fixes, network.vocabulary, settings).batches(done, rank), settings.steps - done
    )
    progress = tqdm(batches, settings.name, settings.steps, initial=done, disable=rank > 0, mininterval=10)
    for step, batch in enumerate(progress, done + 1):
        share = max(step / settings.steps, clock.share)
        loss = _loss(wrapped, batch, device)
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = _learning_rate(settings, step, share)
            optimizer.step()
            optimizer.zero_grad()
        for averaged, trained in zip(average.parameters(), network.parameters(), strict=True):
            averaged.lerp_(trained.detach(), min(max(settings.averaging, 4 / step), 1))
        running_loss += (loss.item() - running_loss) * max(0.01, 1 / (step - done))
        if on_step:
            on_step(step, average)
        if rank == 0 and (step % _CHECKPOINT_EVERY == 0 or share >= 1):
            with torch.no_grad():
                losses = [_loss(average, one, device).item() for one in validation]
            valid = fmean(losses) if losses else None
            held_out = f", on validation {valid:.3f}" if valid else ""
            tqdm.write(f"step {step}: loss {running_loss:.3f}{held_out}", sys.stderr)
            reached = {
                "step": step,
                "seconds": clock.seconds,
                "loss": valid,
                "projects": projects,
            }
            states = [optimizer.state_dict() for optimizer in optimizers]
            checkpoints.save(out, average, optimizers=states, trained=network.state_dict(), **reached)
        if share >= 1:
            break
    if distributed.is_initialized():
        distributed.destroy_process_group()
    return average


@click.command(help=__doc__)
@click.argument("learner", type=click.Choice(list(LEARNERS)))
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--start", type=click.Path(path_type=Path), help="A checkpoint to start from, or `shipped`.")
@click.option("--steps", type=int)
@click.option("--rate", type=float, help="The highest learning rate.")
@click.option("--tiny", "small", is_flag=True, help="A network that trains in seconds.")
def main(
    learner: str,
    data: Path,
    out: Path,
    start: Path | None,
    steps: int | None,
    rate: float | None,
    small: bool,
) -> None:
    settings = tiny(LEARNERS[learner]) if small else LEARNERS[learner]
    settings = replace(settings, steps=steps or settings.steps, rate=rate or settings.rate)
    start = checkpoints.SHIPPED / f"{learner}.pt" if str(start) == "shipped" else start
    if start and not start.is_file():
        raise click.ClickException(f"{start}: no such file")
    train(data, out, settings, start)


if __name__ == "__main__":
    main()
