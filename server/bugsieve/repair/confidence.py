"""The `unsure` filter's measure: how often a candidate with such support is the developer's own fix."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from bugsieve.arrays import Floats
from bugsieve.java.diff import Hunk
from bugsieve.runtime import WEIGHTS, Graph, Model

INPUT_FORMAT = "support-1"
GRAPH = "confidence.onnx"
_FLOOR = 1e-4


def support(scores: Floats, left_alone: Floats, edits: Sequence[Sequence[Hunk]], length: int) -> Floats:
    """A row of inputs for each candidate. `scores` has a column for each learner that has run, in order.

    No learner is known by name, so one calibration serves any order, and the learners that users add.
    """
    mean = scores.mean(1)
    later = scores[:, 1:].mean(1) if scores.shape[1] > 1 else mean
    chances = (scores[:, 0], later, mean, scores.max(1), mean.max(), left_alone.mean())
    added = np.array([sum(len(hunk.words) for hunk in hunks) for hunks in edits])
    removed = np.array([sum(hunk.end - hunk.start for hunk in hunks) for hunks in edits])
    columns = (
        *(np.log(chance + _FLOOR) for chance in chances),
        np.log(scores + _FLOOR).mean(1),
        (scores > 0).mean(1),
        np.log(scores.shape[1]),
        np.log(length),
        np.log1p(added),
        np.log1p(removed),
        added == 0,
        removed == 0,
    )
    return np.column_stack(np.broadcast_arrays(*columns)).astype(np.float32)


class Confidence:
    @cached_property
    def _graph(self) -> Graph:
        return Model(WEIGHTS / "confidence", INPUT_FORMAT, [GRAPH]).graph(GRAPH)

    def __call__(self, inputs: Floats) -> Floats:
        return self._graph(inputs=inputs)[1][:, 1]
