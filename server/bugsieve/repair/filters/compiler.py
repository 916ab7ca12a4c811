"""The compiler's part of the `invalid` filter."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from bugsieve.execution.builds.slots import cached_libraries
from bugsieve.java.jvm.checker import Checker, checker_for
from bugsieve.java.projects import build_root, read_classpath
from bugsieve.java.source import Method
from bugsieve.repair.pool import Entry
from bugsieve.workspace.edits import TextEdit
from bugsieve.workspace.patches import Patch, change_of, patched_files
from bugsieve.workspace.state import Workspace

_INTERCHANGEABLE = ({"<", "<=", ">", ">="}, {"==", "!="})


def whole_patch(path: Path, method: Method, edits: Iterable[TextEdit], elsewhere: Patch = ()) -> Patch:
    """Returns the edits of a method, which count from its start, together with those outside it."""
    own = change_of(path, method.source.data, method.start, method.end, edits)
    return (own, *elsewhere) if own.edits else elsewhere


def _only_swaps_comparisons(entry: Entry) -> bool:
    """Returns True for a rule's fix that cannot change a type, which spares `check` the start of a JVM."""
    words, candidate = entry.method.words, entry.candidate
    return bool(candidate.rule and not candidate.elsewhere) and all(
        end - start == len(new) == 1 and any({words[start], *new} <= signs for signs in _INTERCHANGEABLE)
        for start, end, new in candidate.hunks
    )


class CompilerFilter:
    def __init__(self, checker: Checker, path: Path, workspace: Workspace) -> None:
        self._checker, self._path, self._workspace = checker, path, workspace

    def _patch_error(self, entry: Entry) -> str:
        read = self._workspace.read
        files = patched_files(
            whole_patch(self._path, entry.method, entry.edits, entry.candidate.elsewhere), read
        )
        before = {file.path: read(file.path).data for file in files}
        return self._checker.patch_error(entry.method, before, {file.path: file.data for file in files})

    def __call__(self, entries: Sequence[Entry]) -> list[str]:
        errors = {entry: self._patch_error(entry) for entry in entries if entry.candidate.elsewhere}
        if inside := [one for one in entries if one not in errors and not _only_swaps_comparisons(one)]:
            found = self._checker.method_errors(inside[0].method, [entry.fixed for entry in inside])
            errors |= zip(inside, found, strict=True)
        return [errors.get(entry, "") for entry in entries]


def compiler_filter(path: Path, workspace: Workspace) -> CompilerFilter | None:
    """Returns None without a JDK, or where the user has turned it off."""
    if not (user := workspace.user_settings()).compile:
        return None
    root = build_root(path)
    checker = checker_for(path, read_classpath(user.classpath_of(root), root) or cached_libraries(path, root))
    return CompilerFilter(checker, path, workspace) if checker else None
