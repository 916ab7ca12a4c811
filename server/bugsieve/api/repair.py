"""Searches for a patch that passes the user's tests, from a file, a failing test or a report."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from bugsieve.api.proposals import method_result, proposal
from bugsieve.api.results import RepairResult
from bugsieve.api.suggest import chosen_methods, learner_errors, learners_for
from bugsieve.api.tests import Tests, require_trust, test_options
from bugsieve.cancelling import Progress
from bugsieve.errors import FastPathError, InputError
from bugsieve.execution.session import OpenSuite, open_suite
from bugsieve.execution.subjects import require_readable_literals, tests_of
from bugsieve.execution.suite import Suite, Target, whole_file
from bugsieve.java.loading import JavaFile, load_java
from bugsieve.java.paths import is_generated
from bugsieve.java.projects import build_root, class_name
from bugsieve.java.test_code import has_tests, is_test_code, test_name
from bugsieve.repair.filters.confidence import shipped_confidence
from bugsieve.repair.search.search import Search, SearchResult
from bugsieve.workspace.state import Workspace

if TYPE_CHECKING:
    from bugsieve.api.localize import Localization

_OTHER_METHOD = 0.1
"""How suspicious the rest of a file is, beside the method that the user points at."""
_UNLISTED_METHOD, _LEAST_SHARE = 0.15, 0.05
"""The same for a method that the report does not point at, and the least that a suspect's file counts."""


@dataclass(frozen=True)
class RepairRequest:
    folder: Path | None = None
    """Where the user stands, if not at the project's root. Without a file, it names the project."""
    file: Path | None = None
    """The code to change, or a test whose subject is to change."""
    line: int | None = None
    only_that_method: bool = False
    """True if the line confines the search to its method, and does not just mark the likeliest."""
    localization: "Localization | None" = None
    tests: Tests = field(default_factory=Tests)
    """If it names none, the tests are those of `file`, or the one on `line`."""
    top: int = 3


def test_classes(path: Path, workspace: Workspace) -> list[str]:
    """Returns the test classes that may show a bug of the file, the likeliest first."""
    require_trust(workspace)
    return tests_of(path, build_root(path), workspace)


def _tests_in(file: JavaFile | None, line: int | None) -> tuple[str, ...]:
    if not (file and has_tests(file.source)):
        raise InputError("the cursor is not in a JUnit test")
    method = file.source.method_on_line(line) if line else None
    return ((method and test_name(file.path, method)) or class_name(file.path, file.source),)


def _file_target(file: JavaFile, request: RepairRequest) -> tuple[Target, list[str]]:
    if request.only_that_method or request.line is None:
        methods, notes = chosen_methods(file, request.file or file.path, request.line)
        return Target(file, dict.fromkeys(methods, 1.0), request.line), notes
    pointed = file.source.method_on_line(request.line)
    target = whole_file(file, _OTHER_METHOD if pointed else 1)
    if pointed in target.methods:
        target.methods[pointed] = 1
    return target, []


def _suspect_targets(
    localization: "Localization", request: RepairRequest, workspace: Workspace
) -> tuple[list[Target], list[str]]:
    root, suspects, targets, notes = localization.root, localization.suspects.files, [], []
    for suspect in suspects:
        try:
            file = load_java(root / suspect.path, workspace)
            if is_generated(file.source.data) or is_test_code(file.path, file.source, root):
                continue
            if not request.tests.command:
                require_readable_literals(file)
        except InputError as error:
            notes.append(f"skipped {error}")
            continue
        target, ranks = (
            whole_file(file),
            {method.line: rank for rank, method in enumerate(suspect.methods, 1)},
        )
        weight = max(suspect.score / suspects[0].score, _LEAST_SHARE) ** 0.5
        for method in target.methods:
            target.methods[method] = weight * (
                1 / ranks[method.line] if method.line in ranks else _UNLISTED_METHOD
            )
        targets.append(target)
    return targets, notes


def _first_that_runs(
    opened: OpenSuite, search: Callable[[Suite], SearchResult], notes: list[str]
) -> SearchResult:
    """Searches on the fast path, or else through the build."""
    cause = "the tests end differently on the fast path"
    try:
        if opened.suite:
            return search(opened.suite)
    except FastPathError as error:
        if not opened.fallback:
            raise
        cause = f"on the fast path, {error}" if "fast path" not in str(error) else str(error)
    assert opened.fallback
    found = search(opened.fallback)
    notes.append(f"{opened.tool} ran the tests for each candidate, which is slow, since {cause}")
    return found


def repair(request: RepairRequest, workspace: Workspace, progress: Progress) -> RepairResult:
    """Test code is never changed. It raises ConfinementError if the tests cannot run confined."""
    require_trust(workspace)
    localization, tests = request.localization, request.tests
    file = load_java(request.file, workspace) if request.file else None
    inside = file.path if file else (request.folder or Path()).resolve() / "any"
    root = localization.root if localization else build_root(inside)
    test = file if file and is_test_code(file.path, file.source, root) else None
    tests = tests if tests.are_named else replace(tests, junit=_tests_in(test, request.line))
    targets, notes = _suspect_targets(localization, request, workspace) if localization else ([], [])
    if file and not test:
        own, own_notes = _file_target(file, request)
        targets, notes = [own, *(one for one in targets if one.path != file.path)], notes + own_notes
    learners = learners_for(root if localization else inside.parent, workspace)
    options = test_options(tests, root, request.folder or root, workspace.user_settings().budget, workspace)
    roam, report = bool(localization or test or not file), localization.report if localization else ""

    def search(suite: Suite) -> SearchResult:
        searching = Search(learners, shipped_confidence, suite, workspace.read, options.budget, progress)
        return searching.run(opened.targets, request.top, report)

    with open_suite(options, targets, test, roam, workspace, progress, report) as opened:
        found = _first_that_runs(opened, search, notes)
    methods = [
        method_result(target.path, method, fixes, trace, workspace.read)
        for target, method, fixes, trace in found.methods
        if trace or not roam
    ]
    return RepairResult(
        methods,
        found.summary,
        [*notes, *(f"skipped {one}" for one in opened.skipped), *learner_errors(methods)],
        opened.failures or found.failures,
        found.lines,
        [
            (target.path, proposal(target.path, method, fix, workspace.read))
            for target, method, fix in found.near_misses
        ],
    )
