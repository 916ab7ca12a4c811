"""The learner that has a pretrained language model judge what the others can think of."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np

from bugsieve.arrays import Floats
from bugsieve.inference.lm.model import LanguageModel
from bugsieve.inference.runtime import WEIGHTS, Model
from bugsieve.java.diff import patch
from bugsieve.java.source import Method
from bugsieve.repair.candidates import LM, Candidate, Learner, PrecomputedLearner, best_first, hint_weight
from bugsieve.repair.filters.validity import Validity
from bugsieve.repair.learners.lm.reranker import ROUNDS, Reranker, Variant, margins, signs
from bugsieve.repair.learners.lm.rewrites import rewrites
from bugsieve.repair.pool import Entry
from bugsieve.workspace.folders import stamp

INPUT_FORMAT, ROUND_WEIGHTS = "rounds-1", "rounds.json"


@cache
def round_weights() -> Floats:
    stored = Model(WEIGHTS / "rounds", INPUT_FORMAT, [ROUND_WEIGHTS]).files[ROUND_WEIGHTS]
    return np.array(msgspec.json.decode(stored), np.float32)


@lru_cache(1)
def _load(folder: Path, stamp: int, threads: int) -> LanguageModel:
    return LanguageModel(folder, threads)


class LanguageLearner:
    """A score is the chance that the candidate is the fix, if any in the last round is."""

    name = LM

    def __init__(self, folder: Path, sources: Sequence[Learner], threads: int = 0) -> None:
        self.folder, self._sources, self._threads = folder, sources, threads

    @property
    def model(self) -> LanguageModel:
        return _load(self.folder, stamp(self.folder), self._threads)

    def _gather(self, method: Method, hint: range | None) -> list[Candidate]:
        found: dict[tuple[str, ...], Candidate] = {}
        for candidate in (one for source in self._sources for one in source.propose(method, hint)):
            words = patch(method.words, candidate.hunks)
            first = found.get(words, candidate._replace(score=0.0))
            found[words] = first._replace(score=first.score + candidate.score)
        found.pop(method.words, None)
        return best_first(found.values(), hint)

    def rounds(self, method: Method, hint: range | None) -> Iterator[tuple[list[Variant], Floats]]:
        """Each round's candidates with their measures."""
        model, validity = self.model, Validity(method)
        if not (candidates := self._gather(method, hint)):
            return
        reranker = Reranker(
            model, method, min(hint.start if hint else candidates[0].hunks[0].start, len(method.words) - 1)
        )

        def is_valid(variant: Variant) -> bool:
            return not Entry(method, validity, variant.candidate, LM).flaw

        waiting: Iterator[Variant] = filter(None, map(reranker.variant, candidates))
        for number, (count, following) in enumerate(ROUNDS):
            if not (variants := list(islice(filter(is_valid, waiting) if number == 1 else waiting, count))):
                return
            yield variants, (measures := reranker.measure(variants, following))
            weights = [hint_weight(one.candidate.hunks, hint) for one in variants]
            order = np.argsort(-(signs(variants, measures) @ round_weights()[number] + np.log(weights)))
            waiting = map(variants.__getitem__, order)

    def among(self, candidates: list[Candidate]) -> "LanguageLearner":
        """The same model, judging these alone."""
        return LanguageLearner(self.folder, [PrecomputedLearner("", candidates)], self._threads)

    def propose(self, method: Method, hint: range | None) -> list[Candidate]:
        rounds = list(self.rounds(method, hint))
        return judged(*rounds[-1], hint) if len(rounds) == len(ROUNDS) else []


class Rewriter:
    """`lm` for the search with tests, when nothing else has passed: it writes lines of its own."""

    name = LM

    def __init__(self, judge: LanguageLearner, count: int, seconds: float) -> None:
        self._judge, self._count, self._seconds = judge, count, seconds

    def propose(self, method: Method, hint: range | None) -> list[Candidate]:
        centre = min(hint.start, len(method.words) - 1) if hint else 0
        return rewrites(Reranker(self._judge.model, method, centre), method, self._count, self._seconds)


def judged(variants: Sequence[Variant], measures: Floats, hint: range | None) -> list[Candidate]:
    logits = signs(variants, measures) @ round_weights()[-1]
    odds = np.exp(logits - logits.max())
    scored = zip(variants, (odds / odds.sum()).tolist(), margins(measures).tolist(), strict=True)
    found = [one.candidate._replace(score=score, margin=margin) for one, score, margin in scored]
    return best_first(found, hint)
