"""`bugsieve localize`."""

import time
from dataclasses import asdict
from pathlib import Path

from bugsieve.cli.inputs import read_text
from bugsieve.cli.options import TestOptions
from bugsieve.cli.terminal import ProgressLine, complain, print_json, say
from bugsieve.localize.index.indexer import Index
from bugsieve.localize.report import MAX_REPORT_BYTES, parse_report
from bugsieve.localize.suspects import Ranking, Suspects, shipped_ranker
from bugsieve.workspace.settings import project_root, read_settings

_SHOWN_METHODS = 3


def run(
    path: Path,
    repo: Path,
    at: str | None,
    top: int,
    ranker: str | None,
    tests: TestOptions | None,
    write: bool,
    as_json: bool,
) -> int:
    report, index = parse_report(read_text(path, MAX_REPORT_BYTES)), Index(repo)
    settings = read_settings(project_root(repo.resolve()))
    with ProgressLine() as index.progress:
        snapshot = index.now() if at is None else index.at(at)
        ranking = Ranking(snapshot, report, shipped_ranker(ranker or settings.ranker))
        suspects = ranking.suspects(top, time.time() if at is None else snapshot.history.now)
    for note in suspects.notes if as_json else ():
        complain(note)
    if not as_json:
        _show(suspects)
    elif not tests:
        print_json(asdict(suspects))
    index.save()
    if not tests:
        return 0
    from bugsieve.cli.search import fix_suspects

    return fix_suspects(suspects, index.root, settings, tests, write, as_json)


def _show(suspects: Suspects) -> None:
    for note in suspects.notes:
        say(note, fg="yellow")
    for rank, suspect in enumerate(suspects.files, 1):
        say(f"{rank:>2}. {suspect.path}  {suspect.score:.0%}", bold=True)
        for reason in suspect.reasons:
            say(f"      {reason}")
        if suspect.methods:
            say(
                "      look at " + ", ".join(f"{m.name}:{m.line}" for m in suspect.methods[:_SHOWN_METHODS]),
                fg="cyan",
            )
    if suspects.similar:
        say()
        say("Similar earlier fixes", bold=True)
    for fix in suspects.similar:
        say(f"  {fix.commit[:7]} {fix.subject}")
