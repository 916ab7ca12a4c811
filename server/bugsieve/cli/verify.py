"""`bugsieve verify`."""

from itertools import groupby

from bugsieve.api import Workspace
from bugsieve.api.verify import VerifyRequest, VerifyResult, verify
from bugsieve.cli.options import naming_the_remedy
from bugsieve.cli.results import show_failures
from bugsieve.cli.terminal import ProgressLine, print_error, print_json, say


def _show(result: VerifyResult) -> None:
    tests = result.tests
    show_failures("Mended", dict.fromkeys(tests.mended, ""), "green")
    show_failures("Broken", tests.broken, "red")
    show_failures("Still failing", tests.failing, "yellow")
    if tests.unreached:
        say("Changed lines that no test reaches", bold=True)
    for path, places in groupby(tests.unreached, lambda place: place[0]):
        say(f"  {result.shown(path)}:{', '.join(str(line) for _, line in places)}")
    if result.findings:
        say("New findings", bold=True)
    for finding in result.findings:
        say(f"  {result.shown(finding.path)}:{finding.line}: {finding.reason} [{finding.rule}]")
    say(result.summary, bold=True)


def run(request: VerifyRequest, as_json: bool) -> int:
    with naming_the_remedy("the changed code"), ProgressLine() as progress:
        result = verify(request, Workspace(), progress)
    for note in result.tests.notes:
        print_error(note)
    if as_json:
        print_json(result.to_json())
    else:
        _show(result)
    return 0 if result.is_good else 1
