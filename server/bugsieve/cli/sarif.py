"""Findings as SARIF 2.1.0, for code scanning."""

import os
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bugsieve.cli.outcomes import Reported
from bugsieve.repair.outcomes import Fix
from bugsieve.workspace.decoding import to_text

_ESCAPES = str.maketrans({"[": r"\[", "]": r"\]", "\\": "\\\\", "{": "{{", "}": "}}"})
"""In a message, brackets would start a link and braces a placeholder."""


def _artifact(path: Path) -> dict[str, str]:
    """Relative to where the command runs, if it is below that."""
    whole, here = Path(os.path.abspath(path)), Path.cwd()
    inside = whole.is_relative_to(here)
    return {"uri": quote(os.fsencode(whole.relative_to(here).as_posix())) if inside else whole.as_uri()}


def _result(one: Reported, fix: Fix, line: int) -> dict[str, Any]:
    artifact = _artifact(one.path)
    replacements = [
        {
            "deletedRegion": {"byteOffset": one.start + start, "byteLength": end - start},
            "insertedContent": {"text": to_text(data)},
        }
        for start, end, data in fix.edits
    ]
    change = {"artifactLocation": artifact, "replacements": replacements}
    return {
        "ruleId": fix.rule,
        "level": "warning",
        "message": {"text": fix.reason.translate(_ESCAPES)},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": line}}}],
        "fixes": [{"description": {"text": fix.title.translate(_ESCAPES)}, "artifactChanges": [change]}],
    }


def to_sarif(findings: Sequence[Reported], skipped: Sequence[str]) -> dict[str, Any]:
    results = [
        _result(one, *pair) for one in findings for pair in zip(one.outcome.fixes, one.lines, strict=True)
    ]
    rules = [{"id": name} for name in sorted({result["ruleId"] for result in results})]
    notes = [
        {"level": "note", "message": {"text": f"skipped {note}".translate(_ESCAPES)}} for note in skipped
    ]
    run = {
        "tool": {"driver": {"name": "bugsieve", "version": version("bugsieve"), "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": results,
    }
    return {"version": "2.1.0", "runs": [run]}
