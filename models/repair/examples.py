"""Turns fixes into batches of windows and targets. A batch depends only on the seed and its number."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from bugsieve.arrays import Ints
from bugsieve.java.diff import Hunk
from bugsieve.java.features import Features, describe
from bugsieve.java.windows import UNKNOWN, WINDOW, Vocabulary, Window, encode_window
from bugsieve.repair.learners.neural.outputs import MAX_HUNKS, MAX_NEW_TOKENS, OUTPUTS
from models.mining.fixes import Fix
from models.repair.injection import inject
from models.repair.settings import TrainingSettings

_MAX_INJECTION_SIZE = 1500
"""Bugs are injected only where the method and its class are this small, which keeps parsing quick."""
_POOL = 16
"""This many batches are sorted by length together, which spares padding."""


class Batch(NamedTuple):
    rows: Tensor
    steps: Tensor
    targets: Tensor


def choose_vocabulary(fixes: Sequence[Fix], size: int) -> Vocabulary:
    """Returns the words that fixes in the most projects had to bring in, or that the most projects use."""
    needed: Counter[tuple[str, str]] = Counter()
    used: Counter[tuple[str, str]] = Counter()
    for fix in fixes:
        present = set(fix.features.words)
        used.update((word, fix.pair.project) for word in present)
        needed.update(
            {(word, fix.pair.project) for hunk in fix.hunks for word in hunk.words if word not in present}
        )
    scores: Counter[str] = Counter()
    for counts, weight in ((needed, 1.0), (used, 0.25)):
        for (word, _), times in counts.items():
            scores[word] += weight * np.log1p(times)
    return Vocabulary(sorted(scores, key=lambda word: (-scores[word], word))[:size])


def adapt_vocabulary(inherited: Vocabulary, fixes: Sequence[Fix]) -> Vocabulary:
    """Returns the inherited vocabulary, with its least useful words replaced by the new data's top words."""
    wanted, words = choose_vocabulary(fixes, len(inherited.words) // 7).words, list(inherited.words)
    free = (place for place in reversed(range(len(words))) if words[place] not in wanted)
    for word, place in zip((word for word in wanted if word not in inherited.ids), free, strict=False):
        words[place] = word
    return Vocabulary(words)


def is_learnable(fix: Fix) -> bool:
    """Returns True if the edit fits one window and one output sequence."""
    span = fix.hunks[-1].end - fix.hunks[0].start
    new = sum(len(hunk.words) for hunk in fix.hunks)
    room = WINDOW if fix.features.length <= WINDOW else WINDOW - 20
    return len(fix.hunks) <= MAX_HUNKS and new <= MAX_NEW_TOKENS and span <= room


class BatchSampler:
    def __init__(self, fixes: Sequence[Fix], vocabulary: Vocabulary, settings: TrainingSettings) -> None:
        self._fixes = [fix for fix in fixes if is_learnable(fix)]
        self._injection_targets = [
            fix for fix in fixes if len(fix.pair.fixed) + len(fix.pair.context) // 10 < _MAX_INJECTION_SIZE
        ] or self._fixes
        self._vocabulary, self._settings = vocabulary, settings
        weights = np.array([self._weight(fix) for fix in self._fixes])
        self._weights = weights / weights.sum()

    def _weight(self, fix: Fix) -> float:
        """Returns a fix's sampling weight.

        A fix that needs an unseen name weighs less: it shows where bugs are, but no learner can write it.
        """
        new = [word for hunk in fix.hunks for word in hunk.words]
        unseen = set(new).difference(fix.features.words, self._vocabulary.ids)
        short, alone = fix.features.length <= WINDOW, fix.pair.methods_changed == 1
        weight: float = 0.25 ** min(len(unseen), 2) * (1.5 if short else 1) * (1.3 if alone else 1)
        return fix.weight * weight / (1 + len(new) / 20)

    def batches(self, first: int = 0, rank: int = 0) -> Iterator[Batch]:
        size = self._settings.batch
        for pool in count(first // _POOL):
            random = np.random.default_rng([self._settings.seed, rank, pool])
            drawn = random.choice(len(self._fixes), size * _POOL, p=self._weights)
            windows = sorted(
                (self._window(self._fixes[n], random) for n in drawn), key=lambda w: len(w[0].rows)
            )
            for place, part in enumerate(random.permutation(_POOL)):
                if pool * _POOL + place >= first:
                    yield self._batch(windows[part * size : (part + 1) * size])

    def _injected(self, random: np.random.Generator) -> Fix | None:
        pair = self._injection_targets[random.integers(len(self._injection_targets))].pair
        made = inject(pair, Random(random.random()))
        return made if made and is_learnable(made) else None

    def _window(self, fix: Fix, random: np.random.Generator) -> tuple[Window, list[Hunk]]:
        if random.random() < self._settings.injected:
            fix = self._injected(random) or fix
        features, hunks = fix.features, fix.hunks
        first, last = hunks[0].start, hunks[-1].end
        if random.random() < self._settings.unchanged:
            features, hunks, last = _fixed_features(fix), [], first
        size = features.length
        if size > WINDOW:
            size = min(int(random.integers(last - first + 20, WINDOW + 1) + 20), WINDOW)
        start = int(random.integers(last + 4 - size, first - 3)) if size < features.length else 0
        start = max(min(start, features.length - size), 0)
        window = encode_window(features, start, start + size, self._vocabulary, self._settings.tree)
        hidden = random.random(self._vocabulary.size) < self._settings.dropout
        window.rows[hidden[window.rows[:, 0]], 1:3] = 0
        return window, hunks

    def _batch(self, windows: list[tuple[Window, list[Hunk]]]) -> Batch:
        columns: tuple[list[Ints], ...] = ([], [], [])
        for window, hunks in windows:
            output = OUTPUTS[self._settings.output](window)
            symbols = output.encode(hunks)
            if UNKNOWN in symbols:  # what follows an unwritable name cannot be reached
                symbols = symbols[: symbols.index(UNKNOWN) + 1]
            for column, values in zip(
                columns, (window.rows, output.steps(symbols), np.array(symbols)), strict=True
            ):
                column.append(values)
        return Batch(
            *(pad_sequence(list(map(torch.from_numpy, column)), batch_first=True) for column in columns)
        )


def _fixed_features(fix: Fix) -> Features:
    method = fix.pair.method(fix.pair.fixed)
    return describe(method) if method and not method.broken else fix.features
