"""A checkpoint describes itself: settings, vocabulary, weights, and how far its training got."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from bugsieve.java.windows import Vocabulary
from models.repair.network import Network
from models.repair.settings import Settings


def save(path: Path, network: Network, **progress: Any) -> None:
    described = {"settings": asdict(network.settings), "words": network.vocabulary.words}
    path.parent.mkdir(parents=True, exist_ok=True)
    torch.save(described | {"weights": network.state_dict()} | progress, path.with_suffix(".partial"))
    path.with_suffix(".partial").replace(path)


def load(path: Path) -> tuple[Network, dict[str, Any]]:
    stored = torch.load(path, map_location="cpu")
    network = Network(Settings(**stored["settings"]), Vocabulary(stored["words"]))
    network.load_state_dict(stored["weights"])
    return network.eval(), stored
