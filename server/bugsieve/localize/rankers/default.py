"""The interface of a ranker, and the default ranker."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from bugsieve.arrays import Floats, Ints, scale_by_max, top_k
from bugsieve.inference.runtime import WEIGHTS, Model
from bugsieve.localize.evidence import Evidence

INPUT_FORMAT = "signals-1"
FILES, METHODS = "files.onnx", "methods.onnx"


class Shortlist(NamedTuple):
    """A ranker's candidate files, with the model's inputs for each."""

    files: Ints
    signals: list[str]
    """The signal behind each column of the inputs."""
    inputs: Floats
    score: Callable[[Floats], Floats]
    """Scores rows of inputs, each independently of the others."""
    rest: Floats
    """A score for every file, which orders those that were not shortlisted."""

    def order(self, places: Ints, count: int) -> Ints:
        """Returns the best files: the shortlisted ones in the order of `places`, and then the others."""
        listed = self.files[places]
        if count <= len(listed):
            return listed[:count]
        others = top_k(self.rest, count + len(listed))
        return np.concatenate([listed, others[~np.isin(others, listed)]])[:count]


class Ranker(Protocol):
    def shortlist(self, evidence: Evidence) -> Shortlist: ...


def normalize_signals(table: Floats) -> Floats:
    """Returns two inputs for each signal: its logarithm, and its share of the column's largest value."""
    return np.hstack([np.log1p(table), scale_by_max(table)], dtype=np.float32)


class DefaultRanker:
    def __init__(self, folder: Path = WEIGHTS / "ranker") -> None:
        model = Model(folder, INPUT_FORMAT, (FILES, METHODS))
        self._signals: list[str] = model.manifest.settings["signals"]
        self._files, self._methods = model.graph(FILES), model.graph(METHODS)

    def shortlist(self, evidence: Evidence) -> Shortlist:
        table = np.array([evidence.signals[name] for name in self._signals], np.float32).T
        inputs = normalize_signals(table) * evidence.history.signal_weights(2 * self._signals)
        return Shortlist(evidence.candidates, 2 * self._signals, inputs, self._score, evidence.first_pass)

    def _score(self, inputs: Floats) -> Floats:
        return self._files(inputs=inputs)[0].ravel()

    def method_probabilities(self, inputs: Floats) -> Floats:
        """Returns the probability that the fix changes each method, given that it changes its file."""
        return self._methods(inputs=inputs)[1][:, 1] if len(inputs) else np.zeros(0)
