"""A checkpoint describes itself: settings, vocabulary, weights, and how far its training got."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from bugsieve.java.windows import SPECIALS, Vocabulary
from models.progress import save_checkpoint
from models.repair.network import RepairNetwork
from models.repair.settings import TrainingSettings

SHIPPED = Path(__file__).with_name("shipped")


def save(path: Path, network: RepairNetwork, **progress: Any) -> None:
    described = {"settings": asdict(network.settings), "words": network.vocabulary.words}
    path.parent.mkdir(parents=True, exist_ok=True)
    save_checkpoint(path, described | {"weights": network.state_dict()} | progress)


def load(path: Path) -> tuple[RepairNetwork, dict[str, Any]]:
    stored = torch.load(path, map_location="cpu")
    network = RepairNetwork(TrainingSettings(**stored["settings"]), Vocabulary(stored["words"]))
    scales = stored.get("scales", {})
    network.load_state_dict(
        {name: weight * scales.get(name, 1) for name, weight in stored["weights"].items()}
    )
    return network.eval(), stored


def warm_start(network: RepairNetwork, start: RepairNetwork) -> None:
    """Copies every weight whose shape fits. Embeddings are matched by word, as vocabularies may differ."""
    own, theirs = network.state_dict(), start.state_dict()
    new, old = network.vocabulary, start.vocabulary
    shared = [word for word in new.words if word in old.ids]
    new_rows, old_rows = (
        [*range(SPECIALS), *map(v.ids.__getitem__, shared), *range(v.first_slot, v.size)] for v in (new, old)
    )
    for name in own.keys() & theirs.keys():
        if name.startswith(("ids.", "write.")) and network.settings.width == start.settings.width:
            count = len(new_rows) if name.startswith("ids.") else SPECIALS + len(shared)
            own[name][new_rows[:count]] = theirs[name][old_rows[:count]]
        elif own[name].shape == theirs[name].shape:
            own[name].copy_(theirs[name])


def ship(path: Path) -> None:
    """Keeps a checkpoint in the repository, with int8 matrices and without its optimizers."""
    network, stored = load(path)
    weights = network.state_dict()
    scales = {
        name: w.abs().amax(1, keepdim=True) / 127 + 1e-12 for name, w in weights.items() if w.dim() == 2
    }
    weights |= {name: (weights[name] / scale).round().new_rows(torch.int8) for name, scale in scales.items()}
    del stored["optimizers"], stored["trained"]
    SHIPPED.mkdir(exist_ok=True)
    torch.save(stored | {"weights": weights, "scales": scales}, SHIPPED / f"{network.settings.name}.pt")
