"""Ranks a project's files and methods for a report. The server, commands and benchmarks all come here."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from bugsieve.arrays import Floats, Ints, top_k, top_k_positive
from bugsieve.localize.attribution import top_causes
from bugsieve.localize.evidence import Evidence
from bugsieve.localize.index.snapshot import Snapshot
from bugsieve.localize.query import build_query
from bugsieve.localize.rankers.default import DefaultRanker, Ranker
from bugsieve.localize.rankers.semirfl import SemirFL
from bugsieve.localize.reasons import Reasons
from bugsieve.localize.report import Report
from bugsieve.localize.signals.methods import MethodSignals
from bugsieve.localize.weak_match import is_weak

METHODS_PER_FILE = 5
SIMILAR_FIXES = 3
WEAK_MATCH = (
    "Weak match: nothing in the report points clearly at any file. Add a stack trace, a message or a name."
)
_MIN_SIMILARITY = 0.15


@dataclass(frozen=True)
class SuspectMethod:
    name: str
    line: int
    score: float
    """The probability that the fix changes this method: its share of its file's score."""


@dataclass(frozen=True)
class Suspect:
    path: str
    score: float
    """The probability that the fix is in this file. It sums to 1 over all files."""
    reasons: list[str]
    methods: list[SuspectMethod]


@dataclass(frozen=True)
class SimilarFix:
    commit: str
    subject: str
    files: list[str]


@dataclass(frozen=True)
class Suspects:
    files: list[Suspect]
    weak: bool
    similar: list[SimilarFix]
    notes: list[str]


@cache
def _default() -> DefaultRanker:
    return DefaultRanker()


@cache
def shipped_ranker(name: str) -> Ranker:
    return SemirFL() if name == "semirfl" else _default()


class Ranking:
    def __init__(self, snapshot: Snapshot, report: Report, ranker: Ranker) -> None:
        self.evidence = Evidence(snapshot, build_query(report))
        self._ranker = ranker
        self._shortlist = ranker.shortlist(self.evidence)
        self._scores = self._shortlist.score(self._shortlist.inputs).astype(np.float64)
        if isinstance(ranker, DefaultRanker):
            self._put_code_before_its_tests()
        self._order = top_k(self._scores, len(self._scores))

    def _put_code_before_its_tests(self) -> None:
        """Swaps scores so that no test outranks its class, unless the report is about the test."""
        files, signals, scores = self.evidence.snapshot.files, self.evidence.file_signals, self._scores
        places = {file: place for place, file in enumerate(self._shortlist.files.tolist())}
        for test, place in places.items():
            if files.is_test[test] and not (signals["class.in_title"][test] or signals["link.given"][test]):
                subjects = [places[file] for file in files.classes_under_test(test) if file in places]
                subject = max(subjects, key=scores.__getitem__, default=place)
                if scores[subject] < scores[place]:
                    scores[[subject, place]] = scores[[place, subject]]

    def order(self, count: int) -> Ints:
        """Returns the numbers of the `count` best files, best first."""
        return self._shortlist.order(self._order, count)

    @cached_property
    def _probabilities(self) -> Floats:
        probabilities: Floats = np.exp(self._scores[self._order] - self._scores.max())
        return probabilities / float(probabilities.sum())

    def suspects(self, count: int, now: float) -> Suspects:
        """Returns the best files with their reasons and methods. Ages count back from the time `now`."""
        evidence, files = self.evidence, self.order(count)
        explained = top_causes(self._shortlist, self._order[:count])
        shortlisted = files[: len(explained)]
        methods = (
            evidence.methods if isinstance(self._ranker, DefaultRanker) else evidence.methods_of(shortlisted)
        )
        reasons, paths = Reasons(evidence, methods, now), evidence.snapshot.files.paths
        found = [
            Suspect(
                paths[file],
                float(share),
                reasons.explain(file, why),
                self._methods(methods, file, float(share)),
            )
            for file, share, why in zip(shortlisted.tolist(), self._probabilities, explained, strict=False)
        ]
        found += [
            Suspect(paths[file], 0.0, reasons.explain(file, ()), []) for file in files[len(found) :].tolist()
        ]
        weak = is_weak(evidence, self.order(3))
        if weak:
            return Suspects(found, weak, [], [WEAK_MATCH, *evidence.snapshot.notes])
        return Suspects(found, weak, self._similar(), list(evidence.snapshot.notes))

    def _methods(self, methods: MethodSignals, file: int, share: float) -> list[SuspectMethod]:
        place = methods.place_of(file)
        method_ranker = self._ranker if isinstance(self._ranker, DefaultRanker) else _default()
        outline, probabilities = (
            methods.outlines[place],
            method_ranker.method_probabilities(methods.inputs(place)),
        )
        scores = share * probabilities / max(probabilities.sum(), 1e-9)
        return [
            SuspectMethod(outline.name(n), int(outline.columns[n, 0]), float(scores[n]))
            for n in top_k(probabilities, METHODS_PER_FILE)
        ]

    def _similar(self) -> list[SimilarFix]:
        snapshot, signals = self.evidence.snapshot, self.evidence.history
        similarity = signals.similarity * snapshot.history.fixes * (signals.cosine > _MIN_SIMILARITY)
        similar = []
        for number in top_k_positive(similarity, SIMILAR_FIXES):
            files = snapshot.history.changes_of(np.array([number]))[0]
            similar.append(
                SimilarFix(*snapshot.history.commit(number)[:2], [snapshot.files.paths[f] for f in files])
            )
        return similar
