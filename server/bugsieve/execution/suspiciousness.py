"""How suspicious each token of a method is, by the tests' coverage and their stack traces."""

import numpy as np

from bugsieve.arrays import Floats
from bugsieve.execution.suite import Target
from bugsieve.java.source import Method

_INNERMOST_FRAME, _OUTER_FRAME, _METHOD_IN_TRACE = 3.0, 1.5, 3.0
"""The factors for a stack trace's innermost line, for its other lines, and for a method that has one."""


def token_suspiciousness(target: Target, method: Method) -> Floats:
    """Returns a score for each token, and for the place after the last: 0 where no failing test goes."""
    starts = np.array([*(token.start for token in method.tokens), method.end])
    weights = np.ones(len(starts), np.float32)
    if target.coverage is not None:
        inside = [one for one in target.coverage if method.start <= one[0] < method.end]
        weights *= max((score for _, _, score in inside), default=0) ** 2
        for start, end, score in inside:
            weights[slice(*starts.searchsorted([start, end]))] = score**2
    lines = np.array(target.source.line_starts).searchsorted(starts, "right")
    if frames := [line for line in target.frames if lines[0] <= line <= lines[-1]]:
        weights *= _METHOD_IN_TRACE * np.where(
            lines == target.frames[0], _INNERMOST_FRAME, np.where(np.isin(lines, frames), _OUTER_FRAME, 1)
        )
    return weights * np.float32(target.methods[method])
