"""How suspicious each token of a method is, by the tests' coverage and their stack traces."""

import numpy as np

from bugsieve.arrays import Floats
from bugsieve.execution.suite import Target
from bugsieve.java.source import Method

_INNERMOST, _OUTER, _SAME_METHOD = 3.0, 1.5, 3.0
"""What a line in a stack trace multiplies by, and what a method with such a line does."""


def token_suspiciousness(target: Target, method: Method) -> Floats:
    """Returns a score for each token, and for the place after the last: 0 where no failing test goes."""
    starts = np.array([*(token.start for token in method.tokens), method.end])
    weights = np.ones(len(starts), np.float32)
    if target.coverage is not None:
        inside = [one for one in target.coverage if method.start <= one[0] < method.end]
        weights *= max((share for _, _, share in inside), default=0) ** 2
        for start, end, share in inside:
            weights[slice(*starts.searchsorted([start, end]))] = share**2
    lines = np.array(target.source.line_starts).searchsorted(starts, "right")
    if frames := [line for line in target.frames if lines[0] <= line <= lines[-1]]:
        weights *= _SAME_METHOD * np.where(
            lines == target.frames[0], _INNERMOST, np.where(np.isin(lines, frames), _OUTER, 1)
        )
    return weights * np.float32(target.methods[method])
