"""The fixes for some methods: shown, or the best one written."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bugsieve.cli.outcomes import reported, show_fixes, to_json
from bugsieve.cli.terminal import complain, say
from bugsieve.errors import InputError
from bugsieve.java.edits import apply
from bugsieve.java.source import Method
from bugsieve.repair.outcomes import Outcome, Verdict
from bugsieve.workspace.folders import write_whole


class Result(NamedTuple):
    path: Path
    method: Method
    outcome: Outcome


def as_rows(results: Sequence[Result]) -> list[dict[str, Any]]:
    return [to_json(reported(*one)) for one in results]


def show_results(results: Sequence[Result]) -> None:
    for one in (reported(*result) for result in results if result.outcome.trace):
        verdicts = ", ".join(f"{stage.learner} {stage.verdict}" for stage in one.outcome.trace)
        say(f"{one.name}, line {one.line}: {verdicts}", fg="cyan")
        show_fixes(one)
        say()


def apply_best(results: Sequence[Result]) -> int:
    """A search with tests has already put its best first."""
    accepted = [(one, fix) for one in results for fix in one.outcome.fixes if fix.verdict == Verdict.ACCEPTED]
    if not accepted:
        complain("no fix was accepted, so nothing was changed")
        return 1
    (path, method, _), fix = max(accepted, key=lambda pair: pair[1].is_tested or pair[1].confidence)
    if path.read_bytes() != method.source.data:
        complain(f"{path} changed in the meantime, so no fix was applied")
        return 1
    if not os.access(path, os.W_OK):
        raise InputError(f"{path}: read-only")
    write_whole(path, apply(method.source.data, [edit.moved(method.start) for edit in fix.edits]))
    complain(f"applied to {method.name}: {fix.title}")
    return 0
