"""Prints the cascade's outcome for a method, as diffs or as JSON."""

import re
from difflib import unified_diff
from pathlib import Path
from typing import Any, NamedTuple

from bugsieve.cli.terminal import say
from bugsieve.java.source import Method
from bugsieve.repair.outcomes import Fix, Outcome, Verdict
from bugsieve.workspace.decoding import to_text

_COLOURS = {"+": "green", "-": "red"}


class Reported(NamedTuple):
    """Plain data, which a worker process can hand back."""

    path: Path
    name: str
    line: int
    outcome: Outcome
    lines: list[int]
    """Of each fix."""
    start: int
    lead: bytes
    data: bytes


def reported(path: Path, method: Method, outcome: Outcome) -> Reported:
    source = method.source
    lines = [source.line_of(method.start + fix.span[0]) for fix in outcome.fixes]
    return Reported(
        path, method.name, method.line, outcome, lines, method.start, method.lead[-80:], method.data
    )


def to_json(one: Reported) -> dict[str, Any]:
    fixes = [
        {
            **{name: getattr(fix, name) for name in ("title", "learner", "verdict", "reason", "rule")},
            "confidence": round(fix.confidence, 4),
            "line": line,
            "fixed": to_text(fix.fixed),
        }
        for fix, line in zip(one.outcome.fixes, one.lines, strict=True)
    ]
    trace = [
        {"learner": s.learner, "verdict": s.verdict, "reason": s.reason, "ms": round(s.ms, 1)}
        for s in one.outcome.trace
    ]
    return {"path": str(one.path), "name": one.name, "line": one.line, "fixes": fixes, "trace": trace}


def show_fixes(one: Reported) -> None:
    for fix, line in zip(one.outcome.fixes, one.lines, strict=True):
        guess = "" if fix.verdict == Verdict.ACCEPTED else "guess: "
        source = fix.basis if fix.rule and not fix.is_tested else f"{fix.learner}, {fix.basis}"
        said = fix.reason if fix.rule and not fix.is_tested else fix.title
        say(f"{one.path}:{line}: {guess}{said} [{source}]", bold=not guess)
        _show_diff(one, fix)


def _show_diff(one: Reported, fix: Fix) -> None:
    old, new = (re.split(r"\r\n?|\n", to_text(one.lead + data)) for data in (one.data, fix.fixed))
    for line in list(unified_diff(old, new, lineterm="", n=1))[3:]:
        say("  ..." if line.startswith("@@") else f"  {line}", fg=_COLOURS.get(line[0]))
