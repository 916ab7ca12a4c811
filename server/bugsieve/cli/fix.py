"""`bugsieve fix` and `bugsieve apply`, and the search of `localize --fix`."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bugsieve.api import InputError, StaleError, Workspace
from bugsieve.api.apply import apply_by_id, apply_patch, remember
from bugsieve.api.results import RepairResult
from bugsieve.api.suggest import suggest
from bugsieve.api.tests import Tests
from bugsieve.cli.options import naming_the_remedy
from bugsieve.cli.results import show_fixes, show_leads
from bugsieve.cli.terminal import ProgressLine, print_error, print_json, say

if TYPE_CHECKING:
    from bugsieve.api.localize import Localization


def _search(tests: Tests, **where: Any) -> RepairResult:
    from bugsieve.api.repair import RepairRequest, repair

    with naming_the_remedy("random edits of your code"), ProgressLine() as progress:
        return repair(RepairRequest(tests=tests, **where), Workspace(), progress)


def _with_paths(result: RepairResult, shown: Callable[[Path], Path]) -> RepairResult:
    for note in filter(None, [*result.notes, result.summary]):
        print_error(note)
    return replace(
        result,
        methods=[replace(one, path=shown(one.path)) for one in result.methods],
        lines=[one._replace(path=shown(one.path)) for one in result.lines],
        near_misses=[(shown(path), patch) for path, patch in result.near_misses],
    )


def _finish(result: RepairResult, write: bool) -> int:
    """Writes the best patch if asked to and it is accepted, or else keeps them all for `bugsieve apply`."""
    patches = result.patches
    if write and patches and patches[0].is_accepted:
        try:
            apply_patch(patches[0].patch, Workspace())
        except StaleError as error:
            print_error(f"{error}, so it was not applied")
            return 1
        holder = next(method for method in result.methods if patches[0] in method.fixes)
        print_error(f"applied to {holder.name}: {patches[0].title}")
        return 0
    shown = patches or [patch for _, patch in result.near_misses]
    can_choose = bool(shown) and remember(shown)
    if write:
        remedy = "; to write one yourself, run `bugsieve apply ID`" if can_choose else ""
        print_error(f"no fix was accepted, so nothing was changed{remedy}")
    return 1 if write else 0


def run(
    file: Path | None,
    repo: Path,
    line: int | None,
    top: int,
    tests: Tests | None,
    write: bool,
    as_json: bool,
) -> int:
    if tests:
        result = _search(tests, folder=repo, file=file, line=line, only_that_method=True, top=top)
    elif file:
        with ProgressLine() as progress:
            result = suggest(file, line, top, Workspace(), progress)
    else:
        raise InputError("give a FILE, or tests with --junit, --failing or --test")
    given = {file.resolve(): file} if file else {}
    result = _with_paths(result, lambda path: given.get(path) or Path(os.path.relpath(path)))
    if as_json:
        print_json(result.to_json())
    else:
        is_one_file = all(method.path == file for method in result.methods)
        show_fixes([method for method in result.methods if method.fixes or is_one_file])
        show_leads(result)
    return _finish(result, write)


def run_on_suspects(localization: "Localization", tests: Tests, write: bool, as_json: bool) -> int:
    found = _search(tests, folder=Path.cwd(), localization=localization)
    result = _with_paths(found, lambda path: Path(os.path.relpath(path, localization.root)))
    if as_json:
        print_json(localization.to_json() | result.to_json())
    else:
        say()
        show_fixes([method for method in result.methods if method.fixes])
        show_leads(result)
    return _finish(result, write)


def run_apply(patch_id: str) -> int:
    try:
        say(f"Applied: {apply_by_id(patch_id, Workspace())}")
    except StaleError as error:
        print_error(f"{error}, so it was not applied")
        return 1
    return 0
