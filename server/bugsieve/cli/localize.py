"""`bugsieve localize`."""

from bugsieve.api import Workspace
from bugsieve.api.localize import Localizer, LocalizeRequest, Suspects
from bugsieve.api.tests import Tests
from bugsieve.cli.terminal import ProgressLine, print_error, print_json, say

_SHOWN_METHODS = 3


def run(request: LocalizeRequest, tests: Tests | None, write: bool, as_json: bool) -> int:
    localizer = Localizer()
    with ProgressLine() as progress:
        localization = localizer.localize(request, Workspace(), progress)
    for note in localization.suspects.notes if as_json else ():
        print_error(note)
    if not as_json:
        _show(localization.suspects)
    elif not tests:
        print_json(localization.to_json())
    localizer.save()
    if not tests:
        return 0
    from bugsieve.cli.fix import run_on_suspects

    return run_on_suspects(localization, tests, write, as_json)


def _show(suspects: Suspects) -> None:
    for note in suspects.notes:
        say(note, fg="yellow")
    for rank, suspect in enumerate(suspects.files, 1):
        say(f"{rank:>2}. {suspect.path}  {suspect.score:.0%}", bold=True)
        for reason in suspect.reasons:
            say(f"      {reason}")
        if suspect.methods:
            say(
                "      look at " + ", ".join(f"{m.name}:{m.line}" for m in suspect.methods[:_SHOWN_METHODS]),
                fg="cyan",
            )
    if suspects.similar:
        say()
        say("Similar earlier fixes", bold=True)
    for fix in suspects.similar:
        say(f"  {fix.commit[:7]} {fix.subject}")
