"""Runs the learners on held-out fixes once, and keeps what they propose for calibration and benchmarks."""

import gc
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from random import Random
from time import process_time
from typing import NamedTuple, TypeVar

from tqdm import tqdm

from bugsieve.inference.runtime import MANIFEST, WEIGHTS
from bugsieve.java.diff import patch
from bugsieve.java.source import Method
from bugsieve.java.windows import WINDOW
from bugsieve.repair.candidates import Candidate
from bugsieve.repair.learner import Context, Learner, PrecomputedLearner
from bugsieve.repair.learners.mutate import ASKED_MUTATIONS, MUTATE, MutateLearner
from bugsieve.repair.learners.neural.learner import SHIPPED, NeuralLearner
from bugsieve.workspace.folders import write_whole
from models.mining.fixes import Fix

_Result = TypeVar("_Result")


class Case(NamedTuple):
    method: Method
    right: tuple[str, ...]
    """The developer's tokens. For a correct method they are its own."""
    hint: range | None = None

    def is_fixed_by(self, candidate: Candidate) -> bool:
        return bool(candidate.hunks) and patch(self.method.words, candidate.hunks) == self.right


def sample(fixes: Sequence[Fix], short: bool, count: int | None) -> list[Fix]:
    """Of the methods that fit one window, or of the others. A larger sample holds each smaller one."""
    chosen = [fix for fix in fixes if (fix.features.length <= WINDOW) == short]
    Random(0).shuffle(chosen)
    return chosen[:count]


def cases(fixes: Sequence[Fix], corrected: bool = False) -> Iterator[Case]:
    for fix in fixes:
        method = fix.pair.method(fix.pair.fixed if corrected else fix.pair.buggy)
        if method and not method.broken:
            yield Case(method, fix.fixed)


def version(*folders: Path) -> str:
    return sha256(b"".join((folder / MANIFEST).read_bytes() for folder in folders)).hexdigest()[:12]


def remembered(listed: Sequence[Case], folder: Path, work: Callable[[Case], _Result]) -> list[_Result]:
    """Each result is kept in a file. They are made in random order, so two runs at once share the work."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [
        folder / sha256(case.method.source.data + str(case.hint or "").encode()).hexdigest()[:24]
        for case in listed
    ]
    missing = [pair for pair in zip(paths, listed, strict=True) if not pair[0].exists()]
    Random().shuffle(missing)
    gc.freeze()  # or each collection would scan all the cases
    for path, case in tqdm(missing, folder.name, disable=not missing, mininterval=30):
        if not path.exists():
            write_whole(path, pickle.dumps(work(case)))
    gc.disable()
    results: list[_Result] = [pickle.loads(path.read_bytes()) for path in paths]
    gc.freeze()
    gc.enable()
    return results


def record_one(listed: Sequence[Case], learner: Learner, path: Path) -> list[PrecomputedLearner]:
    def work(case: Case) -> PrecomputedLearner:
        started = process_time()
        return PrecomputedLearner(
            learner.name,
            learner.propose(Context(case.method, case.hint)),
            process_time() - started,
            learner.traits,
        )

    return remembered(listed, path, work)


def shipped(weights: Path = WEIGHTS) -> Mapping[str, Path]:
    """The folders of the learners that need no download, in the cascade's order."""
    return {name: weights / name for name in (*SHIPPED, MUTATE) if (weights / name).is_dir()}


def record(
    listed: Sequence[Case], folders: Mapping[str, Path], cache: Path
) -> list[dict[str, PrecomputedLearner]]:
    """For each case, each learner's proposals."""
    columns = []
    for name, folder in folders.items():
        learner: Learner = MutateLearner(ASKED_MUTATIONS) if name == MUTATE else NeuralLearner(name, folder)
        columns.append(record_one(listed, learner, cache / f"{name}-{version(folder)}"))
    return [dict(zip(folders, row, strict=True)) for row in zip(*columns, strict=True)]
