"""`bugsieve check`."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from bugsieve.cli.inputs import read_bytes
from bugsieve.cli.outcomes import Reported, reported, show_fixes, to_json
from bugsieve.cli.terminal import ProgressLine, complain, counted, print_json, say
from bugsieve.errors import InputError
from bugsieve.inference.runtime import usable_cores
from bugsieve.java.paths import is_generated
from bugsieve.java.source import MAX_SOURCE_BYTES, Method, Source
from bugsieve.repair.repairer import repairer_for
from bugsieve.workspace.git import Repository
from bugsieve.workspace.revisions import earlier_contents
from bugsieve.workspace.settings import Settings, is_excluded, project_root, read_settings
from bugsieve.workspace.trees import is_ignored, working_files

_FILES_A_WORKER = 100


class _Checked(NamedTuple):
    findings: list[Reported]
    methods: int
    skipped: list[str]


class _File(NamedTuple):
    path: Path
    settings: Settings
    earlier: bytes = b""
    """The methods that it held then are not checked."""


def run(paths: Sequence[Path], since: str | None, as_json: bool, sarif: bool) -> int:
    files = {file.path.resolve(): file for given in paths for file in _java_files(given)}
    files = files if since is None else _since(files, since)
    results = []
    with ProgressLine() as progress:
        for result in _check_all(list(files.values())):
            results.append(result)
            progress("Files", len(results), len(files))
    skipped = [note for result in results for note in result.skipped]
    for note in skipped:
        complain(f"skipped {note}")
    findings, checked = (
        [one for result in results for one in result.findings],
        sum(r.methods for r in results),
    )
    if as_json:
        print_json({"methods": list(map(to_json, findings)), "checked": checked})
    elif sarif:
        from bugsieve.cli.sarif import to_sarif

        print_json(to_sarif(findings, skipped))
    else:
        for one in findings:
            show_fixes(one)
        say(f"{counted(sum(len(one.lines) for one in findings), 'finding')} in {counted(checked, 'method')}.")
    return int(bool(findings))


def _java_files(given: Path) -> Iterator[_File]:
    """What the user names is checked even if git ignores it."""
    if not given.exists():
        raise InputError(f"{given}: no such file or folder")
    is_folder, whole = given.is_dir(), given.resolve()
    if not is_folder and given.suffix != ".java":
        raise InputError(f"{given}: not a Java file")
    root = project_root(whole if is_folder else whole.parent)
    settings = read_settings(root)
    repairer_for(settings)  # a wrong setting is one error, not one for each file
    for name in sorted(working_files(given, use_git=not is_ignored(whole))) if is_folder else [""]:
        path = given / name
        if path.suffix == ".java" and path.is_file() and not is_excluded(whole / name, root, settings):
            yield _File(path, settings)


def _since(files: dict[Path, _File], revision: str) -> dict[Path, _File]:
    """A file is compared within its own repository. Before the first commit, everything is new."""
    homes: dict[Path, list[Path]] = {}
    for path in files:
        if (home := next((one for one in path.parents if (one / ".git").exists()), None)) is None:
            raise InputError(f"--since needs git, and {files[path].path} is in no repository")
        homes.setdefault(home, []).append(path)
    found = dict(files)
    for repository, paths in zip(map(Repository.holding, homes), homes.values(), strict=True):
        is_inner = any(repository.root.is_relative_to(home) and repository.root != home for home in homes)
        if (revision == "HEAD" or is_inner) and not repository.resolve(revision):
            continue
        for path, earlier in zip(paths, earlier_contents(repository, revision, paths), strict=True):
            found[path] = files[path]._replace(earlier=earlier)
    return found


def _check_all(files: list[_File]) -> Iterator[_Checked]:
    workers = min(usable_cores(), len(files) // _FILES_A_WORKER)
    if workers < 2:
        yield from map(_check, files)
        return
    with ProcessPoolExecutor(workers) as pool:
        yield from pool.map(_check, files, chunksize=20)


def _changed(source: Source, earlier: bytes) -> list[Method]:
    """Layout and comments are no change."""
    try:
        old = {method.data: method for method in Source(earlier).methods}
    except InputError:
        old = {}
    touched = [method for method in source.methods if method.data not in old]
    names = {method.name for method in touched} if old else set()
    known = {method.words for method in old.values() if method.name in names}
    return [method for method in touched if not known or method.words not in known]


def _check(file: _File) -> _Checked:
    path, settings, earlier = file
    try:
        data = read_bytes(path, MAX_SOURCE_BYTES)
        methods = [] if data == earlier or is_generated(data) else _changed(Source(data), earlier)
    except InputError as error:
        return _Checked([], 0, [f"{path}: {str(error).removeprefix(f'{path}: ')}"])
    outcomes = ((method, repairer_for(settings).findings(method)) for method in methods)
    broken = [f"{path}:{method.line}: {method.name} cannot be parsed" for method in methods if method.broken]
    findings = [reported(path, method, outcome) for method, outcome in outcomes if outcome.fixes]
    return _Checked(findings, len(methods) - len(broken), broken)
