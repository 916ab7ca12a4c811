"""Takes the candidates that pass the named tests through all the others, and weighs them up."""

import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from bugsieve.cancelling import Progress
from bugsieve.errors import InputError
from bugsieve.execution.suite import Behaviour, Suite
from bugsieve.java.diff import patch
from bugsieve.repair.learner import Context, Learner
from bugsieve.repair.outcomes import Fix
from bugsieve.repair.protection import protection_of
from bugsieve.repair.search.acceptance import Passer, Standing, standings
from bugsieve.repair.search.queues import Attempt
from bugsieve.workspace.patches import Reader

_COMPARED = 8
"""So many patches are confirmed and compared, if the time allows."""
_RESCORED_METHODS, _RESCORED_PATCHES, _UNSCORED = 3, 24, 1e-6
_NOT_CONFIRMED = "the other tests were not run for it"


class Judgement:
    def __init__(self, suite: Suite, learners: Sequence[Learner], read: Reader, progress: Progress) -> None:
        self._suite, self._learners, self._read, self._progress = suite, learners, read, progress
        self._attempts: list[Attempt] = []
        self._likelihoods: dict[Attempt, float] = {}
        self._behaviours: dict[Attempt, Behaviour | None] = {}
        self._original: Behaviour | None = None
        self._standings: dict[Attempt, Standing] = {}

    def add(self, attempt: Attempt) -> None:
        self._attempts.append(attempt)

    @property
    def passing(self) -> list[Attempt]:
        """Those that no test has turned down, the likeliest first, and those that only overfit last."""
        alive = (one for one in self._attempts if one.passes)
        return sorted(alive, key=lambda one: (bool(one.overfitting), -self._likelihood(one)))

    @property
    def plausible(self) -> list[Attempt]:
        return [one for one in self.passing if not one.overfitting]

    def _likelihood(self, attempt: Attempt) -> float:
        return self._likelihoods.get(attempt, attempt.priority)

    def _rescore(self, attempts: Sequence[Attempt]) -> None:
        """A learner with an opinion shares out anew what one method's patches have between them."""
        queue, total = attempts[0].queue, sum(one.priority for one in attempts)
        context = Context(queue.method, path=queue.target.path, report=queue.context.report)
        for learner in self._learners:
            with suppress(InputError):
                if scored := learner.rescore(context, [one.entry.candidate for one in attempts]):
                    shares = {patch(queue.method.words, one.hunks): one.score for one in scored}
                    for one in attempts:
                        share = shares.get(one.entry.words, _UNSCORED)
                        self._likelihoods[one] = (total * share * one.priority) ** 0.5
                    return

    def _rescore_all(self) -> None:
        by_method = defaultdict(list)
        for attempt in self.plausible:
            by_method[attempt.queue.method].append(attempt)
        for attempts in [listed for listed in by_method.values() if len(listed) > 1][:_RESCORED_METHODS]:
            self._rescore(attempts[:_RESCORED_PATCHES])

    def _confirm(self, attempts: Sequence[Attempt], count: int, deadline: float) -> None:
        """Confirms them in order, until `count` have passed. The first is looked at however late it is."""
        survivors = 0
        for number, attempt in enumerate(attempts):
            if survivors == count or (number and time.monotonic() >= deadline):
                return
            if not attempt.is_confirmed:
                self._progress("Running the other tests on a patch", number + 1, len(attempts))
                code = attempt.queue.patched_code(attempt.entry, self._read)
                attempt.result = self._suite.confirm(code, attempt.result, deadline - time.monotonic())
                attempt.is_confirmed = True
            survivors += attempt.passes

    def _compare(self, deadline: float) -> None:
        confirmed = [one for one in self.plausible if one.is_confirmed]
        for attempt in confirmed if len(self.plausible) > 1 else ():
            if attempt not in self._behaviours and time.monotonic() < deadline:
                self._progress("Comparing the patches that pass", 0, 0)
                code = attempt.queue.patched_code(attempt.entry, self._read)
                self._behaviours[attempt] = self._suite.behaviour(code)
                self._original = self._original or self._suite.behaviour(code._replace(files=[]))

    def settle(self, wanted: int, tested: int, deadline: float) -> None:
        """Gives the candidates that have passed so far their verdicts."""
        self._rescore_all()
        self._confirm(self.plausible, wanted if self._suite.is_slow else max(wanted, _COMPARED), deadline)
        self._compare(deadline)
        plausible = self.plausible
        passers = [Passer(self._likelihood(one), self._behaviours.get(one)) for one in plausible]
        self._standings = dict(zip(plausible, standings(passers, self._original, tested), strict=True))
        for attempt in plausible:
            attempt.is_accepted = not self._doubt(attempt)

    def confirm_overfitting(self, wanted: int, deadline: float) -> None:
        """They are shown where there are too few others, so none of them may break a test either."""
        self._confirm(
            [one for one in self.passing if one.overfitting], max(wanted - len(self.plausible), 0), deadline
        )

    def best(self, wanted: int) -> list[Attempt]:
        """Returns those to show. One that was not confirmed is shown only if time ran out before any was."""
        confirmed = [one for one in self.passing if one.is_confirmed] or self.passing
        return sorted(confirmed, key=lambda one: (not one.is_accepted, -self._confidence(one)))[:wanted]

    def _confidence(self, attempt: Attempt) -> float:
        return self._standings[attempt].confidence if attempt in self._standings else 0.0

    def _doubt(self, attempt: Attempt) -> str:
        queue = attempt.queue
        if attempt.overfitting or not attempt.is_confirmed:
            return attempt.overfitting or _NOT_CONFIRMED
        return (
            attempt.result.not_run
            or self._standings[attempt].doubt
            or protection_of(queue.target.path, queue.method)
        )

    def reason(self, attempt: Attempt) -> str:
        doubt = attempt.passes and self._doubt(attempt)
        return f"{attempt.result.reason}, but {doubt}" if doubt else attempt.result.reason

    def fix(self, attempt: Attempt) -> Fix:
        fix, reason = attempt.queue.pool.fix(attempt.entry, attempt.verdict), self.reason(attempt)
        return replace(fix, reason=reason, basis=reason, confidence=self._confidence(attempt), is_tested=True)
