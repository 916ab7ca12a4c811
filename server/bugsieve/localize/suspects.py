"""Ranks a project's files and methods for a report. The server, commands and benchmarks all come here."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from bugsieve.arrays import Floats, Ints, best, best_positive
from bugsieve.localize.attribution import causes
from bugsieve.localize.evidence import Evidence
from bugsieve.localize.index.snapshot import Snapshot
from bugsieve.localize.query import build_query
from bugsieve.localize.rankers.default import DefaultRanker, Ranker
from bugsieve.localize.rankers.semirfl import SemirFL
from bugsieve.localize.reasons import Reasons
from bugsieve.localize.report import Report
from bugsieve.localize.signals.methods import Methods
from bugsieve.localize.weak_match import is_weak

METHODS_A_FILE = 5
SIMILAR_FIXES = 3
WEAK_MATCH = (
    "Weak match: nothing in the report points clearly at any file. Add a stack trace, a message or a name."
)
_LEAST_LIKENESS = 0.15


@dataclass(frozen=True)
class SuspectMethod:
    name: str
    line: int
    score: float
    """Its share of its file's score."""


@dataclass(frozen=True)
class Suspect:
    path: str
    score: float
    """Its share of the suspicion, which sums to 1 over all files."""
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
        self._places = best(self._scores, len(self._scores))

    def _put_code_before_its_tests(self) -> None:
        """A test that outranks its subject trades scores with it, unless the report is about the test."""
        files, signals, scores = self.evidence.snapshot.files, self.evidence.everywhere, self._scores
        places = {file: place for place, file in enumerate(self._shortlist.files.tolist())}
        for test, place in places.items():
            if files.is_test[test] and not (signals["class.in_title"][test] or signals["link.given"][test]):
                subjects = [places[file] for file in files.tested_by(test) if file in places]
                subject = max(subjects, key=scores.__getitem__, default=place)
                if scores[subject] < scores[place]:
                    scores[[subject, place]] = scores[[place, subject]]

    def order(self, count: int) -> Ints:
        """The best files, best first."""
        return self._shortlist.order(self._places, count)

    @cached_property
    def _shares(self) -> Floats:
        odds: Floats = np.exp(self._scores[self._places] - self._scores.max())
        return odds / float(odds.sum())

    def suspects(self, count: int, now: float) -> Suspects:
        """`now` is the time that the reasons count ages from."""
        evidence, files = self.evidence, self.order(count)
        explained = causes(self._shortlist, self._places[:count])
        shortlisted = files[: len(explained)]
        methods = (
            evidence.methods if isinstance(self._ranker, DefaultRanker) else evidence.methods_of(shortlisted)
        )
        reasons, paths = Reasons(evidence, methods, now), evidence.snapshot.files.paths
        found = [
            Suspect(
                paths[file], float(share), reasons.tell(file, why), self._methods(methods, file, float(share))
            )
            for file, share, why in zip(shortlisted.tolist(), self._shares, explained, strict=False)
        ]
        found += [
            Suspect(paths[file], 0.0, reasons.tell(file, ()), []) for file in files[len(found) :].tolist()
        ]
        weak = is_weak(evidence, self.order(3))
        return Suspects(
            found, weak, [] if weak else self._similar(), [WEAK_MATCH] * weak + evidence.snapshot.notes
        )

    def _methods(self, methods: Methods, file: int, share: float) -> list[SuspectMethod]:
        place = methods.place_of(file)
        judge = self._ranker if isinstance(self._ranker, DefaultRanker) else _default()
        outline, odds = methods.outlines[place], judge.method_odds(methods.inputs(place))
        scores = share * odds / max(odds.sum(), 1e-9)
        return [
            SuspectMethod(outline.name(n), int(outline.columns[n, 0]), float(scores[n]))
            for n in best(odds, METHODS_A_FILE)
        ]

    def _similar(self) -> list[SimilarFix]:
        snapshot, history = self.evidence.snapshot, self.evidence.history
        likeness = history.likeness * snapshot.past.fixes * (history.cosine > _LEAST_LIKENESS)
        similar = []
        for number in best_positive(likeness, SIMILAR_FIXES):
            files = snapshot.past.changes_of(np.array([number]))[0]
            similar.append(
                SimilarFix(*snapshot.past.commit(number)[:2], [snapshot.files.paths[f] for f in files])
            )
        return similar
