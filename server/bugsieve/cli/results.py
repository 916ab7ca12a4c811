"""Prints findings and fixes as diffs."""

import re
from collections.abc import Sequence
from difflib import unified_diff

from bugsieve.api.results import MethodResult, Proposal
from bugsieve.cli.terminal import say

_COLOURS = {"+": "green", "-": "red"}


def _show_diff(fix: Proposal) -> None:
    old, new = (re.split(r"\r\n?|\n", text) for text in (fix.before, fix.after))
    for line in list(unified_diff(old, new, lineterm="", n=1))[3:]:
        say("  ..." if line.startswith("@@") else f"  {line}", fg=_COLOURS.get(line[0]))


def show_findings(method: MethodResult) -> None:
    for finding in method.findings:
        say(f"{method.path}:{finding.line}: {finding.reason} [{finding.rule}]", bold=True)
        if finding.fix:
            _show_diff(finding.fix)


def show_fixes(methods: Sequence[MethodResult]) -> None:
    for method in (one for one in methods if one.trace):
        verdicts = ", ".join(f"{stage.learner} {stage.verdict}" for stage in method.trace)
        say(f"{method.name}, line {method.line}: {verdicts}", fg="cyan")
        for fix in method.fixes:
            is_finding = fix.rule and not fix.is_tested
            said = (
                f"{fix.reason} [{fix.basis}]" if is_finding else f"{fix.title} [{fix.learner}, {fix.basis}]"
            )
            caveat = f"{fix.caveat}: " if fix.caveat else ""
            say(f"{method.path}:{fix.line}: {caveat}{said} (id {fix.id})", bold=fix.is_accepted)
            _show_diff(fix)
        say()
