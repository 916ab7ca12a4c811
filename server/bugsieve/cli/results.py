"""Prints findings and fixes as diffs, and failing tests."""

import re
from collections.abc import Mapping, Sequence
from difflib import unified_diff
from pathlib import Path

from bugsieve.api.results import MethodResult, Proposal, RepairResult
from bugsieve.cli.terminal import say

_COLOURS = {"+": "green", "-": "red"}
_MOST_TESTS, _MOST_LINES = 10, 3


def _show_diff(fix: Proposal) -> None:
    old, new = (re.split(r"\r\n?|\n", text) for text in (fix.before, fix.after))
    for line in list(unified_diff(old, new, lineterm="", n=1))[3:]:
        say("  ..." if line.startswith("@@") else f"  {line}", fg=_COLOURS.get(line[0]))


def show_findings(method: MethodResult) -> None:
    for finding in method.findings:
        say(f"{method.path}:{finding.line}: {finding.reason} [{finding.rule}]", bold=True)
        if finding.fix:
            _show_diff(finding.fix)


def _show_fix(path: Path, fix: Proposal) -> None:
    is_finding = fix.rule and not fix.is_tested
    said = f"{fix.reason} [{fix.basis}]" if is_finding else f"{fix.title} [{fix.learner}, {fix.basis}]"
    caveat = f"{fix.caveat}: " if fix.caveat else ""
    say(f"{path}:{fix.line}: {caveat}{said} (id {fix.id})", bold=fix.is_accepted)
    _show_diff(fix)


def show_fixes(methods: Sequence[MethodResult]) -> None:
    for method in (one for one in methods if one.trace):
        verdicts = ", ".join(f"{stage.learner} {stage.verdict}" for stage in method.trace)
        say(f"{method.name}, line {method.line}: {verdicts}", fg="cyan")
        for fix in method.fixes:
            _show_fix(method.path, fix)
        say()


def show_failures(heading: str, messages: Mapping[str, str], colour: str) -> None:
    """Takes each test's message. Of a long one it shows the lines that are likeliest to name the cause."""
    if messages:
        say(heading, bold=True)
    for test, message in list(messages.items())[:_MOST_TESTS]:
        lines = [line for line in message.strip().splitlines() if not line.lstrip().startswith("at ")]
        say(f"  {test.rstrip('#') or 'the test command'}", fg=colour)
        for line in lines[:_MOST_LINES] if test else lines[-2 * _MOST_LINES :]:
            say(f"    {line}")
    if len(messages) > _MOST_TESTS:
        say(f"  and {len(messages) - _MOST_TESTS:,} more")


def show_leads(result: RepairResult) -> None:
    """Shows what a search has learned, if nothing passes."""
    if result.patches:
        return
    show_failures("Failing", dict(result.failures), "red")
    if result.lines:
        say("Most suspicious lines", bold=True)
    for one in result.lines:
        say(f"  {one.path}:{one.line}: {one.text}")
    for path, patch in result.near_misses:
        _show_fix(path, patch)
