"""A scratch copy with its compiled classes, and all that is needed to compile and test changes to it."""

import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from bugsieve.cancelling import Progress
from bugsieve.execution.builds import cache
from bugsieve.execution.builds.inputs import read_inputs
from bugsieve.execution.builds.layout import Scope
from bugsieve.execution.builds.model import Build, Compilation, TestTask
from bugsieve.execution.builds.options import lombok_among
from bugsieve.execution.builds.tools import describe
from bugsieve.execution.classpath import classes_in
from bugsieve.execution.compiler import Compiler
from bugsieve.execution.frameworks import with_launcher
from bugsieve.execution.recompiling import NeedsBuildError, NotCompiledError, Plan, plan_for, recompile
from bugsieve.execution.scratch import Scratch
from bugsieve.execution.stale_classes import recompile_stale
from bugsieve.java.jvm.javac import Classes, CompileError, Texts
from bugsieve.workspace.changes import Changes, FileChange
from bugsieve.workspace.state import Workspace
from bugsieve.workspace.trees import working_files

_CLOCK_TICK = 0.02
"""Seconds. A file system's clock is so coarse that two files in a row can get the same time."""


class BuiltCopy:
    def __init__(self, scratch: Scratch, build: Build, digest: bytes, workspace: Workspace) -> None:
        """`digest` stands for all that the tests depend on but Java sources."""
        self.scratch, self.build, self.digest, self.workspace = scratch, build, digest, workspace
        for one in build.compilations:
            workspace.build_encodings.update(
                {Path(scratch.as_users(str(root))): one.encoding for root in one.sources}
            )
        self.compiler = Compiler(build, scratch)
        self.layers: dict[str, Classes] = {}
        """What replaces the classes on disk in the runs of all modules."""

    def own_entries(self, task: TestTask) -> list[Path]:
        """Returns the folders of the classpath, and the jars that were built from the project's sources."""
        stems = {path.stem for path in self.scratch.java_files} - {"module-info", "package-info"}

        def is_own_jar(jar: Path) -> bool:
            names = {name.rpartition(".")[2].partition("$")[0] for name, _ in classes_in(jar)}
            return 2 * len(names & stems) > len(names)

        return [
            entry
            for entry in task.classpath
            if entry.is_dir() or (entry.is_relative_to(self.scratch.copy) and is_own_jar(entry))
        ]

    def compile_layer(self, layer: str, texts: Texts) -> list[CompileError]:
        errors, self.layers[layer] = self.compiler.compile(texts) if texts else ([], {})
        return errors

    def update(self, changes: Changes, plan: Plan, progress: Progress) -> None:
        """Writes and compiles a change, for good. It raises NotCompiledError."""
        scratch, old = self.scratch, self.build
        scratch.drop_checkpoint()
        for path, change in changes.items():
            scratch.write(path, change.after)
        self.digest = self.digest if plan.is_java_only else b""
        with suppress(NeedsBuildError):
            recompile(plan, old, self.compiler, scratch, self.workspace)
            return
        progress(f"Building with {old.tool}", 0, 0)
        self.build = describe(Scope(old.tool, old.folder, old.modules), scratch, is_own_code=False)
        if self.build.error and (self.build.error != old.error or not self.build.tasks):
            raise NotCompiledError(self.build.error)
        self.compiler.close()
        self.compiler = Compiler(self.build, scratch)


def _project_files(scratch: Scratch) -> list[str]:
    written = (path.relative_to(scratch.root).as_posix() for path in scratch.replaced)
    return list({*working_files(scratch.root, use_git=True), *written})


def _from_cache(scope: Scope, scratch: Scratch, names: list[str], workspace: Workspace) -> BuiltCopy | None:
    if not (
        restored := cache.restore(scratch, scope.modules, lambda build: read_inputs(build, scratch, names))
    ):
        return None
    build, (now, digest), then = restored
    copy = BuiltCopy(scratch, build, digest, workspace)
    differing = (name for name in {*now, *then} if now.get(name) != then.get(name))
    changed = {scratch.root / name: FileChange(then.get(name), now.get(name)) for name in differing}
    try:
        recompile(plan_for(changed, build, scratch), build, copy.compiler, scratch, workspace)
    except (NeedsBuildError, NotCompiledError):  # the build has the last word
        copy.compiler.close()
        return None
    return copy


def built_by_tool(scope: Scope, scratch: Scratch, workspace: Workspace, progress: Progress) -> BuiltCopy:
    """`scope` names the user's own folders. The tool runs only if the cache has no build that will do."""
    scope = Scope(scope.tool, scratch.inside(scope.top), list(map(scratch.inside, scope.modules)))
    names = _project_files(scratch)
    if copy := _from_cache(scope, scratch, names, workspace):
        return copy
    progress(f"Building with {scope.tool}", 0, 0)
    scratch.remove_outputs()
    saved = {
        name: path.read_bytes()
        for name in names
        if name.endswith(".java") and (path := scratch.copy / name).is_file()
    }
    (mark := scratch.folder / "build-start").touch()
    time.sleep(_CLOCK_TICK)
    build = describe(scope, scratch, is_own_code=True)
    for name, data in saved.items():  # a formatter may have rewritten them
        if not (path := scratch.copy / name).is_file() or path.read_bytes() != data:
            scratch.write(scratch.root / name, data)
    inputs = read_inputs(build, scratch, names)
    if build.tasks:
        cache.store(build, inputs, scratch, mark.stat().st_ctime_ns)
    return BuiltCopy(scratch, build, inputs.digest, workspace)


def on_classpath(
    given: Sequence[Path], folder: Path, named: Collection[Path], scratch: Scratch, workspace: Workspace
) -> BuiltCopy:
    """The tests run in `folder`. Stale classes are compiled again, and so are `named` files without one."""
    (output := scratch.folder / "recompiled").mkdir()
    classpath = [output, *with_launcher(list(map(scratch.inside, given)))]
    compilation = Compilation(
        [scratch.copy], output, classpath, ["-parameters"], lombok=lombok_among(classpath)
    )
    inside = scratch.inside(folder)
    task = TestTask(inside, "test", [entry for entry in classpath if entry.is_dir()], classpath, inside)
    build = Build("", scratch.copy, [], [compilation], [task])
    inputs = read_inputs(build, scratch, _project_files(scratch))
    copy = BuiltCopy(scratch, build, inputs.digest, workspace)
    recompile_stale(given, named, copy.compiler, output, scratch, workspace)
    return copy
