"""Drops the mined pairs that are no real fixes or would leak, and describes the rest for training."""

import json
import lzma
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
from joblib import Parallel, delayed

from bugsieve.java.diff import diff
from bugsieve.java.features import describe
from bugsieve.java.parser import decode, leaves, parse
from bugsieve.java.scope import Scope
from models.mining import rules
from models.mining.fixes import Fix, write_fixes
from models.mining.mine import pairs_file
from models.mining.pairs import Pair, read_pairs
from models.mining.projects import PROJECTS, Project, read_projects, write_projects

SPLITS = ("test", "valid", "train")
"""Of duplicates the first in this order stays, so that training never sees a held-out fix."""
HUNK_GAP = 2
_BENCHMARK_TOKENS = 130


class _Judged(NamedTuple):
    rule: str
    """The rule that drops the pair, or nothing."""
    fix: Fix | None = None
    key: bytes = b""
    undo_key: bytes = b""


def method_words(method: str) -> list[str]:
    tokens = leaves(parse(f"class C {{ {method}\n}}".encode()).root_node)
    return [decode(token.text or b"") for token in tokens][3:-1]


def _benchmark_inputs(data: Path | None) -> tuple[frozenset[str], frozenset[bytes]]:
    """BFP's idioms, and the key of each test input of BFP and CodRep."""
    if data is None:
        return frozenset(), frozenset()
    listed = " ".join(path.read_text() for path in data.glob("bfp-*-vocabulary.txt")).split()
    idioms = frozenset(
        word.rpartition(".")[2] for word in listed if not word.startswith(("VAR_", "METHOD_", "TYPE_"))
    )
    lines = (
        line
        for path in data.glob("*-test.jsonl.xz")
        for line in lzma.decompress(path.read_bytes()).splitlines()
    )
    return idioms, frozenset(
        rules.abstract_key(method_words(json.loads(line)["buggy"]), idioms) for line in lines
    )


def _judge(pair: Pair, idioms: frozenset[str], benchmarks: frozenset[bytes]) -> _Judged:
    method, fixed = pair.method(pair.buggy), method_words(pair.fixed)
    if method is None or method.broken or method.data != pair.buggy.encode():
        return _Judged("unreadable")
    buggy = method.words
    if rules.is_formatting(buggy, fixed):
        return _Judged("formatting")
    if rules.is_logging(buggy, fixed):
        return _Judged("logging")
    if len(buggy) == len(fixed) and rules.is_rename(buggy, fixed, {v.name for v in Scope(method).variables}):
        return _Judged("rename")
    if len(buggy) <= _BENCHMARK_TOKENS and rules.abstract_key(buggy, idioms) in benchmarks:
        return _Judged("benchmark input")
    hunks = diff(buggy, fixed, HUNK_GAP)
    undone = rules.edit_key(fixed, diff(fixed, buggy, HUNK_GAP)) if len(hunks) < 3 else b""
    return _Judged("", Fix(pair, describe(method), hunks), rules.edit_key(buggy, hunks), undone)


def _judge_project(path: Path, idioms: frozenset[str], benchmarks: frozenset[bytes]) -> list[_Judged]:
    judged = [_judge(pair, idioms, benchmarks) for pair in read_pairs(path)]
    kept, undone = [], set()
    for one in judged:  # newest first
        kept.append(_Judged("undone later") if one.fix and one.key in undone else one)
        undone.add(one.undo_key)
    return kept


def clean(
    mined: Path, projects: list[Project], data: Path | None, jobs: int
) -> Iterator[tuple[str, str, Fix | None]]:
    """For each pair: its split, the rule that drops it or "kept", and its fix if it is kept."""
    present = sorted(
        (p for p in projects if pairs_file(mined, p).exists()), key=lambda p: SPLITS.index(p.split)
    )
    benchmarks = _benchmark_inputs(data)
    work = (delayed(_judge_project)(pairs_file(mined, project), *benchmarks) for project in present)
    seen: set[object] = set()
    held_out: dict[int, str] = {}
    for project, judged in zip(present, Parallel(jobs, return_as="generator")(work), strict=True):
        for rule, fix, key, _ in judged:
            if fix:
                text = hash(tuple(fix.features.words[: fix.features.length]))
                if key in seen or held_out.setdefault(text, project.split) != project.split:
                    rule, fix = "duplicate", None
                seen.add(key)
            yield project.split, rule or "kept", fix


def write_clean(mined: Path, out: Path, projects: list[Project], benchmarks: Path | None, jobs: int) -> None:
    """Prints how many pairs each rule dropped, and how many each split kept."""
    counts: Counter[str] = Counter()
    kept: dict[str, list[Fix]] = {split: [] for split in SPLITS}
    for split, rule, fix in clean(mined, projects, benchmarks, jobs):
        counts[rule] += 1
        kept[split] += [fix] if fix else []
    out.mkdir(parents=True, exist_ok=True)
    for split, fixes in kept.items():
        write_fixes(out, split, fixes)
    write_projects(out / "projects.tsv", [one for one in projects if pairs_file(mined, one).exists()])
    click.echo(json.dumps(dict(counts) | {split: len(fixes) for split, fixes in kept.items()}, indent=1))


@click.command(help=__doc__)
@click.argument("mined", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--projects", type=click.Path(exists=True, path_type=Path), default=PROJECTS)
@click.option("--benchmarks", type=click.Path(exists=True, path_type=Path), help="BFP and CodRep's folder.")
@click.option("--jobs", default=1, help="Repositories cleaned at once.")
def main(mined: Path, out: Path, projects: Path, benchmarks: Path | None, jobs: int) -> None:
    write_clean(mined, out, read_projects(projects), benchmarks, jobs)


if __name__ == "__main__":
    main()
