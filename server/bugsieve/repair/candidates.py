"""What a learner is, and what it proposes."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from bugsieve.java.diff import Hunk
from bugsieve.java.source import Method

OFF_HINT = 1 / 8
"""The weight of a candidate that does not start on the hinted line."""


class Candidate(NamedTuple):
    hunks: Sequence[Hunk]
    """None of them means: leave the method alone."""
    score: float
    """The learner's probability."""
    rule: str = ""
    """The name of the rule that found it. A rule's score is its confidence."""
    reason: str = ""
    span: tuple[int, int] | None = None
    """The bytes of the file that are wrong, if they are more than those that change."""


class Learner(Protocol):
    @property
    def name(self) -> str: ...

    def propose(self, method: Method, hint: range | None) -> list[Candidate]:
        """Best first. `hint` holds the places of the tokens where the user suspects the bug."""


def hint_weight(hunks: Sequence[Hunk], hint: range | None) -> float:
    return 1.0 if hint is None or not hunks or hunks[0].start in hint else OFF_HINT
