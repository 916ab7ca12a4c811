"""Beam search over a decoder that keeps its past in a cache."""

from typing import Protocol

import numpy as np

from bugsieve.arrays import Floats, Ints
from bugsieve.java.diff import Hunk
from bugsieve.java.windows import STOP
from bugsieve.repair.learners.neural.outputs import Output

_FLOOR = 1e-5
"""Answers less likely than this are not followed."""


class Decoder(Protocol):
    def __call__(self, steps: Ints, parents: Ints) -> Floats:
        """Each answer's probabilities for its next symbol. `parents` are rows of the call before."""


def search(decoder: Decoder, output: Output, width: int) -> list[tuple[float, list[Hunk]]]:
    """The likeliest answers with their probabilities, likeliest first."""
    answers: list[list[int]] = [[]]
    chances: Floats = np.ones(1, np.float32)
    parents: Ints = np.zeros(1, np.int64)
    states, floor = [output.start], _FLOOR
    finished: list[tuple[float, list[int]]] = []
    for _ in range(output.longest):
        steps = np.array([output.step(state) for state in states], np.int64)
        table = decoder(steps, parents) * output.allowed(states) * chances[:, None]
        for row in np.flatnonzero(table[:, STOP] > floor):
            finished.append((float(table[row, STOP]), [*answers[row], STOP]))
        if len(finished) >= width:
            finished = sorted(finished, reverse=True)[:width]
            floor = finished[-1][0]
        table[:, STOP] = 0
        flat = table.ravel()
        live = np.flatnonzero(flat > floor)
        if not len(live):
            break
        live = live[np.argsort(-flat[live])[:width]]
        parents, symbols = np.divmod(live, table.shape[1])
        grown = list(zip(parents.tolist(), symbols.tolist(), strict=True))
        answers = [[*answers[row], symbol] for row, symbol in grown]
        chances, states = flat[live], [output.advance(states[row], symbol) for row, symbol in grown]
    return [(chance, output.decode(symbols)) for chance, symbols in sorted(finished, reverse=True)]
