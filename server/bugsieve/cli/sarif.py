"""Findings as SARIF 2.1.0, for code scanning."""

import os
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bugsieve.api import Workspace
from bugsieve.api.apply import FileEdits, byte_edits
from bugsieve.api.check import CheckResult
from bugsieve.api.results import LocatedFinding

_ESCAPES = str.maketrans({"[": r"\[", "]": r"\]", "\\": "\\\\", "{": "{{", "}": "}}"})
"""In a message, brackets would start a link and braces a placeholder."""


def _artifact(path: Path) -> dict[str, str]:
    """The path is relative to where the command runs, if it is below that."""
    whole, here = Path(os.path.abspath(path)), Path.cwd()
    inside = whole.is_relative_to(here)
    return {"uri": quote(os.fsencode(whole.relative_to(here).as_posix())) if inside else whole.as_uri()}


def _change(artifact: dict[str, str], file: FileEdits) -> dict[str, Any]:
    replacements = [
        {
            "deletedRegion": {"byteOffset": start, "byteLength": end - start},
            "insertedContent": {"text": data.decode()},
        }
        for start, end, data in file.edits
    ]
    return {"artifactLocation": artifact, "replacements": replacements}


def _result(path: Path, finding: LocatedFinding, workspace: Workspace) -> dict[str, Any]:
    artifact = _artifact(path)
    place = {"artifactLocation": artifact, "region": {"startLine": finding.line}}
    result: dict[str, Any] = {
        "ruleId": finding.rule,
        "level": "warning",
        "message": {"text": finding.reason.translate(_ESCAPES)},
        "locations": [{"physicalLocation": place}],
    }
    if fix := finding.fix:
        changes = [_change(artifact, file) for file in byte_edits(fix.patch, workspace)]
        result["fixes"] = [
            {"description": {"text": fix.title.translate(_ESCAPES)}, "artifactChanges": changes}
        ]
    return result


def to_sarif(checked: CheckResult, workspace: Workspace) -> dict[str, Any]:
    results = [_result(one.path, finding, workspace) for one in checked.methods for finding in one.findings]
    rules = [{"id": name} for name in sorted({result["ruleId"] for result in results})]
    notes = [
        {"level": "note", "message": {"text": f"skipped {note}".translate(_ESCAPES)}}
        for note in checked.skipped
    ]
    run = {
        "tool": {"driver": {"name": "bugsieve", "version": version("bugsieve"), "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": results,
    }
    return {"version": "2.1.0", "runs": [run]}
