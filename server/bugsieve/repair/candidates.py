"""What a learner proposes, and how the line that the user suspects weighs on it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bugsieve.java.diff import Hunk
from bugsieve.java.source import Method
from bugsieve.workspace.patches import Patch

OFF_HINT = 1 / 32
"""The weight of a candidate that does not start on the hinted line."""


class Candidate(NamedTuple):
    hunks: Sequence[Hunk]
    """The edits of the method's tokens. Without any edit, the candidate says that the method is right."""
    score: float
    """The learner's probability."""
    rule: str = ""
    """The name of the rule that found it. A rule's score is its confidence."""
    reason: str = ""
    span: tuple[int, int] | None = None
    """The bytes of the file that are wrong, if they are more than those that change."""
    margin: float = 0.0
    """By how many nats a language model finds the code likelier with it."""
    elsewhere: Patch = ()
    """What it changes outside the method, in any file: other methods, new members or imports."""


def hint_weight(hunks: Sequence[Hunk], hint: range | None) -> float:
    """Only an insertion can stand at the hint's last place, which is after the line."""
    if hint is None or not hunks:
        return 1.0
    start, end, _ = hunks[0]
    return 1.0 if start in hint and (start == end or start + 1 in hint or len(hint) == 1) else OFF_HINT


def best_first(candidates: Iterable[Candidate], hint: range | None) -> list[Candidate]:
    return sorted(candidates, key=lambda one: -one.score * hint_weight(one.hunks, hint))


def hint_of(method: Method, line: int | None) -> range | None:
    """Returns the tokens of a line of the body, and the place after them."""
    line_of = method.source.line_of
    if line is None or line <= line_of(method.body.start_byte):
        return None
    places = [place for place, token in enumerate(method.tokens) if line_of(token.start) == line]
    if places:
        return range(places[0], places[-1] + 2)
    following = sum(line_of(token.start) < line for token in method.tokens)
    return range(following, following + 1)
