"""Lists the files of a commit or of a working tree."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from bugsieve.workspace.git import GitError, Repository, run

_STAGED = re.compile(r"(\d{6}) \w+ \d\t")
_SUBMODULE = "160000"


class CommitTree:
    """The blob id of each wanted file at one commit. Moving to another commit reads only their diff."""

    def __init__(self, repository: Repository, wanted: Callable[[str], bool]) -> None:
        self._root = repository.root
        self._wanted = wanted
        self._commit: str | None = None
        self.blobs: dict[str, str] = {}

    def move(self, commit: str) -> None:
        for path, mode, blob in self._differences(commit):
            if not mode.startswith("100"):  # deleted, a link or a submodule
                self.blobs.pop(path, None)
            elif self._wanted(path):
                self.blobs[path] = blob
        self._commit = commit

    def _differences(self, commit: str) -> Iterator[tuple[str, str, str]]:
        if self._commit is None:
            for entry in _entries(self._root, "ls-tree", "-r", "-z", "--full-tree", commit):
                header, _, path = entry.partition("\t")
                mode, _, blob = header.split()
                yield path, mode, blob
        else:
            fields = _entries(self._root, "diff-tree", "-r", "-z", "--no-renames", self._commit, commit)
            for header, path in zip(fields[::2], fields[1::2], strict=True):
                _, mode, _, blob, _ = header.split()
                yield path, mode, blob


def _entries(folder: Path, *args: str) -> list[str]:
    return os.fsdecode(run(folder, *args)).split("\0")[:-1]


def working_files(folder: Path, use_git: bool) -> list[str]:
    """Returns the paths below a folder that git does not ignore, those in submodules too."""
    if use_git:
        try:
            return _listed_files(folder)
        except GitError:
            pass
    return _walked_files(folder)


def _listed_files(folder: Path) -> list[str]:
    paths = []
    for entry in _entries(folder, "ls-files", "-z", "--stage", "--others", "--exclude-standard"):
        staged = _STAGED.match(entry)
        path = entry[staged.end() :] if staged else entry
        if not (path.endswith("/") or (staged and staged[1] == _SUBMODULE)):
            paths.append(path)
        elif (folder / path / ".git").exists() and not (folder / path).is_symlink():
            paths += [f"{path.rstrip('/')}/{inner}" for inner in working_files(folder / path, use_git=True)]
    return list(dict.fromkeys(paths))  # a file in conflict is listed once for each side


def _walked_files(folder: Path) -> list[str]:
    from pathspec import GitIgnoreSpec

    rules = folder / ".gitignore"
    lines = rules.read_text("utf-8-sig", "replace").split("\n") if rules.is_file() else []
    ignored = GitIgnoreSpec.from_lines([".*/", "node_modules/", *lines]).match_file
    paths = []
    for parent, folders, files in os.walk(folder):
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        folders[:] = [name for name in folders if not ignored(f"{prefix}{name}/")]
        paths += [prefix + name for name in files if not ignored(prefix + name)]
    return paths


def is_ignored(path: Path) -> bool:
    """Returns True if the repository around a file or folder ignores it."""
    try:
        return bool(run(path.parent, "check-ignore", "-z", "--stdin", stdin=os.fsencode(f"./{path.name}\0")))
    except GitError:
        return False


def ignored_folders(root: Path) -> set[str]:
    arguments = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return {str(root / path) for path in _entries(root, "ls-files", *arguments) if path.endswith("/")}
