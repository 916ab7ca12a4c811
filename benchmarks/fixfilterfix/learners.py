"""Trains and exports the four networks for one set."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from benchmarks.fixfilterfix.bfp_format import IDS
from benchmarks.fixfilterfix.datasets import ABSTRACT, BFP, MEDIUM, REAL, SMALL
from bugsieve.inference.runtime import MANIFEST
from bugsieve.java.windows import Vocabulary
from export.learner import export
from models.mining.fixes import read_fixes
from models.repair import checkpoints
from models.repair.examples import choose_vocabulary
from models.repair.settings import LEARNERS, TrainingSettings, tiny
from models.repair.train import train

_LEARNER_SHARES = {"edit": 1.0, "st": 0.7, "at": 0.7, "sr": 0.4}
_DATASET_SHARES = {SMALL: 0.6, MEDIUM: 0.9, REAL: 0.25, ABSTRACT: 0.25}
"""A model's share of the time budget is its learner's share times its data set's."""
_VOCABULARY_SIZES = {"edit": 5000, "st": 1500, "at": 1500, "sr": 1500}
"""The largest vocabulary of each learner. Only code that is not abstracted has so many words."""
_DROPOUT = 0.1
"""The dropout rate on BFP. CodRep has none: its random split rewards memorizing the fixes."""
_MAX_STEPS, _TINY_STEPS = 100_000, 80


@dataclass(frozen=True)
class TrainingBudget:
    minutes: float
    is_tiny: bool = False

    def settings(self, learner: str) -> TrainingSettings:
        own = tiny(LEARNERS[learner]) if self.is_tiny else LEARNERS[learner]
        return replace(own, steps=_TINY_STEPS if self.is_tiny else _MAX_STEPS, injected=0)


@cache
def _ranked_words(data: Path) -> list[str]:
    """Returns the vocabulary by rank, without BFP's ids: the networks copy those from the input."""
    ids, ranked = (
        set(IDS.values()),
        choose_vocabulary(read_fixes(data, "train"), max(_VOCABULARY_SIZES.values())).words,
    )
    return [word for word in ranked if word not in ids]


def vocabulary(data: Path, learner: str) -> Vocabulary:
    return Vocabulary(_ranked_words(data)[: _VOCABULARY_SIZES[learner]])


def train_and_export(name: str, data: Path, learner: str, budget: TrainingBudget) -> Path:
    """Trains and exports a network, and returns the export's folder. A larger budget resumes training."""
    minutes = budget.minutes * _LEARNER_SHARES[learner] * _DATASET_SHARES[name]
    checkpoint, out = data / f"{learner}.pt", data / f"{learner}-{minutes:g}"
    if not (out / MANIFEST).exists():
        start = None if budget.is_tiny else checkpoints.SHIPPED / f"{learner}.pt"
        settings = replace(budget.settings(learner), noise=_DROPOUT if name in BFP else 0.0)
        train(data, checkpoint, settings, start, vocabulary(data, learner), minutes)
        export(checkpoint, out)
    return out
