"""For each mined fix that `mutate` can make: its signs, and those of some other mutations. It resumes."""

import gc
import io
from collections.abc import Sequence
from pathlib import Path
from random import Random

import click
import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from bugsieve.arrays import Flags, Floats, Ints
from bugsieve.inference.runtime import WEIGHTS
from bugsieve.java.diff import patch
from bugsieve.java.parser import KEYWORDS
from bugsieve.repair.learners.neural.learner import ExportedNetwork
from bugsieve.repair.mutations.features import MutationFeatures
from bugsieve.repair.mutations.generate import mutations
from bugsieve.repair.mutations.ingredients import Mutation
from bugsieve.workspace.folders import write_whole
from models.mining.fixes import Fix, read_fixes
from models.repair.injection import inject

SAMPLE = 192
_LONGEST, _PART = 250, 1000
_INJECTED_EVERY = 8
"""Commits show only the bugs that lived to be committed. Made-up ones stand for the slips of the day."""


def are_right(found: Sequence[Mutation], words: Sequence[str], fixed: tuple[str, ...]) -> Flags:
    growth = len(fixed) - len(words)
    return np.array(
        [
            sum(len(new) - end + start for start, end, new in hunks) == growth
            and patch(words, hunks) == fixed
            for _, hunks in found
        ],
        bool,
    )


def _is_worth_trying(fix: Fix, common: set[str]) -> bool:
    """Spares the time of long methods, and of fixes that are far out of reach."""
    new = [word for hunk in fix.hunks for word in hunk.words]
    unseen = {word for word in new if word[0].isalpha() or word[0] == '"'} - {*fix.features.words, *KEYWORDS}
    is_at_hand = len(unseen) <= 2 and (unseen <= common or (len(new) == 1 and new[0].isidentifier()))
    return fix.features.length <= _LONGEST and len(fix.hunks) <= 3 and len(new) <= 20 and is_at_hand


def _example(fix: Fix, random: np.random.Generator) -> tuple[Ints, Floats, Flags] | None:
    """Rare kinds and close rivals are drawn more often. Each row carries the log of its chance."""
    method = fix.pair.method(fix.pair.buggy)
    found = mutations(method, fix.features, None) if method and not method.broken else []
    right = are_right(found, fix.features.words[: fix.features.length], fix.fixed)
    if not right.any():
        return None
    _, kinds, counts = np.unique([kind for kind, _ in found], return_inverse=True, return_counts=True)
    starts = np.array([hunks[0].start for _, hunks in found])
    first = right.argmax()
    appeal = counts[kinds] ** -0.6 * (1 + 2 * (starts == starts[first])) * (1 + 3 * (kinds == kinds[first]))
    chances = np.where(right, 1, np.minimum(appeal / appeal.sum() * (SAMPLE - 20), 1))
    drawn = np.flatnonzero(random.random(len(found)) < chances)
    drawn = drawn[np.argsort(~right[drawn], kind="stable")][:SAMPLE]
    rows, spare = MutationFeatures(fix.features).rows([found[n] for n in drawn]), (0, SAMPLE - len(drawn))
    corrections = np.pad(np.log(chances[drawn]), spare, constant_values=1e4).astype(np.float32)
    return np.pad(rows, (spare, (0, 0))).astype(np.int16), corrections, np.pad(right[drawn], spare)


def _write(fixes: Sequence[Fix], path: Path, injected: bool) -> None:
    random, dice, written = np.random.default_rng(0), Random(0), io.BytesIO()
    if injected:
        fixes = [made for fix in fixes if (made := inject(fix.pair, dice))]
    found = [example for fix in fixes if (example := _example(fix, random))]
    np.savez(written, *map(np.array, zip(*found, strict=True)))
    write_whole(path, written.getvalue())
    gc.collect(0)


def collect(data: Path, out: Path, jobs: int) -> None:
    out.mkdir(parents=True, exist_ok=True)
    common = set(ExportedNetwork(WEIGHTS / "edit").vocabulary.words)
    gc.disable()  # it would scan all the fixes again and again
    for split in ("valid", "train"):
        fixes = [fix for fix in read_fixes(data, split) if _is_worth_trying(fix, common)]
        if split == "train":  # a fix that stands alone is the kind that can be offered, so it counts twice
            fixes += [fix for fix in fixes if fix.pair.methods_changed == 1]
        count = -(-len(fixes) // _PART)
        parts = {out / f"{split}-{number}.npz": fixes[number::count] for number in range(count)}
        hosts = list(parts.values())[: -(-count // _INJECTED_EVERY)] if split == "train" else []
        slips = {out / f"train-injected-{number}.npz": part for number, part in enumerate(hosts)}
        missing = [(part, path) for path, part in (parts | slips).items() if not path.exists()]
        tasks = [delayed(_write)(part, path, path in slips) for part, path in missing]
        list(tqdm(Parallel(jobs, return_as="generator")(tasks), split, len(tasks)))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--jobs", default=1)
def main(data: Path, out: Path, jobs: int) -> None:
    collect(data, out, jobs)


if __name__ == "__main__":
    main()
