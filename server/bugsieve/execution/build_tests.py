"""Has the project's own build run tests, confined, where the fast path cannot be trusted with them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from bugsieve.execution.builds.messages import compile_error, failure_message
from bugsieve.execution.builds.model import Build, TestTask
from bugsieve.execution.builds.reports import ReportedTest, read_reports
from bugsieve.execution.builds.tools import test_command
from bugsieve.execution.outcomes import Outcomes, reported_outcomes
from bugsieve.execution.removal import remove
from bugsieve.execution.scratch import Scratch
from bugsieve.java.jvm.process import UNFINISHED

_MOST_NAMED = 60
"""More would not fit a command line on Windows, so the whole module runs."""


class BuildRun(NamedTuple):
    classes: dict[str, Outcomes]
    """By top-level class."""
    error: str
    """Why no test ran."""
    is_compiled: bool
    denied: list[str]
    seconds: float


def by_class(tests: Sequence[ReportedTest]) -> dict[str, Outcomes]:
    grouped = defaultdict(list)
    for test in tests:
        grouped[test.holder.partition("$")[0]].append(test)
    return {name: reported_outcomes(listed) for name, listed in grouped.items()}


def run_by_build(
    build: Build, task: TestTask, classes: Sequence[str], scratch: Scratch, seconds: float
) -> BuildRun:
    """Without `classes`, all the tests of the module run. The copy is left as the build leaves it."""
    assert task.reports
    if task.reports.is_relative_to(scratch.copy):
        remove(str(task.reports))
    outer = sorted({name.partition("$")[0] for name in classes})
    command = test_command(build, task, outer if len(outer) <= _MOST_NAMED else [])
    ran = scratch.run(command, build.folder, seconds)
    found, broken = by_class(read_reports(task.reports)), compile_error(ran.output)
    error = (
        UNFINISHED if ran.status is None else failure_message(ran.output) if ran.status and not found else ""
    )
    return BuildRun(found, scratch.as_users(error), not (error and broken), scratch.denied(), ran.seconds)
