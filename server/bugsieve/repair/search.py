"""Tries candidates against the tests, likeliest first over all the suspect methods, until the time is up."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from bugsieve.cancelling import Progress, stopped_by
from bugsieve.errors import InputError
from bugsieve.execution.suite import Result, Suite, Target
from bugsieve.java.diff import patch
from bugsieve.java.source import Method
from bugsieve.repair.candidates import ENDPOINT, LM, MUTATE
from bugsieve.repair.cascade import Cascade
from bugsieve.repair.filters.overfitting import overfitting_reason
from bugsieve.repair.learners.lm.learner import LanguageLearner, Rewriter
from bugsieve.repair.learners.mutate import MutateLearner
from bugsieve.repair.outcomes import Fix, Outcome, Verdict
from bugsieve.repair.queues import CandidateQueue, Tried

_FIRST_BATCH, _LARGEST_BATCH, _BATCH_BYTES, _BATCH_SECONDS = 12, 160, 200_000, 1.5
_JUDGED_METHODS, _FIRST_EDITS, _RIVALS, _REWRITES = 2, 3, 8, 384
_WRITING = 0.15
"""The share of the budget that `lm` may spend on writing lines for the likeliest method."""
_GRACE = 0.5
"""After the first fix, likelier ones are looked for during this share of the time that it took."""


class Found(NamedTuple):
    target: Target
    method: Method
    outcome: Outcome


class Searched(NamedTuple):
    found: list[Found]
    """The methods with the best fixes come first."""
    tested: int
    seconds: float
    is_exhausted: bool
    remark: str

    @property
    def summary(self) -> str:
        effort = f"{self.tested:,} candidates tested in {self.seconds:.0f} s"
        if any(found.outcome.fixes for found in self.found):
            return effort
        end = "there are no more" if self.is_exhausted else "the budget ran out"
        return f"none passes of {effort}; {end}{self.remark}"


class _TimeUpError(Exception):
    pass


class Search:
    def __init__(self, cascade: Cascade, suite: Suite, budget: float, progress: Progress) -> None:
        self._cascade, self._suite, self._budget, self._progress = cascade, suite, budget, progress
        named = {one.name: MutateLearner() if one.name == MUTATE else one for one in cascade.learners}
        self._judge, self._endpoint = named.pop(LM, None), named.pop(ENDPOINT, None)
        self._quick = list(named.values())
        self._started = time.monotonic()
        self._deadline = self._started + budget
        self._leads: list[CandidateQueue] = []
        self._passed: list[tuple[CandidateQueue, Tried]] = []
        self._partial: list[tuple[CandidateQueue, Tried]] = []
        self._texts: set[tuple[Method, int]] = set()
        self._tested, self._batch = 0, _FIRST_BATCH

    def run(self, targets: list[Target], wanted: int) -> Searched:
        self._progress("Running the tests on the original", 0, 0)
        self._leads = [
            CandidateQueue(one, method) for one in self._suite.begin(targets) for method in one.methods
        ]
        if not any(lead.priority for lead in self._leads):
            raise InputError("the failing tests reach none of the methods that may be changed")
        if self._judge and not self._suite.is_slow:  # it needs a moment at the end
            self._deadline -= min(2, self._budget / 10)
        is_exhausted = False
        with suppress(_TimeUpError), stopped_by(self._check_time):
            for share, widen in ((0.35, self._ask_writers), (0.55, self._combine)):
                self._work(self._started + share * self._budget, wanted)
                if not self._accepted():
                    widen()
            is_exhausted = self._work(self._deadline, wanted)
        return Searched(
            self._outcomes(wanted),
            self._tested,
            time.monotonic() - self._started,
            is_exhausted,
            self._suite.remark,
        )

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise _TimeUpError

    def _accepted(self) -> int:
        return sum(tried.result.verdict == Verdict.ACCEPTED for _, tried in self._passed)

    def _work(self, until: float, wanted: int) -> bool:
        """Whether it ran out of candidates."""
        enough = wanted if self._suite.is_slow else max(wanted, _RIVALS)
        while time.monotonic() < until and self._accepted() < enough:
            lead = max(self._leads, key=lambda one: one.priority)
            if not lead.priority:
                return True
            self._progress(f"{self._tested:,} tested, {len(self._passed)} pass; in {lead.method.name}", 0, 0)
            if lead.is_open:
                self._try_batch(lead)
                continue
            is_judged = self._suite.is_slow and sum(one.is_open for one in self._leads) < _JUDGED_METHODS
            lead.consult(self._cascade, [*self._quick, *([self._judge] if self._judge and is_judged else [])])
        return False

    def _likeliest(self) -> list[CandidateQueue]:
        opened = sorted((lead for lead in self._leads if lead.is_open), key=lambda lead: -lead.suspicion)
        return opened[:_JUDGED_METHODS]

    def _ask_writers(self) -> None:
        """The first thing to try once the likely edits have failed."""
        self._progress(f"{self._tested:,} tested; writing new lines", 0, 0)
        for rank, lead in enumerate(self._likeliest(), 1):
            writers = (
                [Rewriter(self._judge, _REWRITES // rank**2, _WRITING * self._budget / rank**2)]
                if isinstance(self._judge, LanguageLearner)
                else []
            )
            lead.consult(
                self._cascade, [*writers, *([self._endpoint] if self._endpoint and rank == 1 else [])]
            )

    def _combine(self) -> None:
        """And the last: new expressions, and a second edit on top of one that mends some tests."""
        for lead in self._likeliest() if any(one.name == MUTATE for one in self._quick) else ():
            lead.consult(self._cascade, [MutateLearner(wide=True)])
        self._leads += [CandidateQueue(lead.target, lead.method, tried) for lead, tried in self._partial]

    def _least_mended(self) -> int:
        return self._partial[-1][1].result.mended + 1 if len(self._partial) == _FIRST_EDITS else 1

    def _try_batch(self, lead: CandidateQueue) -> None:
        started, batch = time.monotonic(), []
        for priority, entry in lead.take(min(self._batch, _BATCH_BYTES // len(lead.method.data) + 1)):
            if (key := (lead.method, hash(entry.words))) not in self._texts:
                self._texts.add(key)
                batch.append((priority, entry, lead.whole(entry) if lead.first else entry))
        least = 1 << 30 if lead.first else self._least_mended()
        results = self._suite.attempt(lead.target, lead.method, [whole.fixed for *_, whole in batch], least)
        for (priority, entry, whole), result in zip(batch, results, strict=False):
            if result.verdict == Verdict.ACCEPTED and (
                why := overfitting_reason(lead.method.words, whole.words)
            ):
                result = Result(Verdict.UNSURE, f"{result.reason}, but {why}")
            lead.tried.append(Tried(entry, priority, result))
            self._note(lead, Tried(whole, priority, result))
            self._check_time()
        rate = len(batch) / (time.monotonic() - started)
        self._batch = max(min(int(rate * _BATCH_SECONDS), 3 * self._batch, _LARGEST_BATCH), 4)

    def _note(self, lead: CandidateQueue, tried: Tried) -> None:
        verdict, _, mended = tried.result
        self._tested += verdict != Verdict.INVALID
        if verdict == Verdict.ACCEPTED and not self._accepted():
            now = time.monotonic()
            self._deadline = min(self._deadline, now + _GRACE * (now - self._started))
        if verdict in (Verdict.ACCEPTED, Verdict.UNSURE):
            self._passed.append((lead, tried))
        elif mended and not lead.first and not overfitting_reason(lead.method.words, tried.entry.words):
            self._partial = sorted([*self._partial, (lead, tried)], key=lambda one: -one[1].result.mended)
            del self._partial[_FIRST_EDITS:]

    def _likelihoods(self, method: Method, passed: Sequence[Tried]) -> list[float]:
        """The language model shares out what the method's candidates have between them."""
        priorities = [tried.priority for tried in passed]
        if len(passed) < 2 or not isinstance(self._judge, LanguageLearner):
            return priorities
        try:
            scored = self._judge.among([tried.entry.candidate for tried in passed]).propose(method, None)
        except InputError:
            return priorities
        shares = {patch(method.words, one.hunks): one.score for one in scored}
        return [
            (sum(priorities) * shares.get(tried.entry.words, 1e-6) * tried.priority) ** 0.5
            for tried in passed
        ]

    def _outcomes(self, wanted: int) -> list[Found]:
        ranked: list[tuple[tuple[bool, float], Found]] = []
        for lead in (one for one in self._leads if not one.first):
            passed = [tried for holder, tried in self._passed if holder.method is lead.method]
            keys = [
                (t.result.verdict != Verdict.ACCEPTED, -chance)
                for t, chance in zip(passed, self._likelihoods(lead.method, passed), strict=True)
            ]
            order = sorted(range(len(passed)), key=keys.__getitem__)[:wanted]
            trace = lead.trace([one for one in self._leads if one.first and one.method is lead.method])
            outcome = Outcome([_fix(passed[number]) for number in order], trace)
            ranked.append((min(keys, default=(True, 0.0)), Found(lead.target, lead.method, outcome)))
        return [found for _, found in sorted(ranked, key=lambda pair: pair[0])]


def _fix(tried: Tried) -> Fix:
    return replace(tried.entry.fix(tried.result.verdict), reason=tried.result.reason, is_tested=True)
