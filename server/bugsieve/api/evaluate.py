"""Measures localization on a repository's own recent fixes."""

from dataclasses import dataclass
from pathlib import Path

from bugsieve.cancelling import Progress
from bugsieve.localize.index.indexer import Index
from bugsieve.localize.metrics import summarize
from bugsieve.localize.replay import recent_fixes, replay
from bugsieve.localize.suspects import shipped_ranker
from bugsieve.workspace.state import Workspace


@dataclass(frozen=True)
class Evaluation:
    fixes: int
    bugsieve: dict[str, float]
    bm25: dict[str, float]
    note: str = (
        "The queries are commit messages, which are easier than bug reports: expect less on real ones."
    )


def evaluate(
    folder: Path, count: int, ranker: str | None, workspace: Workspace, progress: Progress
) -> Evaluation:
    index, replayed = Index(folder, use_git=workspace.is_trusted), []
    model = shipped_ranker(ranker or workspace.settings(folder.resolve()).ranker)
    fixes = recent_fixes(index, count)
    progress("Reading the history", 0, 0)
    for one in replay(index, fixes, model):
        replayed.append(one)
        progress("Replaying fixes", len(replayed), len(fixes))
    index.save()
    return Evaluation(
        len(fixes), summarize([one.ours for one in replayed]), summarize([one.bm25 for one in replayed])
    )
