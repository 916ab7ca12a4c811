"""`bugsieve evaluate`."""

from pathlib import Path

from bugsieve.cli.terminal import ProgressLine, counted, print_json, say
from bugsieve.localize.index.indexer import Index
from bugsieve.localize.metrics import summarize
from bugsieve.localize.replay import recent_fixes, replay
from bugsieve.localize.suspects import shipped_ranker
from bugsieve.workspace.settings import project_root, read_settings

NOTE = "The queries are commit messages, which are easier than bug reports: expect less on real ones."


def run(repo: Path, count: int, ranker: str | None, as_json: bool) -> None:
    index, replayed = Index(repo), []
    model = shipped_ranker(ranker or read_settings(project_root(repo.resolve())).ranker)
    fixes = recent_fixes(index, count)
    with ProgressLine() as progress:
        progress("Reading the history", 0, 0)
        for one in replay(index, fixes, model):
            replayed.append(one)
            progress("Replaying fixes", len(replayed), len(fixes))
    index.save()
    figures = {
        "bugsieve": summarize([one.ours for one in replayed]),
        "bm25": summarize([one.bm25 for one in replayed]),
    }
    if as_json:
        print_json({"fixes": len(fixes), **figures, "note": NOTE})
        return
    say(f"Replayed {counted(len(fixes), 'recent fix')}, each against the history before it.")
    say(
        f"{'':12}"
        + "".join(f"{name:>13}" for name in ("Accuracy@1", "Accuracy@5", "Accuracy@10", "MAP", "MRR")),
        bold=True,
    )
    for name, row in zip(("bugsieve", "plain BM25"), figures.values(), strict=True):
        say(f"{name:12}" + "".join(f"{value:13.2f}" for value in row.values()))
    say(NOTE)
