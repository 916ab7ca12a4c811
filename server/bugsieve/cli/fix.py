"""`bugsieve fix`."""

from pathlib import Path

from bugsieve.cli.inputs import read_bytes
from bugsieve.cli.options import TestOptions
from bugsieve.cli.results import Result, apply_best, as_rows, show_results
from bugsieve.cli.terminal import ProgressLine, complain, print_json
from bugsieve.errors import InputError
from bugsieve.java.source import MAX_SOURCE_BYTES, Method, Source
from bugsieve.repair.repairer import Repairer
from bugsieve.workspace.settings import project_root, read_settings, read_user_settings


def run(path: Path, line: int | None, top: int, tests: TestOptions | None, write: bool, as_json: bool) -> int:
    methods, whole, user = _methods(path, line), path.resolve(), read_user_settings()
    cascade = Repairer(read_settings(project_root(whole.parent))).build_cascade(user, whole)
    results = []
    if tests and methods:
        from bugsieve.cli.search import search_file

        results = search_file(path, methods, line, tests, user, cascade, top)
    else:
        with ProgressLine() as progress:
            for done, method in enumerate(methods):
                progress("Methods", done, len(methods))
                results.append(Result(path, method, cascade.run(method, top, line)))
    for error in dict.fromkeys(stage.error for one in results for stage in one.outcome.trace if stage.error):
        complain(error)
    if as_json:
        print_json({"methods": as_rows(results)})
    else:
        show_results(results)
    return apply_best(results) if write else 0


def _methods(path: Path, line: int | None) -> list[Method]:
    data = read_bytes(path, MAX_SOURCE_BYTES)
    try:
        source = Source(data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if line is not None:
        if (method := source.method_on_line(line)) is None:
            raise InputError(f"{path}: no method holds line {line}")
        return [method]
    if not source.methods:
        complain(f"{path} has no Java method")
    for method in source.methods:
        if method.broken:
            complain(f"skipped {method.name} on line {method.line}, which cannot be parsed")
    return [method for method in source.methods if not method.broken]
