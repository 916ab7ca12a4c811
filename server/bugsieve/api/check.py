"""Finds what is almost surely a bug in files and folders."""

import gc
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from bugsieve.api.proposals import inspection_result
from bugsieve.api.results import MethodResult
from bugsieve.cancelling import Progress
from bugsieve.errors import InputError
from bugsieve.inference.runtime import usable_cores
from bugsieve.java.loading import JavaFile, load_java
from bugsieve.java.paths import is_generated
from bugsieve.java.source import Initializer, Method, Source
from bugsieve.repair.filters.compiler import compiler_filter
from bugsieve.repair.findings import inspector_for
from bugsieve.workspace.git import Repository
from bugsieve.workspace.revisions import earlier_contents
from bugsieve.workspace.settings import is_excluded, project_root, repository_root
from bugsieve.workspace.state import Workspace
from bugsieve.workspace.text_files import decoded
from bugsieve.workspace.trees import is_ignored, working_files

_FILES_A_WORKER, _FILES_A_TASK = 100, 20
_OBJECTS_A_COLLECTION = 50_000
"""Syntax nodes are many and hold no cycles, so a worker seldom looks for garbage."""


@dataclass(frozen=True)
class CheckResult:
    methods: list[MethodResult]
    """Those that have findings."""
    checked: int
    skipped: list[str]

    def to_json(self) -> dict[str, Any]:
        return {"methods": [method.to_json() for method in self.methods], "checked": self.checked}


class _Task(NamedTuple):
    path: Path
    disabled_rules: tuple[str, ...]
    workspace: Workspace
    earlier: bytes = b""
    """The methods that the file held then are not checked."""


class _Scan(NamedTuple):
    suspects: list[int]
    """Where the methods with findings start."""
    methods: int
    skipped: list[str]


def _java_files(given: Path, workspace: Workspace) -> Iterator[_Task]:
    """What the user names is checked even if git ignores it."""
    if not given.exists():
        raise InputError(f"{given}: no such file or folder")
    is_folder, whole = given.is_dir(), given.resolve()
    if not is_folder and given.suffix != ".java":
        raise InputError(f"{given}: not a Java file")
    root = project_root(whole if is_folder else whole.parent)
    settings = workspace.settings(root)
    inspector_for(settings.disabled_rules)  # a wrong setting is one error, not one for each file
    use_git = is_folder and workspace.is_trusted and not is_ignored(whole)
    for name in sorted(working_files(given, use_git=use_git)) if is_folder else [""]:
        path = given / name
        if path.suffix == ".java" and path.is_file() and not is_excluded(whole / name, root, settings):
            yield _Task(path, settings.disabled_rules, workspace)


def _since(tasks: dict[Path, _Task], revision: str) -> dict[Path, _Task]:
    """A file is compared within its own repository, and left out if it is unchanged.

    Before the first commit, everything is new.
    """
    homes: dict[Path, list[Path]] = {}
    roots = {folder: repository_root(folder / "any") for folder in {path.parent for path in tasks}}
    for path in tasks:
        if (home := roots[path.parent]) is None:
            raise InputError(f"--since needs git, and {tasks[path].path} is in no repository")
        homes.setdefault(home, []).append(path)
    found = dict(tasks)
    for repository, paths in zip(map(Repository.holding, homes), homes.values(), strict=True):
        is_inner = any(repository.root.is_relative_to(home) and repository.root != home for home in homes)
        if (revision == "HEAD" or is_inner) and not repository.resolve(revision):
            continue
        for path, earlier in zip(paths, earlier_contents(repository, revision, paths), strict=True):
            found[path] = tasks[path]._replace(earlier=earlier)
            with suppress(OSError):  # its scan will name the error
                if path not in tasks[path].workspace.buffers and path.read_bytes() == earlier:
                    del found[path]
    return found


def _changed(file: JavaFile, earlier: bytes) -> list[Method]:
    """Layout and comments are no change."""
    try:
        source = Source(decoded(file.path, earlier, file.text.encoding).data)
        old = {one.data: one for one in source.methods_and_initializers}
    except InputError:
        old = {}
    touched = [method for method in file.source.methods_and_initializers if method.data not in old]
    names = {method.name for method in touched} if old else set()
    known = {method.words for method in old.values() if method.name in names}
    return [method for method in touched if not known or method.words not in known]


def _scan(task: _Task) -> _Scan:
    workspace, path = replace(task.workspace), task.path  # a fresh one, which lets go of the file afterwards
    try:
        if (text := workspace.read(path)).saved == task.earlier or is_generated(text.data):
            return _Scan([], 0, [])
        file = load_java(path, workspace)
    except InputError as error:
        return _Scan([], 0, [str(error)])
    if file.source.root.has_error and not file.source.methods:
        return _Scan([], 0, [f"{path}: cannot be parsed"])
    changed, inspector = _changed(file, task.earlier), inspector_for(task.disabled_rules)
    methods = [one for one in changed if not isinstance(one, Initializer)]
    broken = [f"{path}:{method.line}: {method.name} cannot be parsed" for method in methods if method.broken]
    return _Scan(
        [one.start for one in changed if inspector.has_findings(one)], len(methods) - len(broken), broken
    )


def _scans(tasks: list[_Task], in_processes: bool) -> Iterator[_Scan]:
    if not in_processes or (workers := min(usable_cores(), len(tasks) // _FILES_A_WORKER)) < 2:
        yield from map(_scan, tasks)
        return
    with ProcessPoolExecutor(
        workers, initializer=gc.set_threshold, initargs=(_OBJECTS_A_COLLECTION,)
    ) as pool:
        yield from pool.map(_scan, tasks, chunksize=_FILES_A_TASK)


def _results(task: _Task, starts: Sequence[int]) -> Iterator[MethodResult]:
    """The few methods with findings get their fixes here, where all share one compiler."""
    workspace, file = task.workspace, load_java(task.path, task.workspace)
    for method in (one for one in file.source.methods_and_initializers if one.start in starts):
        inspection = inspector_for(task.disabled_rules).inspect(method, compiler_filter(file.path, workspace))
        if inspection.findings:
            yield replace(inspection_result(file.path, method, inspection, workspace.read), path=task.path)


def pre_commit_base(paths: Sequence[Path]) -> str | None:
    """Returns the `since` that suits the way in which the pre-commit framework was run."""
    from bugsieve.workspace.pre_commit import base_revision

    return base_revision(paths)


def check(
    paths: Sequence[Path],
    since: str | None,
    workspace: Workspace,
    progress: Progress,
    in_processes: bool = False,
) -> CheckResult:
    """With `since`, only the methods that have changed since that revision are checked."""
    if since is not None and not workspace.is_trusted:
        raise InputError("git does not run in an untrusted workspace")
    found = {task.path.resolve(): task for given in paths for task in _java_files(given, replace(workspace))}
    tasks = list((found if since is None else _since(found, since)).values())
    methods: list[MethodResult] = []
    checked, skipped = 0, list[str]()
    for done, (scan, task) in enumerate(zip(_scans(tasks, in_processes), tasks, strict=True), 1):
        if scan.suspects:
            methods += _results(task._replace(workspace=workspace), scan.suspects)
        checked, skipped = checked + scan.methods, skipped + scan.skipped
        progress("Files", done, len(tasks))
    return CheckResult(methods, checked, skipped)
