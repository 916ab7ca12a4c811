"""A cleaned pair in the form that training reads."""

import pickle
from pathlib import Path
from typing import NamedTuple

from bugsieve.java.diff import Hunk, patch
from bugsieve.java.features import Features
from models.mining.pairs import Pair


class Fix(NamedTuple):
    pair: Pair
    features: Features
    hunks: list[Hunk]
    weight: float = 1.0
    """How often training draws it, against the others."""

    @property
    def fixed(self) -> tuple[str, ...]:
        return patch(self.features.words[: self.features.length], self.hunks)


def read_fixes(folder: Path, split: str) -> list[Fix]:
    fixes: list[Fix] = pickle.loads((folder / f"{split}.pickle").read_bytes())
    return fixes


def write_fixes(folder: Path, split: str, fixes: list[Fix]) -> None:
    (folder / f"{split}.pickle").write_bytes(pickle.dumps(fixes))
