"""Opens a project for tests: its copy, its build and its modules."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from bugsieve.cancelling import Progress
from bugsieve.errors import InputError
from bugsieve.execution.builds.layout import Scope
from bugsieve.execution.builds.model import TestTask
from bugsieve.execution.built_copy import BuiltCopy, built_by_tool, on_classpath
from bugsieve.execution.module_tests import ModuleTests
from bugsieve.execution.scratch import Scratch
from bugsieve.workspace.state import Workspace


@dataclass(frozen=True)
class TestOptions:
    """What the user said about their tests."""

    root: Path
    """What is copied."""
    folder: Path
    """Where the user stands: the command runs there."""
    budget: float
    command: str = ""
    junit: tuple[str, ...] = ()
    """Classes, each perhaps with `#` and the method that has to be mended."""
    classpath: tuple[Path, ...] | None = None
    is_confined: bool = True
    failing: bool = False
    """True if the tests to mend are all that fail."""

    @property
    def uses_build(self) -> bool:
        return not (self.command or self.classpath)

    @property
    def here(self) -> Path:
        return self.folder if self.folder.is_relative_to(self.root) else self.root


class ProjectTests:
    def __init__(self, copy: BuiltCopy) -> None:
        self.copy = copy
        self._modules: dict[TestTask, ModuleTests] = {}

    def module(self, task: TestTask) -> ModuleTests:
        if task not in self._modules:
            self._modules[task] = ModuleTests(self.copy, task)
        return self._modules[task]

    def all(self) -> list[ModuleTests]:
        return list(map(self.module, self.copy.build.tasks))

    def using(self, sources: Collection[Path]) -> list[ModuleTests]:
        """Returns the modules whose tests have these files' classes on their classpath."""
        build, inside = self.copy.build, self.copy.scratch.inside
        outputs = {
            one.output for one in filter(None, (build.compilation_of(inside(path)) for path in sources))
        }
        return [self.module(task) for task in build.tasks if outputs.intersection(task.classpath)]

    def within(self, folders: Sequence[Path]) -> list[ModuleTests]:
        """Returns the modules at these folders of the user's, in the build's order, or raises."""
        build, inside = self.copy.build, list(map(self.copy.scratch.inside, folders))
        tasks = [task for task in build.tasks if not build.tool or task.module in inside]
        if not tasks:
            cause = f"failed: {build.error}" if build.error else f"runs no tests in {folders[0]}"
            raise InputError(f"{build.tool} {cause}")
        return list(map(self.module, tasks))

    def close(self) -> None:
        """Saves the records. Whatever is asked afterwards starts from the classes as they are then."""
        for module in self._modules.values():
            module.close()
        self._modules.clear()


def open_tests(
    options: TestOptions,
    scope: Scope | None,
    named: Sequence[Path],
    scratch: Scratch,
    workspace: Workspace,
    progress: Progress,
) -> ProjectTests:
    """`named` are files that need classes, even if the user's own build has not made them yet."""
    if options.classpath:
        progress("Compiling what has changed", 0, 0)
        folder = scope.modules[0] if scope else options.here
        return ProjectTests(on_classpath(options.classpath, folder, named, scratch, workspace))
    if scope is None:
        raise InputError(f"{options.root} has no Maven or Gradle build of these tests; give the classpath")
    return ProjectTests(built_by_tool(scope, scratch, workspace, progress))
