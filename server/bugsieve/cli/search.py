"""`fix` and `localize --fix` with the user's tests."""

import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from bugsieve.cli.options import TestOptions
from bugsieve.cli.results import Result, apply_best, as_rows, show_results
from bugsieve.cli.terminal import ProgressLine, complain, print_json, say
from bugsieve.errors import InputError
from bugsieve.execution.suite import Target, whole_file
from bugsieve.java.paths import is_test
from bugsieve.java.projects import build_root
from bugsieve.java.source import Method, Source
from bugsieve.localize.suspects import Suspects
from bugsieve.repair.cascade import Cascade
from bugsieve.repair.repairer import Repairer
from bugsieve.repair.session import Tests, find_fix
from bugsieve.workspace.settings import Settings, UserSettings, read_user_settings

_WANTED = 3
_UNLISTED_METHOD = 0.15
"""A method that the report does not point at is this much as suspicious as the one that it points at most."""


def _search(
    root: Path,
    targets: list[Target],
    options: TestOptions,
    user: UserSettings,
    cascade: Cascade,
    top: int,
    roam: bool,
) -> list[Result]:
    classpath = options.classpath or user.classpath
    tests = Tests(
        root,
        Path.cwd().resolve(),
        options.budget or user.budget,
        options.command or "",
        options.junit,
        classpath,
    )
    with ProgressLine() as progress:
        searched = find_fix(tests, targets, cascade, top, progress, roam)
    complain(searched.summary)
    return [Result(target.path, method, outcome) for target, method, outcome in searched.found]


def search_file(
    path: Path,
    methods: Sequence[Method],
    line: int | None,
    options: TestOptions,
    user: UserSettings,
    cascade: Cascade,
    top: int,
) -> list[Result]:
    target = Target(path.resolve(), methods[0].source, dict.fromkeys(methods, 1.0), line)
    results = _search(build_root(target.path), [target], options, user, cascade, top, roam=False)
    return [one._replace(path=path) for one in results]


def _targets(suspects: Suspects, root: Path) -> list[Target]:
    """The tests themselves are never changed."""
    targets = []
    for suspect in (one for one in suspects.files if not is_test(one.path)):
        path = (root / suspect.path).resolve()
        target = whole_file(path, Source(path.read_bytes()))
        ranks = {method.line: rank for rank, method in enumerate(suspect.methods, 1)}
        weight = max(suspect.score / suspects.files[0].score, 0.05) ** 0.5
        for method in target.methods:
            target.methods[method] = weight * max(1 / ranks.get(method.line, 1e9), _UNLISTED_METHOD)
        targets.append(target)
    return targets


def fix_suspects(
    suspects: Suspects, root: Path, settings: Settings, options: TestOptions, write: bool, as_json: bool
) -> int:
    if not (targets := _targets(suspects, root)) and not options.junit:
        raise InputError("the report points at no file to fix")
    user = read_user_settings()
    found = _search(
        root, targets, options, user, Repairer(settings).build_cascade(user, None), _WANTED, roam=True
    )
    results = [one for one in found if one.outcome.trace]
    if as_json:
        rows = as_rows([one._replace(path=Path(os.path.relpath(one.path, root))) for one in results])
        print_json(asdict(suspects) | {"methods": rows})
    else:
        say()
        show_results(
            [one._replace(path=Path(os.path.relpath(one.path, root))) for one in results if one.outcome.fixes]
        )
    return apply_best(results) if write else 0
