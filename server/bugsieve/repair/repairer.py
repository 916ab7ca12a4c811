"""The cascade as a project's settings shape it, both unasked and asked."""

from dataclasses import replace
from functools import cache

from bugsieve.java.source import Method
from bugsieve.repair.cascade import Cascade
from bugsieve.repair.confidence import Confidence
from bugsieve.repair.installed import choose_learners
from bugsieve.repair.learners.pattern import PatternLearner
from bugsieve.repair.outcomes import Outcome, Verdict
from bugsieve.repair.silence import is_silenced
from bugsieve.settings import Settings

_MAX_FINDINGS = 20
_confidence = Confidence()


class Repairer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._rules = PatternLearner(settings.disabled_rules)

    @property
    def asked(self) -> Cascade:
        """Made anew each time, since learners can be added and removed while the server runs."""
        return Cascade(choose_learners(self._settings.learners, self._settings.disabled_rules), _confidence)

    def _is_suspect(self, method: Method) -> bool:
        """Far quicker than a cascade, and nearly always the whole answer."""
        try:
            return bool(self._rules.propose(method, None))
        except RecursionError:  # nested deeper than people write
            return False

    def findings(self, method: Method) -> Outcome:
        """What is almost surely a bug, in the order of the source."""
        if method.broken or not self._is_suspect(method) or is_silenced(method):
            return Outcome()
        outcome = Cascade([self._rules], _confidence).run(method, _MAX_FINDINGS)
        accepted = [fix for fix in outcome.fixes if fix.verdict == Verdict.ACCEPTED]
        return replace(outcome, fixes=sorted(accepted, key=lambda fix: fix.span))


repairer_for = cache(Repairer)
