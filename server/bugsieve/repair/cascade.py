"""Fix-Filter-Fix: each learner in turn gets the original method, until enough fixes pass the filters."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, takewhile
from time import perf_counter

from bugsieve.errors import InputError
from bugsieve.java.diff import patch
from bugsieve.java.source import Method
from bugsieve.repair.candidates import ENDPOINT, LM, MUTATE, PATTERN, SHIPPED, Learner, hint_of, hint_weight
from bugsieve.repair.outcomes import Outcome, Stage, Verdict, percent
from bugsieve.repair.pool import Entry, Pool, Rater

THRESHOLD = 0.5
"""The least confidence of an accepted fix."""
_EXPLAINED = 10
"""A stage's verdict is about so many of its best candidates."""

Compiler = Callable[[Method, Sequence[bytes]], list[str]]
"""For each new text of a method: the error that it brings in, or nothing."""


def _is_vouched_for(entry: Entry) -> bool:
    """No calibration knows the user's LLM or a team's learner, so what they are sure of leads the guesses."""
    own = (score for name, score in entry.scores.items() if name not in (*SHIPPED, MUTATE, LM))
    return any(score >= THRESHOLD for score in own)


class Cascade:
    """Without `confidence` only the paper's filter is on, and a learner's answer is its best candidate."""

    def __init__(
        self, learners: Sequence[Learner], confidence: Rater | None, compiler: Compiler | None = None
    ) -> None:
        self.learners, self.confidence, self._compiler = learners, confidence, compiler

    def run(self, method: Method, wanted: int, line: int | None = None) -> Outcome:
        return [Outcome(), *self.stages(method, wanted, line)][-1]

    def stages(self, method: Method, wanted: int, line: int | None = None) -> Iterator[Outcome]:
        """The outcome so far, after each stage. `line` is where the user suspects the bug."""
        if method.broken:
            raise InputError(f"{method.name} on line {method.line} cannot be parsed")
        hint, pool = hint_of(method, line), Pool(method, validate=self.confidence is not None)
        trace: list[Stage] = []
        best: list[Entry] = []
        for learner, following in zip(self.learners, [*self.learners[1:], None], strict=False):
            if learner.name == ENDPOINT and any(map(self._accepts, best)):
                return
            started = perf_counter()
            entries, error = self.consult(learner, pool, hint)
            best = self._best(pool, hint, wanted)
            # The quick stages share one run of the compiler, which takes longer than any of them.
            is_pause = (
                following is None or following.name in (LM, ENDPOINT) or learner.name in (PATTERN, MUTATE)
            )
            while (is_pause or self._are_enough(best, wanted)) and self._compile(pool, hint, best):
                best = self._best(pool, hint, wanted)
            trace = [*trace, self._stage(learner.name, entries, error, (perf_counter() - started) * 1000)]
            verdicts = (Verdict.ACCEPTED if self._accepts(entry) else Verdict.UNSURE for entry in best)
            yield Outcome(list(map(Entry.fix, best, verdicts)), trace)
            if self._are_enough(best, wanted):
                return

    def consult(self, learner: Learner, pool: Pool, hint: range | None) -> tuple[list[Entry], str]:
        """What it adds to the pool, or why it could not run."""
        method = pool.method
        try:
            candidates = learner.propose(method, hint)
            if self.confidence is None:
                candidates = list(
                    takewhile(lambda c: patch(method.words, c.hunks) != method.words, candidates)
                )
            entries = pool.add(learner.name, candidates)
            pool.rate(self.confidence)
        except (InputError, RecursionError) as error:
            return [], str(error)
        return entries, ""

    def _accepts(self, entry: Entry) -> bool:
        return self.confidence is None or entry.confidence >= THRESHOLD

    def _are_enough(self, best: list[Entry], wanted: int) -> bool:
        return sum(map(self._accepts, best)) >= wanted

    def _best(self, pool: Pool, hint: range | None, count: int) -> list[Entry]:
        ranked = sorted(
            pool.entries,
            key=lambda one: (
                not self._accepts(one),
                not _is_vouched_for(one),
                -one.confidence * hint_weight(one.candidate.hunks, hint),
            ),
        )
        return list(islice((entry for entry in ranked if not entry.flaw), count))

    def _compile(self, pool: Pool, hint: range | None, best: list[Entry]) -> bool:
        """Whether there was anything to do. It takes the runners-up along, since they cost little more."""
        if self._compiler is None or all(entry.is_compiled for entry in best):
            return False
        entries = [entry for entry in self._best(pool, hint, 4 * len(best) + 8) if not entry.is_compiled]
        for entry, error in zip(
            entries, self._compiler(pool.method, [e.fixed for e in entries]), strict=True
        ):
            entry.is_compiled, entry.flaw = True, error and f"it does not compile: {error}"
        return True

    def _stage(self, name: str, entries: list[Entry], error: str, ms: float) -> Stage:
        if error:
            return Stage(name, Verdict.UNCHANGED, f"did not run: {error}", ms, error=error)
        entries = entries if name == PATTERN else sorted(entries, key=lambda e: -e.confidence)[:_EXPLAINED]
        dropped = [(entry.title, entry.flaw) for entry in entries if entry.flaw]
        best = max((entry for entry in entries if not entry.flaw), key=lambda e: e.confidence, default=None)
        if best and self._accepts(best) and best.learner != name:
            verdict, reason = Verdict.ACCEPTED, f"proposes the same fix as {best.learner}"
        elif best and self._accepts(best):
            verdict, reason = Verdict.ACCEPTED, best.candidate.reason or f"{percent(best.confidence)} sure"
        elif best:
            verdict = Verdict.UNSURE
            reason = f"its best is {percent(best.confidence)} sure, and {percent(THRESHOLD)} is needed"
        elif dropped:
            verdict, reason = Verdict.INVALID, dropped[0][1]
        else:
            verdict, reason = Verdict.UNCHANGED, "found nothing to change"
        return Stage(name, verdict, reason, ms, dropped)
