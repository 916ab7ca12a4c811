"""From what the user said about their tests to a suite that is ready to run, with nothing left behind."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bugsieve.cancelling import Progress
from bugsieve.errors import InputError
from bugsieve.execution.baseline import NamedTests, named_tests
from bugsieve.execution.build_suite import BuildSuite
from bugsieve.execution.builds.layout import Scope, scope_of, with_dependents, with_submodules
from bugsieve.execution.builds.reports import failing_in
from bugsieve.execution.command import CommandSuite
from bugsieve.execution.discovery import Failing, failing_tests
from bugsieve.execution.junit import JUnitSuite
from bugsieve.execution.module_tests import ModuleTests
from bugsieve.execution.project_tests import ProjectTests, TestOptions, open_tests
from bugsieve.execution.scratch import Scratch, scratch_copy
from bugsieve.execution.subjects import Subjects, require_readable_literals
from bugsieve.execution.suite import Failure, Suite, Target
from bugsieve.java.jvm.process import EndedError, helper_classes
from bugsieve.java.loading import JavaFile
from bugsieve.workspace.state import Workspace

_MOST_CLASSES, _MOST_MS = 4, 1500
"""Of many failing classes, only so many judge each candidate. The others judge those that pass."""


class OpenSuite(NamedTuple):
    suite: Suite | None
    """None if it is known that only the fallback will do."""
    fallback: Suite | None
    """The build, for tests that the fast path cannot run."""
    targets: list[Target]
    skipped: list[str]
    """The files that could not be read. It grows while the suite looks for more targets."""
    tool: str = ""
    failures: Sequence[Failure] = ()
    """All that a run of the tests has found. The suite may judge candidates by fewer."""


def _reported(report: str, subjects: Subjects) -> list[str]:
    """Returns the failing tests of a log or of JUnit's XML that the project has."""
    names = []
    for test in failing_in(report):
        name, file = subjects.resolve(test.holder)
        if file and subjects.is_test_code(file):
            is_known = any(method.name == test.method for method in file.source.methods)
            names.append(f"{name}#{test.method}" if is_known else name)
    with_method = {name.partition("#")[0] for name in names if "#" in name}
    return [name for name in dict.fromkeys(names) if name not in with_method]


def _scope(
    options: TestOptions, tests: Sequence[Path], own: Sequence[Path], scratch: Scratch
) -> Scope | None:
    """`own` are the files that the user asked to change."""
    root, files = options.root, scratch.java_files
    if options.junit or tests:
        return scope_of(tests or [*own, options.here][:1], root)
    if own and (scope := scope_of(own[:1], root)) and not options.here.is_relative_to(scope.modules[0]):
        return with_dependents(scope, files, root)
    below = (path for path in sorted(files) if path.is_relative_to(options.here))
    scope = scope_of([options.here], root) or scope_of(below, root)
    return scope and with_submodules(scope, files, root)


class _Chosen(NamedTuple):
    """The tests that a search starts from."""

    module: ModuleTests
    named: NamedTests
    scores: Mapping[str, float] = {}
    """How suspicious each class is, where all the tests have run."""
    failures: Sequence[Failure] = ()


def _class_scores(found: Failing) -> dict[str, float]:
    """Returns each class's Ochiai score, by the failing and the passing test classes that loaded it."""
    failed, passed, records = Counter[str](), Counter[str](), found.module.records
    for name in found.module.classes():
        if (record := records.get(name)) and record.outcomes:
            (failed if name in found.classes else passed).update(record.loaded)
    return {
        name: count / (len(found.classes) * (count + passed[name])) ** 0.5 for name, count in failed.items()
    }


def _discovered(found: Failing) -> _Chosen:
    fast = [name for name in found.classes if name not in found.by_build]
    quickest, ms = list[str](), 0
    for name in (fast or list(found.classes))[:_MOST_CLASSES]:
        ms += record.ms if (record := found.module.records.get(name)) else _MOST_MS
        if not quickest or ms <= _MOST_MS:
            quickest.append(name)
    failures = [Failure(*pair) for one in found.classes.values() for pair in one.failing.items()]
    return _Chosen(
        found.module, NamedTests(quickest, [], frozenset(found.classes)), _class_scores(found), failures
    )


def _named(names: Sequence[str], is_reported: bool, modules: list[ModuleTests]) -> _Chosen:
    classes, methods, _ = named_tests(names)
    holders = [module for module in modules if module.has_class(classes[0])] or modules
    module = next((one for one in holders if one.accepts(classes[0])), holders[0])
    if not is_reported:
        return _Chosen(module, NamedTests(classes, methods))
    own = [classes[0], *filter(module.has_class, classes[1:])]
    return _Chosen(module, NamedTests(own[:_MOST_CLASSES], methods, frozenset(classes)))


def _suites(
    project: ProjectTests,
    chosen: _Chosen,
    sources: list[JavaFile],
    subjects: Subjects | None,
    options: TestOptions,
) -> tuple[Suite | None, Suite | None]:
    """Returns the fast path and the build, as far as each can serve. With `subjects` they may add targets."""
    module, named, scores, _ = chosen
    loaded, traced = (partial(subjects.used_by, scores), subjects.in_traces) if subjects else (None, None)
    fast = JUnitSuite(module, project.using, named, options.budget, loaded, sources, options.is_confined)
    slow = (
        BuildSuite(module, project.using, named, options.budget, traced) if project.copy.build.tool else None
    )
    return None if any(map(module.disagrees, named.classes)) else fast, slow


@contextmanager
def open_suite(
    options: TestOptions,
    targets: list[Target],
    test: JavaFile | None,
    roam: bool,
    workspace: Workspace,
    progress: Progress,
    report: str = "",
) -> Iterator[OpenSuite]:
    """With `roam`, the failing tests lead to more files than `targets`, and so does the `test` file."""
    if not options.command:
        helper_classes()  # says at once if there is no JDK
        for target in targets:
            require_readable_literals(target.file)
    progress("Copying the project", 0, 0)
    with scratch_copy(
        options.root, workspace.unsaved(), options.is_confined, not options.uses_build
    ) as scratch:
        subjects = Subjects(options.root, scratch.java_files, workspace, options.here)
        subjects.take(targets)
        if options.command:
            targets = [*targets, *(subjects.named_by(test) if roam and test else ())]
            traced = subjects.in_traces if roam else None
            suite = CommandSuite(options.command, scratch, options.here, options.budget, traced)
            yield OpenSuite(suite, None, targets, subjects.skipped)
            return
        names = _reported(report, subjects) if options.failing else options.junit
        resolved = dict(map(subjects.resolve, names))
        tests, own = [file.path for file in resolved.values() if file], [one.path for one in targets]
        scope = _scope(options, tests, [] if report else [*own, *([test.path] if test else ())], scratch)
        try:
            with closing(open_tests(options, scope, [*tests, *own], scratch, workspace, progress)) as project:
                modules = project.within(scope.modules if scope else [options.here])
                if resolved:
                    chosen = _named(list(resolved), options.failing, modules)
                else:
                    chosen = _discovered(failing_tests(modules, options.budget, progress))
                sources = list(filter(None, (subjects.resolve(name)[1] for name in chosen.named.classes)))
                for file in filter(None, [*sources, test]) if roam else ():
                    targets = [*targets, *subjects.named_by(file)]
                fast, slow = _suites(project, chosen, sources, subjects if roam else None, options)
                yield OpenSuite(
                    fast, slow, targets, subjects.skipped, project.copy.build.tool, chosen.failures
                )
        except EndedError as error:
            raise InputError(f"the JVM failed: {error}") from None
