"""The candidates for one method, gathered over the stages: each distinct fix once, with all its support."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from bugsieve.arrays import Floats
from bugsieve.java.diff import patch
from bugsieve.java.edits import text_edits
from bugsieve.java.source import Method
from bugsieve.repair.candidates import Candidate
from bugsieve.repair.filters.confidence import Support, inputs_of
from bugsieve.repair.filters.validity import Validity
from bugsieve.repair.learner import Learner, Role
from bugsieve.repair.outcomes import Fix, Verdict, percent
from bugsieve.repair.titles import title
from bugsieve.workspace.edits import TextEdit, apply

_REPAIR_MODEL_CEILING = 0.49
"""Its probability counts as a confidence, but stops short of acceptance, which must be measured first."""
Rater = Callable[[Floats], Floats]
"""Gives the confidence of each row of inputs."""


@dataclass(eq=False)
class Entry:
    """One distinct candidate. Its text and its flaw are worked out only when they are needed."""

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
        """A patch that adds members or imports is left to the compiler, which can see them."""
        return (
            self.validity.flaw(self.fixed, self.words)
            if self.validity and not self.candidate.elsewhere
            else ""
        )

    @property
    def title(self) -> str:
        span, start = self.candidate.span, self.method.start
        return title(
            self.method, self.edits, span and (span[0] - start, span[1] - start), self.candidate.elsewhere
        )


class Pool:
    def __init__(self, method: Method, validate: bool = True) -> None:
        self.method = method
        self.learners: dict[str, Learner] = {}
        self._validity = Validity(method) if validate else None
        self._entries: dict[int, Entry] = {}
        self._left_alone: dict[str, float] = {}
        """For each learner with scores that has run, its probability that the method is right."""

    def add(self, learner: Learner, candidates: Sequence[Candidate]) -> list[Entry]:
        """Returns the entries of those that change anything."""
        entries, name = [], learner.name
        self.learners[name] = learner
        for candidate in candidates:
            words = patch(self.method.words, candidate.hunks)
            if not candidate.rule:
                self._left_alone.setdefault(name, 0.0)
            if words == self.method.words and not candidate.elsewhere:
                self._left_alone[name] = candidate.score
                continue
            key = hash((words, candidate.elsewhere))  # thousands of long methods would fill the memory
            if key not in self._entries:
                self._entries[key] = Entry(self.method, self._validity, candidate, name)
            entry = self._entries[key]
            if candidate.rule:
                entry.confidence = max(entry.confidence, candidate.score)
            else:
                earlier = entry.scores.get(name, 0)
                is_repeat = learner.traits.role is Role.REPAIR_MODEL  # a second search finds the same again
                entry.scores[name] = (
                    max(earlier, candidate.score) if is_repeat else min(earlier + candidate.score, 1)
                )
                entry.margin = candidate.margin or entry.margin
            if not entry.candidate.rule and (candidate.rule or candidate.score > entry.candidate.score):
                entry.candidate, entry.learner = candidate, name
            entries.append(entry)
        return list(dict.fromkeys(entries))

    @property
    def entries(self) -> list[Entry]:
        return list(self._entries.values())

    @cached_property
    def _names(self) -> set[str]:
        return {word for word in self.method.words if word.isidentifier()}

    def _brings_unknown_name(self, entry: Entry) -> bool:
        brought = {word for hunk in entry.candidate.hunks for word in hunk.words if word.isidentifier()}
        data = self.method.source.data
        return any(word.encode(errors="replace") not in data for word in brought - self._names)

    def inputs(self, entries: Sequence[Entry]) -> Floats:
        """Returns those of the confidence model."""

        def having(role: Role) -> list[str]:
            return [name for name in self._left_alone if self.learners[name].traits.role is role]

        def scores(role: Role) -> Floats:
            names = having(role)
            return np.array(
                [[entry.scores.get(name, 0.0) for name in names] for entry in entries], np.float32
            )

        support = Support(
            scores(Role.NETWORK),
            np.array([self._left_alone[name] for name in having(Role.NETWORK)], np.float32),
            scores(Role.PRIOR).max(1) if having(Role.PRIOR) else None,
            scores(Role.JUDGE).max(1) if having(Role.JUDGE) else None,
            np.array([entry.margin for entry in entries], np.float32),
            np.array(list(map(self._brings_unknown_name, entries))),
        )
        return inputs_of(support, [entry.candidate.hunks for entry in entries], len(self.method.words))

    def rate(self, rater: Rater) -> None:
        """Each stage adds support, or withholds it, so every candidate but a rule's is rated anew."""
        models = [name for name, one in self.learners.items() if one.traits.role is Role.REPAIR_MODEL]
        if entries := [entry for entry in self._entries.values() if entry.scores]:
            for entry, confidence in zip(entries, rater(self.inputs(entries)).tolist(), strict=True):
                chances = (min(entry.scores.get(name, 0), _REPAIR_MODEL_CEILING) for name in models)
                entry.confidence = max(
                    confidence, entry.candidate.score if entry.candidate.rule else 0, *chances
                )

    def _reason(self, entry: Entry) -> str:
        grounds: dict[str, list[str]] = {}
        for name in entry.scores:
            grounds.setdefault(self.learners[name].explain(entry.margin), []).append(name)
        return f"Because {'; '.join(ground.format(', '.join(names)) for ground, names in grounds.items())}."

    def fix(self, entry: Entry, verdict: Verdict) -> Fix:
        candidate, start = entry.candidate, self.method.start
        first = entry.edits[0] if entry.edits else TextEdit(0, 0, b"")
        return Fix(
            title=entry.title,
            learner=entry.learner,
            verdict=verdict,
            confidence=entry.confidence,
            reason=candidate.reason or self._reason(entry),
            basis=candidate.rule
            or self.learners[entry.learner].traits.basis
            or f"{percent(entry.confidence)} sure",
            rule=candidate.rule,
            edits=entry.edits,
            span=(candidate.span[0] - start, candidate.span[1] - start) if candidate.span else first[:2],
            fixed=entry.fixed,
            elsewhere=candidate.elsewhere,
        )
