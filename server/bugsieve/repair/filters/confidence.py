"""The `unsure` filter's measure: how often a candidate with such support is the developer's own fix."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bugsieve.arrays import Flags, Floats
from bugsieve.inference.runtime import WEIGHTS, Graph, Model
from bugsieve.java.diff import Hunk

INPUT_FORMAT = "support-2"
GRAPH = "confidence.onnx"


class Support(NamedTuple):
    """What the learners that have run say of some candidates."""

    networks: Floats
    """A column of scores for each. None is known by name, so any order serves, and those that users add."""
    left_alone: Floats
    """Each network's probability that the method is right."""
    prior: Floats | None
    judged: Floats | None
    margins: Floats
    doubtful: Flags


def _level(chances: Floats | np.floating, floor: float = 1e-4) -> Floats:
    """0 for no chance at all."""
    level: Floats = np.log1p(chances / floor)
    return level


def inputs_of(support: Support, edits: Sequence[Sequence[Hunk]], length: int) -> Floats:
    nothing, count = np.zeros(len(edits), np.float32), support.networks.shape[1]
    scores = support.networks if count else nothing[:, None]
    mean, spread = _level(scores.mean(1)), _level(scores).mean(1)
    prior = _level(nothing if support.prior is None else support.prior, 1e-5)
    judged = _level(nothing if support.judged is None else support.judged, 1e-3)
    has_prior, is_judged = support.prior is not None, support.judged is not None
    added = np.array([sum(len(hunk.words) for hunk in hunks) for hunks in edits])
    removed = np.array([sum(hunk.end - hunk.start for hunk in hunks) for hunks in edits])
    margin = np.sign(support.margins) * np.log1p(np.abs(support.margins))
    columns = (
        *(_level(scores[:, 0]), mean, spread, _level(scores.max(1)), mean.max(), (scores > 0).mean(1)),
        *(mean == 0, np.log1p(count), _level(support.left_alone.mean()) if count else 0),
        *(
            has_prior,
            prior,
            has_prior * (prior == 0),
            has_prior * mean,
            prior * mean / 10,
            prior * (mean == 0),
        ),
        *(is_judged, judged, judged**2 / 10, is_judged * mean, is_judged * prior),
        *(margin * (added > 0), np.clip(support.margins, 0, 8) * (np.abs(added - removed) <= 2)),
        *(np.log(length), np.log1p(added), np.log1p(removed), added == 0, removed == 0, support.doubtful),
    )
    return np.column_stack(np.broadcast_arrays(*columns)).astype(np.float32)


class Confidence:
    @cached_property
    def _graph(self) -> Graph:
        return Model(WEIGHTS / "confidence", INPUT_FORMAT, [GRAPH]).graph(GRAPH)

    def __call__(self, inputs: Floats) -> Floats:
        return self._graph(inputs=inputs)[1][:, 1]


shipped_confidence = Confidence()
