"""How suspicious each token of a method is, by the tests' coverage and their stack traces."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bugsieve.arrays import Floats
from bugsieve.execution.suite import Target
from bugsieve.java.source import NEWLINE, Method

_INNERMOST_FRAME, _OUTER_FRAME, _METHOD_IN_TRACE = 3.0, 1.5, 3.0
"""The factors for a stack trace's innermost line, for its other lines, and for a method that has one."""
_LONGEST_LINE = 200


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


class SuspiciousLine(NamedTuple):
    path: Path
    line: int
    text: str


def suspicious_lines(methods: Sequence[tuple[Target, Method]], count: int) -> list[SuspiciousLine]:
    """`methods` come most suspicious first. Lines that nothing sets apart from the rest are left out."""
    scores: dict[tuple[Target, int], float] = {}
    for target, method in methods[:count]:
        if target.coverage is None and not target.frames:
            continue
        for token, score in zip(method.tokens, token_suspiciousness(target, method).tolist(), strict=False):
            if token.start > method.body.start_byte and token.text.isidentifier() and score > 0:
                key = target, target.source.line_of(token.start)
                scores[key] = max(scores.get(key, 0.0), score)
    best = sorted(scores, key=lambda key: -scores[key])[:count]
    return [SuspiciousLine(target.path, line, _line_text(target, line)) for target, line in best]


def _line_text(target: Target, line: int) -> str:
    source = target.source
    rest = source.data[source.line_starts[line - 1] :][:_LONGEST_LINE]
    return NEWLINE.split(rest, 1)[0].decode(errors="replace").strip()
