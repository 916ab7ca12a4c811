"""Beam search over a decoder that keeps its past in a cache."""

from typing import Protocol

import numpy as np

from bugsieve.arrays import Floats, Ints
from bugsieve.java.diff import Hunk
from bugsieve.java.windows import STOP
from bugsieve.repair.learners.neural.outputs import OutputFormat

_MIN_PROBABILITY = 1e-5
"""Hypotheses less likely than this are pruned."""


class Decoder(Protocol):
    def __call__(self, steps: Ints, parents: Ints) -> Floats:
        """Returns each hypothesis's next-symbol probabilities. `parents` are rows of the previous call."""


def beam_search(decoder: Decoder, output: OutputFormat, width: int) -> list[tuple[float, list[Hunk]]]:
    """Returns the `width` likeliest outputs with their probabilities, likeliest first."""
    hypotheses: list[list[int]] = [[]]
    probabilities: Floats = np.ones(1, np.float32)
    parents: Ints = np.zeros(1, np.int64)
    states, threshold = [output.start], _MIN_PROBABILITY
    finished: list[tuple[float, list[int]]] = []
    for _ in range(output.max_length):
        steps = np.array([output.step(state) for state in states], np.int64)
        table = decoder(steps, parents) * output.allowed(states) * probabilities[:, None]
        for row in np.flatnonzero(table[:, STOP] > threshold):
            finished.append((float(table[row, STOP]), [*hypotheses[row], STOP]))
        if len(finished) >= width:
            finished = sorted(finished, reverse=True)[:width]
            threshold = finished[-1][0]
        table[:, STOP] = 0
        flat = table.ravel()
        live = np.flatnonzero(flat > threshold)
        if not len(live):
            break
        live = live[np.argsort(-flat[live])[:width]]
        parents, symbols = np.divmod(live, table.shape[1])
        expansions = list(zip(parents.tolist(), symbols.tolist(), strict=True))
        hypotheses = [[*hypotheses[row], symbol] for row, symbol in expansions]
        probabilities, states = (
            flat[live],
            [output.advance(states[row], symbol) for row, symbol in expansions],
        )
    return [(probability, output.decode(symbols)) for probability, symbols in sorted(finished, reverse=True)]
