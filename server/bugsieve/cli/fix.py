"""`bugsieve fix`."""

import os
from pathlib import Path

from bugsieve.cli.inputs import read_bytes
from bugsieve.cli.outcomes import reported, show_fixes, to_json
from bugsieve.cli.terminal import ProgressLine, complain, print_json, say
from bugsieve.errors import InputError
from bugsieve.folders import write_whole
from bugsieve.java.edits import apply
from bugsieve.java.source import MAX_SOURCE_BYTES, Method, Source
from bugsieve.repair.outcomes import Outcome, Verdict
from bugsieve.repair.repairer import Repairer
from bugsieve.settings import project_root, read_settings


def run(path: Path, line: int | None, top: int, write: bool, as_json: bool) -> int:
    methods = _methods(path, line)
    cascade = Repairer(read_settings(project_root(path.resolve().parent))).asked
    outcomes = []
    with ProgressLine() as progress:
        for done, method in enumerate(methods):
            progress("Methods", done, len(methods))
            outcomes.append((method, cascade.run(method, top, line)))
    for error in dict.fromkeys(
        stage.error for _, outcome in outcomes for stage in outcome.trace if stage.error
    ):
        complain(error)
    results = [reported(path, method, outcome) for method, outcome in outcomes]
    if as_json:
        print_json({"methods": list(map(to_json, results))})
    for one in results if not as_json else ():
        say(
            f"{one.name}, line {one.line}: "
            + ", ".join(f"{s.learner} {s.verdict}" for s in one.outcome.trace),
            fg="cyan",
        )
        show_fixes(one)
        say()
    return _apply(path, outcomes) if write else 0


def _methods(path: Path, line: int | None) -> list[Method]:
    data = read_bytes(path, MAX_SOURCE_BYTES)
    try:
        source = Source(data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if line is not None:
        if (method := source.method_on_line(line)) is None:
            raise InputError(f"{path}: no method holds line {line}")
        return [method]
    if not source.methods:
        complain(f"{path} has no Java method")
    for method in source.methods:
        if method.broken:
            complain(f"skipped {method.name} on line {method.line}, which cannot be parsed")
    return [method for method in source.methods if not method.broken]


def _apply(path: Path, outcomes: list[tuple[Method, Outcome]]) -> int:
    accepted = [
        (m, fix) for m, outcome in outcomes for fix in outcome.fixes if fix.verdict == Verdict.ACCEPTED
    ]
    if not accepted:
        complain("no fix was accepted, so the file is unchanged")
        return 1
    method, fix = max(accepted, key=lambda pair: pair[1].confidence)
    if path.read_bytes() != method.source.data:
        complain(f"{path} changed in the meantime, so no fix was applied")
        return 1
    if not os.access(path, os.W_OK):
        raise InputError(f"{path}: read-only")
    write_whole(path, apply(method.source.data, [edit.moved(method.start) for edit in fix.edits]))
    complain(f"applied to {method.name}: {fix.title}")
    return 0
