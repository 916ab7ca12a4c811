"""The candidates for one method, gathered over the stages: each distinct fix once, with all its support."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from bugsieve.arrays import Floats
from bugsieve.java.diff import patch
from bugsieve.java.edits import TextEdit, apply, text_edits
from bugsieve.java.source import Method
from bugsieve.repair.candidates import ENDPOINT, LM, MUTATE, Candidate
from bugsieve.repair.filters.confidence import Support, inputs_of
from bugsieve.repair.filters.validity import Validity
from bugsieve.repair.outcomes import Fix, Verdict
from bugsieve.repair.titles import title

Rater = Callable[[Floats], Floats]


@dataclass(eq=False)
class Entry:
    """Its text and its flaw are worked out only if it gets far enough to need them."""

    method: Method
    validity: Validity | None
    candidate: Candidate
    """As `learner` gave it: a rule, or else the learner that is surest of it."""
    learner: str
    scores: dict[str, float] = field(default_factory=dict)
    margin: float = 0.0
    confidence: float = 0.0
    is_compiled: bool = False

    @property
    def words(self) -> tuple[str, ...]:
        return patch(self.method.words, self.candidate.hunks)

    @cached_property
    def edits(self) -> list[TextEdit]:
        return text_edits(self.method, self.candidate.hunks)

    @property
    def fixed(self) -> bytes:
        return apply(self.method.data, self.edits)

    @cached_property
    def flaw(self) -> str:
        return self.validity.flaw(self.fixed, self.words) if self.validity else ""

    @property
    def title(self) -> str:
        span, start = self.candidate.span, self.method.start
        return title(self.method, self.edits, span and (span[0] - start, span[1] - start))

    def _reason(self) -> str:
        networks = [name for name in self.scores if name not in (MUTATE, LM, ENDPOINT)]
        grounds = [
            ENDPOINT in self.scores and "your LLM proposes it",
            networks and f"{', '.join(networks)} learned such edits from fixes in other code",
            MUTATE in self.scores and "real fixes often make this kind of edit in such a place",
            self.margin > 1 and "the language model finds the code more natural with it",
            self.margin <= 1 and LM in self.scores and "the language model ranks it high",
        ]
        return f"Because {'; '.join(ground for ground in grounds if isinstance(ground, str))}."

    def fix(self, verdict: Verdict) -> Fix:
        start, candidate = self.method.start, self.candidate
        first, last = candidate.span or (start + self.edits[0].start, start + self.edits[0].end)
        described = self.title, self.learner, verdict, self.confidence, candidate.reason or self._reason()
        return Fix(*described, candidate.rule, self.edits, (first - start, last - start), self.fixed)


class Pool:
    def __init__(self, method: Method, validate: bool = True) -> None:
        self.method = method
        self._validity = Validity(method) if validate else None
        self._entries: dict[int, Entry] = {}
        self._left_alone: dict[str, float] = {}
        """For each learner with scores that has run, its probability that the method is right."""

    def add(self, learner: str, candidates: Sequence[Candidate]) -> list[Entry]:
        """The entries of those that change the method."""
        entries = []
        for candidate in candidates:
            words = patch(self.method.words, candidate.hunks)
            if not candidate.rule:
                self._left_alone.setdefault(learner, 0.0)
            if words == self.method.words:
                self._left_alone[learner] = candidate.score
                continue
            if (key := hash(words)) not in self._entries:  # thousands of long methods would fill the memory
                self._entries[key] = Entry(self.method, self._validity, candidate, learner)
            entry = self._entries[key]
            if candidate.rule:
                entry.confidence = max(entry.confidence, candidate.score)
            else:
                entry.scores[learner] = min(entry.scores.get(learner, 0) + candidate.score, 1)
                entry.margin = candidate.margin or entry.margin
            if not entry.candidate.rule and (candidate.rule or candidate.score > entry.candidate.score):
                entry.candidate, entry.learner = candidate, learner
            entries.append(entry)
        return list(dict.fromkeys(entries))

    @property
    def entries(self) -> list[Entry]:
        return list(self._entries.values())

    @cached_property
    def _names(self) -> set[str]:
        return {word for word in self.method.words if word.isidentifier()}

    def _is_doubtful(self, entry: Entry) -> bool:
        """Whether it brings in a name that the file nowhere holds."""
        brought = {word for hunk in entry.candidate.hunks for word in hunk.words if word.isidentifier()}
        return any(
            word.encode(errors="replace") not in self.method.source.data for word in brought - self._names
        )

    def inputs(self, entries: Sequence[Entry]) -> Floats:
        """Those of the confidence model."""
        networks = [name for name in self._left_alone if name not in (MUTATE, LM, ENDPOINT)]

        def scores(*names: str) -> Floats:
            return np.array(
                [[entry.scores.get(name, 0.0) for name in names] for entry in entries], np.float32
            )

        support = Support(
            scores(*networks),
            np.array([self._left_alone[name] for name in networks], np.float32),
            scores(MUTATE)[:, 0] if MUTATE in self._left_alone else None,
            scores(LM)[:, 0] if LM in self._left_alone else None,
            np.array([entry.margin for entry in entries], np.float32),
            np.array(list(map(self._is_doubtful, entries))),
        )
        return inputs_of(support, [entry.candidate.hunks for entry in entries], len(self.method.words))

    def rate(self, rater: Rater | None) -> None:
        """Each stage adds support, or withholds it, so every candidate but a rule's is rated anew."""
        if entries := [entry for entry in self._entries.values() if entry.scores]:
            rated = rater(self.inputs(entries)).tolist() if rater else [e.candidate.score for e in entries]
            for entry, confidence in zip(entries, rated, strict=True):
                entry.confidence = max(confidence, entry.candidate.score if entry.candidate.rule else 0)
