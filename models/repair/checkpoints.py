"""A checkpoint describes itself: settings, vocabulary, weights, and how far its training got."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from bugsieve.java.windows import Vocabulary
from models.repair.network import Network
from models.repair.settings import Settings

SHIPPED = Path(__file__).with_name("shipped")


def save(path: Path, network: Network, **progress: Any) -> None:
    described = {"settings": asdict(network.settings), "words": network.vocabulary.words}
    path.parent.mkdir(parents=True, exist_ok=True)
    torch.save(described | {"weights": network.state_dict()} | progress, path.with_suffix(".partial"))
    path.with_suffix(".partial").replace(path)


def load(path: Path) -> tuple[Network, dict[str, Any]]:
    stored = torch.load(path, map_location="cpu")
    network = Network(Settings(**stored["settings"]), Vocabulary(stored["words"]))
    scales = stored.get("scales", {})
    network.load_state_dict(
        {name: weight * scales.get(name, 1) for name, weight in stored["weights"].items()}
    )
    return network.eval(), stored


def ship(path: Path) -> None:
    """Keeps a checkpoint in the repository, with int8 matrices and without its optimizers."""
    network, stored = load(path)
    weights = network.state_dict()
    scales = {
        name: w.abs().amax(1, keepdim=True) / 127 + 1e-12 for name, w in weights.items() if w.dim() == 2
    }
    weights |= {name: (weights[name] / scale).round().to(torch.int8) for name, scale in scales.items()}
    del stored["optimizers"], stored["trained"]
    SHIPPED.mkdir(exist_ok=True)
    torch.save(stored | {"weights": weights, "scales": scales}, SHIPPED / f"{network.settings.name}.pt")
