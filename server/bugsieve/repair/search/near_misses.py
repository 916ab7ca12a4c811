"""The candidates that came closest, for a search in which none passes."""

from collections.abc import Sequence
from dataclasses import replace

from bugsieve.execution.suite import Status, Target
from bugsieve.java.source import Method
from bugsieve.repair.outcomes import Fix
from bugsieve.repair.search.queues import Attempt


def _reason(attempt: Attempt, failures: int) -> str:
    result = attempt.result
    if attempt.is_confirmed or result.breaks_others:
        return f"mends a failing test, but {result.reason}"
    mended = (
        f"{result.mended} of the {failures} failing tests" if result.mended < failures else "some failures"
    )
    return f"mends {mended}, but {result.reason}"


def near_misses(attempts: Sequence[Attempt], failures: int, count: int) -> list[tuple[Target, Method, Fix]]:
    """Those that passed the named tests come first, and then those that mend the most."""
    near = [
        one
        for one in attempts
        if one.result.status is Status.FAILED
        and (one.is_confirmed or one.result.breaks_others or one.result.mended)
        if not one.overfitting
    ]
    near.sort(key=lambda one: (not one.is_confirmed, -one.result.mended, -one.priority))
    found = []
    for attempt in near[:count]:
        queue, reason = attempt.queue, _reason(attempt, failures)
        fix = queue.pool.fix(attempt.entry, attempt.verdict)
        found.append((queue.target, queue.method, replace(fix, reason=reason, basis=reason, is_tested=True)))
    return found
