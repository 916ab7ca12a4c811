"""Collects the features of the correct mutation and of sampled others, for each mined fix. It resumes."""

import gc
import io
from collections.abc import Sequence
from math import ceil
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
_MAX_TOKENS, _SHARD_SIZE = 250, 1000
_INJECTED_EVERY = 8
"""One shard in so many also gets injected bugs, which stand for the slips that never reach a commit."""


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
    """Returns False for long methods and for fixes far out of `mutate`'s reach, to save time."""
    new = [word for hunk in fix.hunks for word in hunk.words]
    unseen = {word for word in new if word[0].isalpha() or word[0] == '"'} - {*fix.features.words, *KEYWORDS}
    has_known_words = len(unseen) <= 2 and (unseen <= common or (len(new) == 1 and new[0].isidentifier()))
    return fix.features.length <= _MAX_TOKENS and len(fix.hunks) <= 3 and len(new) <= 20 and has_known_words


def _example(fix: Fix, random: np.random.Generator) -> tuple[Ints, Floats, Flags] | None:
    """Returns a sample of a method's mutations, or None if none is the fix.

    Rare kinds and hard negatives are drawn more often, so each row carries the log of its sampling
    probability.
    """
    method = fix.pair.method(fix.pair.buggy)
    found = mutations(method, fix.features, None) if method and not method.broken else []
    right = are_right(found, fix.features.words[: fix.features.length], fix.fixed)
    if not right.any():
        return None
    _, kinds, counts = np.unique([kind for kind, _ in found], return_inverse=True, return_counts=True)
    starts = np.array([hunks[0].start for _, hunks in found])
    first = right.argmax()
    same_place, same_kind = starts == starts[first], kinds == kinds[first]
    weights = counts[kinds] ** -0.6 * np.where(same_place, 3, 1) * np.where(same_kind, 4, 1)
    probabilities = np.where(right, 1, np.minimum(weights / weights.sum() * (SAMPLE - 20), 1))
    drawn = np.flatnonzero(random.random(len(found)) < probabilities)
    drawn = drawn[np.argsort(~right[drawn], kind="stable")][:SAMPLE]
    rows, padding = MutationFeatures(fix.features).rows([found[n] for n in drawn]), (0, SAMPLE - len(drawn))
    corrections = np.pad(np.log(probabilities[drawn]), padding, constant_values=1e4).astype(np.float32)
    return np.pad(rows, (padding, (0, 0))).astype(np.int16), corrections, np.pad(right[drawn], padding)


def _write(fixes: Sequence[Fix], path: Path, injected: bool) -> None:
    random, injection_random, written = np.random.default_rng(0), Random(0), io.BytesIO()
    if injected:
        fixes = [made for fix in fixes if (made := inject(fix.pair, injection_random))]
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
        count = ceil(len(fixes) / _SHARD_SIZE)
        shards = {out / f"{split}-{number}.npz": fixes[number::count] for number in range(count)}
        hosts = list(shards.values())[: ceil(count / _INJECTED_EVERY)] if split == "train" else []
        injected_shards = {out / f"train-injected-{number}.npz": shard for number, shard in enumerate(hosts)}
        missing = [(shard, path) for path, shard in (shards | injected_shards).items() if not path.exists()]
        tasks = [delayed(_write)(shard, path, path in injected_shards) for shard, path in missing]
        list(tqdm(Parallel(jobs, return_as="generator")(tasks), split, len(tasks)))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--jobs", default=1)
def main(data: Path, out: Path, jobs: int) -> None:
    collect(data, out, jobs)


if __name__ == "__main__":
    main()
