"""From what the user said about their tests to a suite that is ready to run, with nothing left behind."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from bugsieve.cancelling import Progress
from bugsieve.errors import InputError
from bugsieve.execution.builds import built_classpath, with_launcher
from bugsieve.execution.command import CommandSuite
from bugsieve.execution.junit import JUnitSuite
from bugsieve.execution.runner import Runner
from bugsieve.execution.scratch import Scratch, scratch_copy
from bugsieve.execution.stale_classes import recompile_stale
from bugsieve.execution.subjects import Subjects, require_readable_literals
from bugsieve.execution.suite import Suite, Target
from bugsieve.java.jvm.process import EndedError, helper_classes
from bugsieve.java.loading import JavaFile, load_java
from bugsieve.java.projects import class_name, is_module, read_classpath
from bugsieve.workspace.state import Workspace


@dataclass(frozen=True)
class SuiteOptions:
    root: Path
    """What is copied."""
    folder: Path
    """Where the user stands: the command runs there, and the classpath is relative to it."""
    budget: float
    command: str = ""
    junit: tuple[str, ...] = ()
    """Classes, each perhaps with `#` and the method that has to be mended."""
    classpath: str = ""
    is_confined: bool = True


class OpenSuite(NamedTuple):
    suite: Suite
    targets: list[Target]
    skipped: list[str]
    """The files that could not be read. It grows while the suite looks for more targets."""


def _resolve(name: str, subjects: Subjects, workspace: Workspace) -> tuple[str, JavaFile | None]:
    """Returns a test's full name and its source. A simple name will do, if its source is in the project."""
    simple, mark, method = name.partition("#")
    if not (path := subjects.source_of(simple)):
        return name, None
    file = load_java(path, workspace)
    if "." not in simple:
        outer, dollar, inner = simple.partition("$")
        simple = class_name(path.with_stem(outer), file.source) + dollar + inner
    return simple + mark + method, file


def _runner(
    options: SuiteOptions,
    classes: Sequence[str],
    near: Sequence[Path],
    scratch: Scratch,
    workspace: Workspace,
    progress: Progress,
) -> Runner:
    """The module is the one around the first of the files `near`."""
    folders = near[0].parents if near else ()
    module = next((one for one in folders if is_module(one) and one.is_relative_to(options.root)), None)
    recompiled = None
    if options.classpath:
        progress("Compiling what has changed", 0, 0)
        given = read_classpath(options.classpath, options.folder)
        classpath, recompiled = (
            list(map(scratch.inside, given)),
            recompile_stale(given, near, scratch, workspace),
        )
    elif module:
        progress("Building, to learn the classpath", 0, 0)
        classpath = built_classpath(scratch.inside(module), scratch)
    else:
        raise InputError(f"{options.root} has no Maven or Gradle build of these tests; give the classpath")
    scratch.checkpoint()
    here = module or (options.folder if options.folder.is_relative_to(options.root) else options.root)
    return Runner(classes, with_launcher(classpath), scratch, scratch.inside(here), recompiled)


@contextmanager
def open_suite(
    options: SuiteOptions,
    targets: list[Target],
    test: JavaFile | None,
    roam: bool,
    workspace: Workspace,
    progress: Progress,
) -> Iterator[OpenSuite]:
    """With `roam`, the failing tests lead to more files than `targets`, and so does the `test` file."""
    if options.junit:
        helper_classes()  # says at once if there is no JDK
    progress("Copying the project", 0, 0)
    with scratch_copy(options.root, workspace.unsaved(), options.is_confined) as scratch:
        subjects = Subjects(options.root, scratch.java_files, workspace)
        subjects.take(targets)
        resolved = dict(_resolve(name, subjects, workspace) for name in options.junit)
        sources = list(dict.fromkeys(filter(None, resolved.values())))
        if roam:
            tests = filter(None, [*sources, test])
            targets = [*targets, *(target for file in tests for target in subjects.named_by(file))]
        if not options.junit:
            traced = subjects.in_traces if roam else None
            suite = CommandSuite(options.command, scratch, options.folder, options.budget, traced)
            yield OpenSuite(suite, targets, subjects.skipped)
            return
        for target in targets:
            require_readable_literals(target.file)
        classes = list(dict.fromkeys(name.partition("#")[0] for name in resolved))
        near = [file.path for file in (*sources, *(target.file for target in targets))]
        methods, more = [name for name in resolved if "#" in name], subjects.used_by if roam else None
        try:
            with closing(_runner(options, classes, near, scratch, workspace, progress)) as runner:
                junit = JUnitSuite(
                    runner, workspace.read, options.budget, methods, more, sources, options.is_confined
                )
                yield OpenSuite(junit, targets, subjects.skipped)
        except EndedError as error:
            raise InputError(f"the JVM failed: {error}") from None
