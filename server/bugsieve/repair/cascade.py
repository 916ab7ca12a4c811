"""Fix-Filter-Fix: each learner in turn gets the original method, until enough fixes pass the filters."""

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from time import perf_counter

from bugsieve.arrays import Floats
from bugsieve.errors import InputError
from bugsieve.java.diff import patch
from bugsieve.java.source import Method
from bugsieve.repair.candidates import Learner, hint_weight
from bugsieve.repair.outcomes import Outcome, Stage, Verdict
from bugsieve.repair.pool import Entry, Pool

THRESHOLD = 0.5
"""The least confidence of an accepted fix."""


class Cascade:
    """Without `confidence` only the paper's filter is on, and a learner's answer is its best candidate."""

    def __init__(self, learners: Sequence[Learner], confidence: Callable[[Floats], Floats] | None) -> None:
        self.learners = learners
        self._confidence = confidence

    def run(self, method: Method, wanted: int, line: int | None = None) -> Outcome:
        return [Outcome(), *self.stages(method, wanted, line)][-1]

    def stages(self, method: Method, wanted: int, line: int | None = None) -> Iterator[Outcome]:
        """The outcome so far, after each stage. `line` is where the user suspects the bug."""
        if method.broken:
            raise InputError(f"{method.name} on line {method.line} cannot be parsed")
        hint, pool = _hint(method, line), Pool(method, validate=self._confidence is not None)
        trace: list[Stage] = []
        for learner in self.learners:
            trace = [*trace, self._stage(learner, pool, hint)]
            ranked = sorted(
                pool.valid,
                key=lambda one: (
                    not self._accepts(one),
                    -one.confidence * hint_weight(one.candidate.hunks, hint),
                ),
            )
            fixes = [
                pool.fix(e, Verdict.ACCEPTED if self._accepts(e) else Verdict.UNSURE) for e in ranked[:wanted]
            ]
            yield Outcome(fixes, trace)
            if sum(map(self._accepts, ranked)) >= wanted:
                return

    def _accepts(self, entry: Entry) -> bool:
        return self._confidence is None or entry.confidence >= THRESHOLD

    def _stage(self, learner: Learner, pool: Pool, hint: range | None) -> Stage:
        started, method = perf_counter(), pool.method
        try:
            candidates = learner.propose(method, hint)
            if self._confidence is None:
                candidates = list(
                    takewhile(lambda c: patch(method.words, c.hunks) != method.words, candidates)
                )
            entries = pool.add(learner.name, candidates)
            self._rate(pool)
        except (InputError, RecursionError) as error:
            return Stage(learner.name, Verdict.UNCHANGED, f"did not run: {error}", 0.0, error=str(error))
        dropped = [(pool.title(entry), entry.flaw) for entry in entries if entry.flaw]
        best = max((entry for entry in entries if not entry.flaw), key=lambda e: e.confidence, default=None)
        if best and self._accepts(best) and best.learner != learner.name:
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
        return Stage(learner.name, verdict, reason, (perf_counter() - started) * 1000, dropped)

    def _rate(self, pool: Pool) -> None:
        """Each stage adds support, or withholds it, so every network's candidate is rated anew."""
        if entries := [entry for entry in pool.valid if entry.scores]:
            own = [entry.candidate.score for entry in entries]
            rated = self._confidence(pool.support(entries)).tolist() if self._confidence else own
            for entry, confidence in zip(entries, rated, strict=True):
                entry.confidence = max(confidence, entry.candidate.score if entry.candidate.rule else 0)


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"


def _hint(method: Method, line: int | None) -> range | None:
    """The tokens of a line of the body, and the place after them."""
    line_of = method.source.line_of
    if line is None or line <= line_of(method.body.start_byte):
        return None
    places = [place for place, token in enumerate(method.tokens) if line_of(token.start) == line]
    if places:
        return range(places[0], places[-1] + 2)
    following = sum(line_of(token.start) < line for token in method.tokens)
    return range(following, following + 1)
