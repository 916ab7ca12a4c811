"""Replays a repository's own recent fixes, each against the history before it."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from bugsieve.errors import InputError
from bugsieve.localize.index.indexer import Index
from bugsieve.localize.metrics import FixRanks, bm25_order, fix_ranks
from bugsieve.localize.rankers.default import Ranker
from bugsieve.localize.report import parse_report
from bugsieve.localize.suspects import Ranking
from bugsieve.workspace.commits import Commit, read_commits

_MIN_WORDS = 3


class Replayed(NamedTuple):
    ours: FixRanks
    bm25: FixRanks


def _fixed_files(commit: Commit) -> set[str]:
    return {change.old_path for change in commit.changes if change.status != "A"}


def recent_fixes(index: Index, count: int) -> list[Commit]:
    """Returns the newest `count` bug-fix commits, oldest first."""
    head = index.git.resolve("HEAD")
    commits = read_commits(index.git, head) if head else ()
    usable = (c for c in commits if c.is_fix and _fixed_files(c) and len(c.message.split()) >= _MIN_WORDS)
    if not (fixes := list(islice(usable, count))):
        raise InputError(f"the history of {index.root} has no fix of a Java file to replay")
    return fixes[::-1]


def replay(index: Index, fixes: list[Commit], ranker: Ranker) -> Iterator[Replayed]:
    for commit in fixes:
        snapshot = index.at(commit.parents[0])
        ranking, paths = Ranking(snapshot, parse_report(commit.message), ranker), snapshot.files.paths
        orders = ranking.order(len(paths)), bm25_order(ranking.evidence)
        yield Replayed(*(fix_ranks(order, paths, _fixed_files(commit)) for order in orders))
