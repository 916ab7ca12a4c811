"""What a learner is given, and what it declares about itself."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, Flag, IntEnum, auto
from pathlib import Path
from typing import NamedTuple

from bugsieve.execution.suite import Failure
from bugsieve.java.source import Method
from bugsieve.repair.candidates import Candidate
from bugsieve.workspace.settings import Settings, UserSettings

UNTITLED = Path("Untitled.java")
"""The path of a text that was never saved."""


class Cost(IntEnum):
    """The scheduler asks cheap learners first, and costly ones only about the likeliest methods."""

    INSTANT = auto()
    QUICK = auto()
    """Under a second a method."""
    SLOW = auto()
    REMOTE = auto()
    """It sends code to a server. Only the user's own settings bring such a learner in."""
    EXHAUSTIVE = auto()
    """It proposes so many candidates that testing them is the cost."""


class Need(Flag):
    NOTHING = 0
    TESTS = auto()
    """Its candidates are of use only where tests can try them."""
    NO_FIX_YET = auto()
    """It is asked only if the learners before it have found no fix."""


class Role(Enum):
    """Which input of the confidence model its scores are."""

    NONE = auto()
    NETWORK = auto()
    PRIOR = auto()
    JUDGE = auto()
    REPAIR_MODEL = auto()


class Traits(NamedTuple):
    cost: Cost = Cost.QUICK
    needs: Need = Need.NOTHING
    role: Role = Role.NETWORK
    is_calibrated: bool = False
    """True if the confidence model was fitted to it. What any other is sure of leads the guesses."""
    basis: str = ""
    """What its fixes say in place of a confidence."""
    is_second_opinion: bool = False
    """True if it mostly repeats a quicker learner. A search then asks it only about short, likely methods."""


class Rejected(NamedTuple):
    candidate: Candidate
    reason: str


@dataclass(frozen=True)
class Context:
    method: Method
    hint: range | None = None
    """The places of the tokens where the user suspects the bug."""
    path: Path = UNTITLED
    report: str = ""
    failures: Sequence[Failure] = ()
    """The tests that a fix must mend. Where there are any, they try the candidates."""
    tried: Sequence[Rejected] = ()
    budget: float = 0.0
    """Seconds: this method's share of a search's budget. It is 0 outside a search."""


class Setup(NamedTuple):
    """What a module in `learners` makes its learners from."""

    settings: Settings
    user: UserSettings


class Learner(ABC):
    name: str
    traits = Traits()

    @abstractmethod
    def propose(self, context: Context) -> list[Candidate]:
        """Returns candidates for the context's method, best first."""

    def rescore(self, context: Context, candidates: list[Candidate]) -> list[Candidate]:
        """Returns these candidates with its own scores, which add up to 1, or none if it has no opinion."""
        return []

    def describe(self) -> dict[str, object]:
        """Returns what `bugsieve learners` shows: a `description`, and any details."""
        return {"description": self.name}

    def explain(self, margin: float) -> str:
        """Returns why it proposed a candidate. `{}` stands for the names of all that say the same."""
        return "{} proposed it"


@dataclass
class PrecomputedLearner(Learner):
    """Stands for a learner whose candidates are already known."""

    name: str
    candidates: list[Candidate]
    seconds: float = 0.0
    traits: Traits = field(default=Traits())

    def propose(self, context: Context) -> list[Candidate]:
        return self.candidates
