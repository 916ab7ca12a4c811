"""The candidates for one method, gathered over the stages: each distinct fix once, with all its support."""

from dataclasses import dataclass, field

import numpy as np

from bugsieve.arrays import Floats
from bugsieve.java.diff import patch
from bugsieve.java.edits import TextEdit, apply, text_edits
from bugsieve.java.source import Method
from bugsieve.repair.candidates import Candidate
from bugsieve.repair.confidence import support
from bugsieve.repair.outcomes import Fix, Verdict
from bugsieve.repair.titles import title
from bugsieve.repair.validity import Validity


@dataclass(eq=False)
class Entry:
    words: tuple[str, ...]
    candidate: Candidate
    """As `learner` gave it: a rule, or else the network that is surest of it."""
    learner: str
    edits: list[TextEdit]
    flaw: str
    scores: dict[str, float] = field(default_factory=dict)
    confidence: float = 0.0


class Pool:
    def __init__(self, method: Method, validate: bool = True) -> None:
        self.method = method
        self._validity = Validity(method) if validate else None
        self._entries: dict[tuple[str, ...], Entry] = {}
        self._left_alone: dict[str, float] = {}
        """For each network that has run, its probability that the method is right."""

    def add(self, learner: str, candidates: list[Candidate]) -> list[Entry]:
        """The entries of those that change the method."""
        entries = []
        for candidate in candidates:
            words = patch(self.method.words, candidate.hunks)
            if not candidate.rule:
                self._left_alone.setdefault(learner, 0.0)
            if words == self.method.words:
                self._left_alone[learner] = candidate.score
                continue
            if words not in self._entries:
                edits = text_edits(self.method, candidate.hunks)
                flaw = self._validity.flaw(apply(self.method.data, edits), words) if self._validity else ""
                self._entries[words] = Entry(words, candidate, learner, edits, flaw)
            entry = self._entries[words]
            if candidate.rule:
                entry.confidence = max(entry.confidence, candidate.score)
            else:
                entry.scores[learner] = candidate.score
            if not entry.candidate.rule and (candidate.rule or candidate.score > entry.candidate.score):
                entry.candidate, entry.learner = candidate, learner
            entries.append(entry)
        return list(dict.fromkeys(entries))

    @property
    def valid(self) -> list[Entry]:
        return [entry for entry in self._entries.values() if not entry.flaw]

    def support(self, entries: list[Entry]) -> Floats:
        scores = np.array([[entry.scores.get(name, 0.0) for name in self._left_alone] for entry in entries])
        edits = [entry.candidate.hunks for entry in entries]
        return support(scores, np.array([*self._left_alone.values()]), edits, len(self.method.words))

    def title(self, entry: Entry) -> str:
        span = entry.candidate.span
        start = self.method.start
        return title(
            self.method, entry.candidate.hunks, entry.edits, span and (span[0] - start, span[1] - start)
        )

    def fix(self, entry: Entry, verdict: Verdict) -> Fix:
        method, candidate = self.method, entry.candidate
        first, last = candidate.span or (
            method.start + entry.edits[0].start,
            method.start + entry.edits[0].end,
        )
        reason = candidate.reason or f"Proposed by {', '.join(entry.scores)}, from fixes in other code."
        described = self.title(entry), entry.learner, verdict, entry.confidence, reason, candidate.rule
        span = first - method.start, last - method.start
        return Fix(*described, entry.edits, span, apply(method.data, entry.edits))
