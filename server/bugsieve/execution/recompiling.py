"""Brings the classes of a scratch copy up to date with its changed sources, where that needs no build."""

import glob
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from bugsieve.errors import InputError
from bugsieve.execution.builds.inputs import is_document
from bugsieve.execution.builds.model import Build, Compilation
from bugsieve.execution.classpath import classes_in, save_classes
from bugsieve.execution.compiler import Compiler
from bugsieve.execution.scratch import Scratch
from bugsieve.java.signatures import signature_words, with_all_users
from bugsieve.workspace.changes import Changes
from bugsieve.workspace.state import Workspace

_DESCRIPTORS = ("module-info.java", "package-info.java")


class NeedsBuildError(Exception):
    """Only the project's own build can follow the change."""


class NotCompiledError(InputError):
    """The changed project does not compile. The message is the first error."""


def text_in_copy(path: Path, scratch: Scratch, workspace: Workspace) -> bytes:
    """Returns the UTF-8 text that the copy has for a file of the project."""
    return workspace.decoded(path, scratch.inside(path).read_bytes()).data


def _annotations(words: list[str] | None) -> list[str]:
    return [word for mark, word in zip(["", *(words or ())], words or (), strict=False) if mark == "@"]


def _remove_classes(path: Path, folders: Iterable[Path]) -> None:
    """Removes the classes of a deleted file. Its package is the longest end of its folder that has them."""
    packages = [Path(*path.parent.parts[start:]) for start in range(1, len(path.parts))]
    for root in folders:
        folder = next((root / one for one in packages if (root / one / f"{path.stem}.class").is_file()), None)
        if folder:
            for file in (folder / f"{path.stem}.class", *folder.glob(f"{glob.escape(path.stem)}$*.class")):
                file.unlink()


def _compiled_sources(build: Build, scratch: Scratch) -> dict[Path, bytes]:
    """Returns the project's sources that have a class."""
    entries = {entry for one in build.compilations for entry in one.classpath}
    own = (entry for entry in entries if entry.is_dir() or entry.is_relative_to(scratch.copy))
    stems = {name.rpartition(".")[2] for entry in own for name, _ in classes_in(entry)}
    known = (path for path in scratch.java_files if path.stem in stems and path.name not in _DESCRIPTORS)
    return {
        path: scratch.inside(path).read_bytes()
        for path in known
        if build.compilation_of(scratch.inside(path))
    }


def _compile(
    paths: list[Path], one: Compilation, compiler: Compiler, scratch: Scratch, workspace: Workspace
) -> None:
    if not one.output.resolve().is_relative_to(scratch.folder):
        raise NeedsBuildError  # which is confined, where this process is not
    texts = {path: text_in_copy(path, scratch, workspace) for path in paths}
    errors, classes = compiler.compile(texts, is_strict=True)
    if not errors:
        save_classes(classes, one.output)
    elif "-Werror" in errors[0].message:  # the module path may have spared the build that warning
        raise NeedsBuildError
    else:
        where = paths[errors[0].source].relative_to(scratch.root).as_posix()
        raise NotCompiledError(f"{where}:{errors[0].line}: {errors[0].message[:300]}")


class Plan(NamedTuple):
    """How the classes can follow a change."""

    sources: set[Path]
    """The changed Java files, and those that have to be compiled with them."""
    is_java_only: bool
    needs_build: bool
    reaches_all: bool
    """True if a test may notice the change without loading these classes, as by a scan for annotations."""


def _test_roots(build: Build) -> list[Path]:
    folders = {folder for task in build.tasks for folder in task.class_folders} if build.tool else set()
    return [root for one in build.compilations if one.output in folders for root in one.sources]


def _compilations(sources: Iterable[Path], build: Build, scratch: Scratch) -> set[Compilation]:
    return set(filter(None, (build.compilation_of(scratch.inside(path)) for path in sources)))


def plan_for(changes: Changes, build: Build, scratch: Scratch) -> Plan:
    """The classes were made from the files before the change. The copy may hold either version."""
    relevant = [path for path in changes if not is_document(path.relative_to(scratch.root).as_posix())]
    sources = {path for path in relevant if path.suffix == ".java" and path.name not in _DESCRIPTORS}
    sources = {path for path in sources if build.compilation_of(scratch.inside(path))}
    is_java_only, deleted = (
        len(sources) == len(relevant),
        {path for path in sources if changes[path].after is None},
    )
    redeclared, reaches_all = set(deleted), bool(deleted) or not is_java_only
    for path in sources - deleted:
        before, after = (signature_words(data or b"") for data in changes[path])
        if before is None or before != after:
            redeclared.add(path)
            is_in_tests = any(map(scratch.inside(path).is_relative_to, _test_roots(build)))
            reaches_all |= not is_in_tests and _annotations(before) != _annotations(after)
    users = with_all_users(redeclared, _compiled_sources(build, scratch)) if redeclared else set()
    sources |= users
    is_beyond_javac = any(
        one.has_processors or one.is_modular for one in _compilations(users, build, scratch)
    )
    tested = {entry for task in build.tasks for entry in task.classpath}
    is_unbuilt = bool(build.error) and any(
        one.output not in tested for one in _compilations(sources, build, scratch)
    )
    needs_build = bool(build.tool) and (bool(deleted) or not is_java_only or is_beyond_javac or is_unbuilt)
    return Plan(sources, is_java_only, needs_build, reaches_all or needs_build)


def recompile(plan: Plan, build: Build, compiler: Compiler, scratch: Scratch, workspace: Workspace) -> None:
    """Compiles the sources as the copy has them."""
    if plan.needs_build:
        raise NeedsBuildError
    groups: dict[Compilation | None, list[Path]] = {}
    for path in sorted(plan.sources):
        if scratch.inside(path).exists():
            groups.setdefault(build.compilation_of(scratch.inside(path)), []).append(path)
        else:
            _remove_classes(
                path, (one for one in build.libraries() if one.resolve().is_relative_to(scratch.folder))
            )
    for compilation in (one for one in build.compilations if one in groups):
        _compile(groups[compilation], compilation, compiler, scratch, workspace)
