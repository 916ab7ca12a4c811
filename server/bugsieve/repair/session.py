"""From what the user gave about their tests to a finished search, with nothing left behind."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from bugsieve.cancelling import Progress
from bugsieve.errors import InputError
from bugsieve.execution.builds import built_classpath, with_launcher
from bugsieve.execution.command import CommandSuite
from bugsieve.execution.junit import JUnitSuite
from bugsieve.execution.runner import Runner
from bugsieve.execution.scratch import Scratch, scratch_copy
from bugsieve.execution.subjects import Subjects
from bugsieve.execution.suite import Suite, Target
from bugsieve.java.jvm.process import EndedError, helper_classes
from bugsieve.java.projects import class_name, is_module, read_classpath
from bugsieve.repair.cascade import Cascade
from bugsieve.repair.search import Search, Searched


@dataclass(frozen=True)
class Tests:
    root: Path
    """What is copied."""
    folder: Path
    """Where the user stands: the command runs there, and the classpath is relative to it."""
    budget: float
    command: str = ""
    junit: tuple[str, ...] = ()
    """Classes, each perhaps with `#` and the method that has to be mended."""
    classpath: str = ""
    unsaved: Mapping[Path, bytes] = field(default_factory=dict)


def _qualified(name: str, subjects: Subjects) -> tuple[str, Path | None]:
    """A simple name will do, if its source is in the project."""
    simple, mark, method = name.partition("#")
    if (path := subjects.source_of(simple)) and "." not in simple:
        outer, dollar, inner = simple.partition("$")
        simple = class_name(path.with_stem(outer), subjects.read(path)) + dollar + inner
    return simple + mark + method, path


@contextmanager
def _junit(
    tests: Tests, scratch: Scratch, targets: list[Target], roam: bool, progress: Progress
) -> Iterator[Suite]:
    subjects = Subjects(scratch)
    names, sources = zip(*(_qualified(name, subjects) for name in tests.junit), strict=True)
    source = next(filter(None, sources), None)
    folders = (source or targets[0].path).parents if source or targets else ()
    module = next((one for one in folders if is_module(one) and one.is_relative_to(tests.root)), None)
    if tests.classpath:
        classpath = list(map(scratch.inside, read_classpath(tests.classpath, tests.folder)))
    elif module:
        progress("Building, to learn the classpath", 0, 0)
        classpath = built_classpath(scratch.inside(module), scratch)
    else:
        raise InputError(f"{tests.root} has no Maven or Gradle build of these tests; give the classpath")
    subjects.take(targets)
    if roam:
        targets += [target for path in filter(None, sources) for target in subjects.named_by(path)]
    here = module or (tests.folder if tests.folder.is_relative_to(tests.root) else tests.root)
    classes = list(dict.fromkeys(name.partition("#")[0] for name in names))
    runner = Runner(classes, with_launcher(classpath), scratch, scratch.inside(here))
    try:
        yield JUnitSuite(
            runner, [name for name in names if "#" in name], subjects.used_by if roam else None, tests.budget
        )
    finally:
        runner.close()


def find_fix(
    tests: Tests, targets: list[Target], cascade: Cascade, wanted: int, progress: Progress, roam: bool = False
) -> Searched:
    """With `roam`, JUnit's failing tests lead to more files than `targets`."""
    if tests.junit:
        helper_classes()  # says at once if there is no JDK
    progress("Copying the project", 0, 0)
    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_copy(tests.root, tests.unsaved))
        suite = (
            stack.enter_context(_junit(tests, scratch, targets, roam, progress))
            if tests.junit
            else CommandSuite(tests.command, scratch, tests.folder, tests.budget)
        )
        try:
            return Search(cascade, suite, tests.budget, progress).run(targets, wanted)
        except EndedError as error:
            raise InputError(f"the JVM failed: {error}") from None
