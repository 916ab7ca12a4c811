"""`bugsieve localize`."""

import time
from dataclasses import asdict
from pathlib import Path

from bugsieve.cli.inputs import read_text
from bugsieve.cli.terminal import ProgressLine, complain, print_json, say
from bugsieve.localize.index import Index
from bugsieve.localize.report import MAX_REPORT_BYTES, parse_report
from bugsieve.localize.suspects import Ranking, Suspects, shipped_ranker
from bugsieve.settings import project_root, read_settings

_SHOWN_METHODS = 3


def run(path: Path, repo: Path, at: str | None, top: int, ranker: str | None, as_json: bool) -> None:
    report, index = parse_report(read_text(path, MAX_REPORT_BYTES)), Index(repo)
    settings = read_settings(project_root(repo.resolve()))
    with ProgressLine() as index.progress:
        snapshot = index.now() if at is None else index.at(at)
        ranking = Ranking(snapshot, report, shipped_ranker(ranker or settings.ranker))
        suspects = ranking.suspects(top, time.time() if at is None else snapshot.past.now)
    if as_json:
        print_json(asdict(suspects))
        for note in suspects.notes:
            complain(note)
    else:
        _show(suspects)
    index.save()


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
