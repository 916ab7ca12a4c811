"""`lm`: a language model that judges what the other learners can think of, and writes fixes itself."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np

from bugsieve.arrays import Floats
from bugsieve.cancelling import Progress
from bugsieve.errors import InputError
from bugsieve.inference.lm.model import LanguageModel
from bugsieve.inference.lm.prompt import FORMAT
from bugsieve.inference.runtime import WEIGHTS, Model, read_manifest
from bugsieve.java.diff import patch
from bugsieve.java.source import Method
from bugsieve.repair.candidates import Candidate, best_first, hint_weight
from bugsieve.repair.filters.validity import Validity
from bugsieve.repair.learner import Context, Cost, Learner, Need, PrecomputedLearner, Role, Setup, Traits
from bugsieve.repair.learners.lm.reranker import ROUNDS, Reranker, Variant, margins, signs
from bugsieve.repair.learners.lm.rewrites import rewrites
from bugsieve.repair.learners.lm.writer import Writer
from bugsieve.repair.learners.mutate import MutateLearner
from bugsieve.repair.learners.neural.learner import NeuralLearner
from bugsieve.repair.pool import Entry
from bugsieve.repair.store import added_names, install, learner_folder
from bugsieve.workspace.folders import stamp

LM = "lm"
NAMES = (LM,)
_JUDGED_MUTATIONS, _REWRITES = 1200, 384
_WRITING, _WRITING_WITH_ADAPTER = 0.15, 0.3
"""The share of a method's budget that may go to writing lines for it."""
_SCORED = 12
"""So many of the other learners' best candidates get the repair model's score."""
_WRITTEN_TOKENS, _WRITTEN_TOKENS_WITH_TESTS = 900, 8000
INPUT_FORMAT, ROUND_WEIGHTS = "rounds-1", "rounds.json"


@cache
def round_weights() -> Floats:
    stored = Model(WEIGHTS / "rounds", INPUT_FORMAT, [ROUND_WEIGHTS]).files[ROUND_WEIGHTS]
    return np.array(msgspec.json.decode(stored), np.float32)


@lru_cache(1)
def _load(folder: Path, stamp: int, threads: int) -> LanguageModel:
    return LanguageModel(folder, threads)


class LanguageLearner(Learner):
    """`lm` without an adapter. A score is a candidate's chance to be the fix, if any in the last round is."""

    name = LM
    traits = Traits(Cost.SLOW, role=Role.JUDGE, is_calibrated=True)

    def __init__(self, folder: Path, sources: Sequence[Learner], threads: int = 0) -> None:
        self.folder, self._sources, self._threads = folder, sources, threads

    @property
    def model(self) -> LanguageModel:
        return _load(self.folder, stamp(self.folder), self._threads)

    def gather(self, method: Method, hint: range | None) -> list[Candidate]:
        """Returns the candidates of its sources, each distinct one once, best first."""
        found: dict[tuple[str, ...], Candidate] = {}
        for candidate in (one for source in self._sources for one in source.propose(Context(method, hint))):
            words = patch(method.words, candidate.hunks)
            first = found.get(words, candidate._replace(score=0.0))
            found[words] = first._replace(score=first.score + candidate.score)
        found.pop(method.words, None)
        return best_first(found.values(), hint)

    def rounds(self, method: Method, hint: range | None) -> Iterator[tuple[list[Variant], Floats]]:
        """Each round's candidates with their measures."""
        model, validity = self.model, Validity(method)
        if not (candidates := self.gather(method, hint)):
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

    def propose(self, context: Context) -> list[Candidate]:
        rounds = list(self.rounds(context.method, context.hint))
        return judged(*rounds[-1], context.hint) if len(rounds) == len(ROUNDS) else []

    def rescore(self, context: Context, candidates: list[Candidate]) -> list[Candidate]:
        given = PrecomputedLearner("", [one for one in candidates if one.hunks])
        return LanguageLearner(self.folder, [given], self._threads).propose(context)

    def describe(self) -> dict[str, object]:
        model = self.model.settings["model"]
        return {"description": f"{model} judges the candidates", "folder": str(self.folder), "model": model}

    def with_tests(self) -> Learner:
        """Returns what the search asks when nothing else has passed."""
        return Rewriter(self)

    def explain(self, margin: float) -> str:
        return (
            f"the language model {'finds the code more natural with it' if margin > 1 else 'ranks it high'}"
        )


class Rewriter(Learner):
    """`lm` for the search with tests, when nothing else has passed: it writes lines of its own."""

    name = LM
    traits = LanguageLearner.traits._replace(needs=Need.TESTS | Need.NO_FIX_YET)

    def __init__(self, judge: LanguageLearner, count: int = _REWRITES) -> None:
        self._judge, self._count = judge, count

    def propose(self, context: Context) -> list[Candidate]:
        method, hint = context.method, context.hint
        reranker = Reranker(self._judge.model, method, min(hint.start, len(method.words) - 1) if hint else 0)
        return rewrites(reranker, method, self._count, _WRITING * context.budget)

    def explain(self, margin: float) -> str:
        return self._judge.explain(margin)


def _report(context: Context) -> str:
    """A failure's message says more in its few words than a report's beginning does."""
    return context.failures[0].message if context.failures else context.report


class RepairLearner(LanguageLearner):
    """`lm` with an adapter. A score is the probability that the candidate is the developer's fix."""

    traits = LanguageLearner.traits._replace(role=Role.REPAIR_MODEL)

    def read(self, context: Context, others: Sequence[Candidate]) -> Writer:
        """A long method is read around the hint, or else around the first of the other candidates."""
        centre = context.hint.start if context.hint else others[0].hunks[0].start if others else 0
        return Writer(self.model, context.method, centre, _report(context))

    def propose(self, context: Context) -> list[Candidate]:
        writer = self.read(context, others := self.gather(context.method, context.hint))
        writer.score(others, _SCORED)
        writer.write(context.hint, _WRITTEN_TOKENS)
        return best_first(writer.candidates(), context.hint)

    def rescore(self, context: Context, candidates: list[Candidate]) -> list[Candidate]:
        writer = self.read(context, given := [one for one in candidates if one.hunks])
        writer.score(given, len(given))
        total = sum(one.score for one in writer.candidates())
        return [one._replace(score=one.score / total) for one in writer.candidates() if total]

    def describe(self) -> dict[str, object]:
        description = f"{self.model.settings['model']}, fine-tuned, writes fixes and judges the others"
        return super().describe() | {"description": description}

    def with_tests(self) -> Learner:
        return LongWriter(self)

    def explain(self, margin: float) -> str:
        return "the language model, which learned from real fixes, finds it likely"


class LongWriter(Learner):
    """The repair model for the search with tests, when nothing else has passed: it writes for longer."""

    name = LM
    traits = RepairLearner.traits._replace(needs=Need.TESTS | Need.NO_FIX_YET)

    def __init__(self, learner: RepairLearner) -> None:
        self._learner = learner

    def propose(self, context: Context) -> list[Candidate]:
        deadline = time.monotonic() + _WRITING_WITH_ADAPTER * context.budget
        writer = self._learner.read(context, [])
        writer.write(context.hint, _WRITTEN_TOKENS_WITH_TESTS, deadline)
        return best_first(writer.candidates(), context.hint)

    def explain(self, margin: float) -> str:
        return self._learner.explain(margin)


def judged(variants: Sequence[Variant], measures: Floats, hint: range | None) -> list[Candidate]:
    logits = signs(variants, measures) @ round_weights()[-1]
    odds = np.exp(logits - logits.max())
    scored = zip(variants, (odds / odds.sum()).tolist(), margins(measures).tolist(), strict=True)
    found = [one.candidate._replace(score=score, margin=margin) for one, score, margin in scored]
    return best_first(found, hint)


def default_sources() -> list[Learner]:
    return [MutateLearner(_JUDGED_MUTATIONS), NeuralLearner("edit", WEIGHTS / "edit")]


def language_learner(folder: Path, threads: int = 0) -> LanguageLearner:
    with suppress(InputError):  # a damaged model says so when it is asked
        if read_manifest(folder).settings.get("prompt") == FORMAT:
            return RepairLearner(folder, default_sources(), threads)
    return LanguageLearner(folder, default_sources(), threads)


def adapted_model(folder: Path) -> str | None:
    """Returns the model that the adapter in this folder belongs to, or None if it holds no adapter."""
    with suppress(InputError):
        if (manifest := read_manifest(folder)).input_format == FORMAT:
            return str(manifest.settings["base"])
    return None


def add_language_model(model: str, progress: Progress, adapter: Path | None = None) -> None:
    from bugsieve.inference.lm.prepare import prepare

    install(LM, lambda new: prepare(model, new, progress, adapter))


def learners(setup: Setup) -> list[Learner]:
    if LM not in added_names():
        return []
    learner = language_learner(learner_folder(LM))
    return [learner, learner.with_tests()]
