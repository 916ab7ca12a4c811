"""Judges a change by a test command, which runs before and after it."""

from bugsieve.cancelling import Progress
from bugsieve.execution.build_tests import by_class
from bugsieve.execution.builds.messages import compile_error, failure_message
from bugsieve.execution.builds.reports import read_reports
from bugsieve.execution.command import require_runnable
from bugsieve.execution.outcomes import Outcomes, merged
from bugsieve.execution.processes import CommandResult
from bugsieve.execution.project_tests import TestOptions
from bugsieve.execution.scratch import Scratch, scratch_copy
from bugsieve.execution.verification import Verification
from bugsieve.java.jvm.process import UNFINISHED
from bugsieve.workspace.changes import Changes
from bugsieve.workspace.state import Workspace

_WHOLE = "the test command#"
"""Stands for all the tests, where the command writes no report of them."""


def _outcomes(ran: CommandResult, scratch: Scratch) -> Outcomes:
    """Takes JUnit's XML where the run has written any."""
    folders = sorted({path.parent for path in scratch.copy.rglob("TEST-*.xml")})
    found = merged(by_class([test for folder in folders for test in read_reports(folder)]).values())
    if ran.status != 0 and not found.failed:
        found.failed[_WHOLE] = _WHOLE, UNFINISHED if ran.status is None else failure_message(ran.output)
    return found if found.count else Outcomes({_WHOLE: 1})


def verify_by_command(
    options: TestOptions, changes: Changes, workspace: Workspace, progress: Progress
) -> Verification:
    """The command is the whole suite, so all of it has to pass."""
    progress("Copying the project", 0, 0)
    files = workspace.unsaved() | {path: change.before for path, change in changes.items()}
    with scratch_copy(options.root, files, options.is_confined) as scratch:
        for report in scratch.copy.rglob("TEST-*.xml"):
            report.unlink()
        scratch.checkpoint()
        folder = scratch.inside(options.here)
        progress("Running the tests", 0, 0)
        first = scratch.run_original(options.command, folder, options.budget / 2)
        require_runnable(options.command, folder, first)
        before = _outcomes(first, scratch)
        scratch.restore()
        for path, change in changes.items():
            scratch.write(path, change.after)
        progress("Running the tests on the change", 0, 0)
        second = scratch.run(options.command, folder, options.budget - first.seconds)
        if second.status and (error := compile_error(second.output)):
            return Verification(error=scratch.as_users(error))
        result = Verification()
        result.add(before, _outcomes(second, scratch), is_edited=True)
        if denied := scratch.denied():
            result.broken[_WHOLE] = f"it tries to touch {denied[0]}"
        result.unmended = list(result.failing)
        return result
