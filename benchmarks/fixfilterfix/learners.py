"""Trains and exports the four networks for one set."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from benchmarks.fixfilterfix.form import IDS
from benchmarks.fixfilterfix.sets import ABSTRACT, BFP, MEDIUM, REAL, SMALL
from bugsieve.inference.runtime import MANIFEST
from bugsieve.java.windows import Vocabulary
from export.learner import export
from models.mining.fixes import read_fixes
from models.repair import checkpoints
from models.repair.examples import choose_vocabulary
from models.repair.settings import LEARNERS, Settings, tiny
from models.repair.train import train

_SHARES = {"edit": 1.0, "st": 0.7, "at": 0.7, "sr": 0.4}
_SET_SHARES = {SMALL: 0.6, MEDIUM: 0.9, REAL: 0.25, ABSTRACT: 0.25}
"""With `_SHARES`, the part of the budget that each model gets."""
_WORDS = {"edit": 5000, "st": 1500, "at": 1500, "sr": 1500}
"""At most. Only real code has so many."""
_NOISE = 0.1
"""CodRep goes without: its split is random, so it rewards learning the fixes by heart."""
_MOST_STEPS, _TINY_STEPS = 100_000, 80


@dataclass(frozen=True)
class Budget:
    minutes: float
    is_tiny: bool = False

    def settings(self, learner: str) -> Settings:
        own = tiny(LEARNERS[learner]) if self.is_tiny else LEARNERS[learner]
        return replace(own, steps=_TINY_STEPS if self.is_tiny else _MOST_STEPS, injected=0)


@cache
def _words(data: Path) -> list[str]:
    """Ids are copied from the input, as names are."""
    ids, ranked = set(IDS.values()), choose_vocabulary(read_fixes(data, "train"), max(_WORDS.values())).words
    return [word for word in ranked if word not in ids]


def vocabulary(data: Path, learner: str) -> Vocabulary:
    return Vocabulary(_words(data)[: _WORDS[learner]])


def learn(name: str, data: Path, learner: str, budget: Budget) -> Path:
    """The folder of the export. A larger budget goes on from where the last one ended."""
    minutes = budget.minutes * _SHARES[learner] * _SET_SHARES[name]
    checkpoint, out = data / f"{learner}.pt", data / f"{learner}-{minutes:g}"
    if not (out / MANIFEST).exists():
        start = None if budget.is_tiny else checkpoints.SHIPPED / f"{learner}.pt"
        settings = replace(budget.settings(learner), noise=_NOISE * (name in BFP))
        train(data, checkpoint, settings, start, vocabulary(data, learner), minutes)
        export(checkpoint, out)
    return out
