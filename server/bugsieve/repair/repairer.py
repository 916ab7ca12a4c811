"""The cascade as the settings shape it, both unasked and asked."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from bugsieve.java.source import Method
from bugsieve.repair.cascade import Cascade
from bugsieve.repair.filters.confidence import Confidence
from bugsieve.repair.learners.pattern import PatternLearner
from bugsieve.repair.outcomes import Outcome, Verdict
from bugsieve.repair.suppression import is_silenced
from bugsieve.workspace.settings import Settings, UserSettings

_MAX_FINDINGS = 20
_confidence = Confidence()


class Repairer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._rules = PatternLearner(settings.disabled_rules)

    def build_cascade(self, user: UserSettings, path: Path | None) -> Cascade:
        """For one file. It is made anew each time, since learners come and go while the server runs."""
        from bugsieve.java.jvm.checker import checker_for
        from bugsieve.repair.learners.endpoint import EndpointLearner
        from bugsieve.repair.learners.installed import choose_learners

        learners = choose_learners(self._settings.learners, self._settings.disabled_rules)
        learners += [EndpointLearner(user)] if user.endpoint else []
        return Cascade(learners, _confidence, checker_for(path, user.classpath) if user.compile else None)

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
