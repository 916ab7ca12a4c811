"""Suggests fixes without tests."""

from collections.abc import Iterator
from pathlib import Path

from bugsieve.api.document import Document, MethodInfo
from bugsieve.api.proposals import method_result
from bugsieve.api.results import MethodResult, RepairResult
from bugsieve.cancelling import Progress
from bugsieve.errors import InputError
from bugsieve.java.loading import JavaFile, load_java
from bugsieve.java.source import Method
from bugsieve.repair.candidates import hint_of
from bugsieve.repair.cascade import Cascade
from bugsieve.repair.filters.compiler import compiler_filter
from bugsieve.repair.filters.confidence import shipped_confidence
from bugsieve.repair.findings import inspector_for
from bugsieve.repair.learner import Context, Learner, Setup
from bugsieve.repair.protection import protection_of
from bugsieve.repair.registry import choose_learners
from bugsieve.workspace.state import Workspace


def learners_for(folder: Path | None, workspace: Workspace) -> list[Learner]:
    """They are made anew each time, since learners come and go while a server runs."""
    return choose_learners(Setup(workspace.settings(folder), workspace.user_settings()))


def build_cascade(path: Path, workspace: Workspace) -> Cascade:
    learners = learners_for(path.parent if path.is_absolute() else None, workspace)
    return Cascade(learners, shipped_confidence, compiler_filter(path, workspace))


def chosen_methods(file: JavaFile, shown: Path, line: int | None) -> tuple[list[Method], list[str]]:
    """Returns the method that holds the line, or else all that can be parsed, and notes on the others."""
    if line is not None:
        if (method := file.source.method_on_line(line)) is None:
            raise InputError(f"{shown}: no method holds line {line}")
        if method.broken:
            raise InputError(f"{method.name} on line {method.line} cannot be parsed")
        return [method], []
    methods = file.source.methods
    notes = [
        f"skipped {one.name} on line {one.line}, which cannot be parsed" for one in methods if one.broken
    ]
    if not (methods or file.source.initializers):
        notes.append(f"{shown} has no Java method")
    return [one for one in methods if not one.broken], notes


def learner_errors(methods: list[MethodResult]) -> list[str]:
    return list(dict.fromkeys(stage.error for one in methods for stage in one.trace if stage.error))


def _in_initializers(
    file: JavaFile, line: int | None, top: int, workspace: Workspace
) -> Iterator[MethodResult]:
    """Only the rules read the code outside methods, since the other learners have learned from methods."""
    source, inspector = file.source, inspector_for(workspace.settings(file.path.parent).disabled_rules)
    for one in source.initializers:
        is_asked = line is None or (
            source.line_of(one.start) <= line <= source.line_of(one.end) and not source.method_on_line(line)
        )
        if is_asked and inspector.has_findings(one):
            cascade = inspector.cascade(compiler_filter(file.path, workspace))
            outcome = cascade.run(Context(one, None, file.path), top, protection_of(file.path, one))
            yield method_result(file.path, one, outcome.fixes, outcome.trace, workspace.read)


def suggest(path: Path, line: int | None, top: int, workspace: Workspace, progress: Progress) -> RepairResult:
    """Asks about each method of the file, or about the one that holds the line, which is then a hint."""
    file = load_java(path, workspace)
    cascade, results = build_cascade(file.path, workspace), list(_in_initializers(file, line, top, workspace))
    methods, notes = chosen_methods(file, path, line) if line is None or not results else ([], [])
    for done, method in enumerate(methods):
        progress("Methods", done, len(methods))
        context = Context(method, hint_of(method, line), file.path)
        outcome = cascade.run(context, top, protection_of(file.path, method))
        results.append(method_result(file.path, method, outcome.fixes, outcome.trace, workspace.read))
    return RepairResult(results, notes=notes + learner_errors(results))


def suggest_in_stages(
    document: Document, asked: MethodInfo, line: int, top: int, workspace: Workspace
) -> Iterator[MethodResult]:
    """Yields the fixes so far for one method of an open file, after each learner."""
    path, method = document.path, next(one for one in document.source.methods if one.start == asked.start)
    context = Context(method, hint_of(method, line), path)
    for outcome in build_cascade(path, workspace).stages(context, top, protection_of(path, method)):
        yield method_result(path, method, outcome.fixes, outcome.trace, document.reader(workspace))
