"""Runs the learners on held-out fixes once, and keeps what they propose for calibration and benchmarks."""

import pickle
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from time import process_time
from typing import NamedTuple

from tqdm import tqdm

from bugsieve.folders import write_whole
from bugsieve.java.source import Method
from bugsieve.repair.candidates import Candidate
from bugsieve.repair.learners.neural import NeuralLearner
from bugsieve.runtime import MANIFEST
from models.mining.fixes import Fix

_SAVE_EVERY = 500


class Case(NamedTuple):
    method: Method
    right: tuple[str, ...]
    """The developer's tokens. For a correct method they are its own."""


class Recorded(NamedTuple):
    """Stands in the cascade for a learner, with what it proposed for one method."""

    name: str
    candidates: list[Candidate]
    seconds: float

    def propose(self, method: Method, hint: range | None) -> list[Candidate]:
        return self.candidates


def cases(fixes: Sequence[Fix], corrected: bool = False) -> Iterator[Case]:
    for fix in fixes:
        method = fix.pair.method(fix.pair.fixed if corrected else fix.pair.buggy)
        if method and not method.broken:
            yield Case(method, fix.fixed)


def record(listed: Sequence[Case], folders: Mapping[str, Path], cache: Path) -> list[dict[str, Recorded]]:
    """For each case, each learner's proposals. What is in the cache is not computed again."""
    cache.mkdir(parents=True, exist_ok=True)
    keys = [sha256(case.method.source.data).digest()[:12] for case in listed]
    columns = []
    for name, folder in folders.items():
        path = cache / f"{name}-{sha256((folder / MANIFEST).read_bytes()).hexdigest()[:12]}.pickle"
        known: dict[bytes, Recorded] = pickle.loads(path.read_bytes()) if path.exists() else {}
        missing = [(key, case) for key, case in zip(keys, listed, strict=True) if key not in known]
        learner = NeuralLearner(name, folder)
        for done, (key, case) in enumerate(tqdm(missing, name, disable=not missing, mininterval=30), 1):
            started = process_time()
            known[key] = Recorded(name, learner.propose(case.method, None), process_time() - started)
            if done % _SAVE_EVERY == 0 or done == len(missing):
                write_whole(path, pickle.dumps(known))
        columns.append([known[key] for key in keys])
    return [dict(zip(folders, row, strict=True)) for row in zip(*columns, strict=True)]
