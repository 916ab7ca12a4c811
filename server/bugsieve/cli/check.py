"""`bugsieve check`."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from bugsieve.cli.inputs import read_bytes
from bugsieve.cli.outcomes import Reported, reported, show_fixes, to_json
from bugsieve.cli.terminal import ProgressLine, complain, counted, print_json, say
from bugsieve.errors import InputError
from bugsieve.history.trees import is_ignored, working_files
from bugsieve.java.paths import is_generated
from bugsieve.java.source import MAX_SOURCE_BYTES, Source
from bugsieve.repair.repairer import repairer_for
from bugsieve.runtime import usable_cores
from bugsieve.settings import Settings, is_excluded, project_root, read_settings

_FILES_A_WORKER = 100


class _Checked(NamedTuple):
    findings: list[Reported]
    methods: int
    skipped: list[str]


def run(paths: Sequence[Path], as_json: bool) -> int:
    files = {path.resolve(): (path, settings) for given in paths for path, settings in _java_files(given)}
    results = []
    with ProgressLine() as progress:
        for result in _check_all(list(files.values())):
            results.append(result)
            progress("Files", len(results), len(files))
    for note in (note for result in results for note in result.skipped):
        complain(f"skipped {note}")
    findings, checked = (
        [one for result in results for one in result.findings],
        sum(r.methods for r in results),
    )
    if as_json:
        print_json({"methods": list(map(to_json, findings)), "checked": checked})
    else:
        for one in findings:
            show_fixes(one)
        say(f"{counted(sum(len(one.lines) for one in findings), 'finding')} in {counted(checked, 'method')}.")
    return int(bool(findings))


def _java_files(given: Path) -> Iterator[tuple[Path, Settings]]:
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
            yield path, settings


def _check_all(files: list[tuple[Path, Settings]]) -> Iterator[_Checked]:
    workers = min(usable_cores(), len(files) // _FILES_A_WORKER)
    if workers < 2:
        yield from map(_check, files)
        return
    with ProcessPoolExecutor(workers) as pool:
        yield from pool.map(_check, files, chunksize=20)


def _check(file: tuple[Path, Settings]) -> _Checked:
    path, settings = file
    try:
        data = read_bytes(path, MAX_SOURCE_BYTES)
        methods = [] if is_generated(data) else Source(data).methods
    except InputError as error:
        return _Checked([], 0, [f"{path}: {str(error).removeprefix(f'{path}: ')}"])
    outcomes = ((method, repairer_for(settings).findings(method)) for method in methods)
    broken = [f"{path}:{method.line}: {method.name} cannot be parsed" for method in methods if method.broken]
    findings = [reported(path, method, outcome) for method, outcome in outcomes if outcome.fixes]
    return _Checked(findings, len(methods) - len(broken), broken)
