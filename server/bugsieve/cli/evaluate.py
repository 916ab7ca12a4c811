"""`bugsieve evaluate`."""

from dataclasses import asdict
from pathlib import Path

from bugsieve.api import Workspace
from bugsieve.api.evaluate import evaluate
from bugsieve.cli.terminal import ProgressLine, pluralize, print_json, say

_COLUMNS = ("Accuracy@1", "Accuracy@5", "Accuracy@10", "MAP", "MRR")


def run(repo: Path, count: int, ranker: str | None, as_json: bool) -> None:
    with ProgressLine() as progress:
        result = evaluate(repo, count, ranker, Workspace(), progress)
    if as_json:
        print_json(asdict(result))
        return
    say(f"Replayed {pluralize(result.fixes, 'recent fix')}, each against the history before it.")
    say(f"{'':12}" + "".join(f"{name:>13}" for name in _COLUMNS), bold=True)
    for name, row in (("bugsieve", result.bugsieve), ("plain BM25", result.bm25)):
        say(f"{name:12}" + "".join(f"{value:13.2f}" for value in row.values()))
    say(result.note)
